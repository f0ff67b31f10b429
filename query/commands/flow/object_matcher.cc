// Follows one object through a trace. Where the recorder gave it a serial, or its constructor was
// stored and no call left out since, the sightings are certainly of one object. Otherwise they only
// share an address and a type, and addresses are recycled. So each gap between two sightings is
// classified by the strongest evidence met in it: another type at the address, a constructor, a
// frame that held the object throughout, or none. Which case applies is known only at the end, so
// the evidence is always gathered.

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/commands/flow/sightings.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Value;
using Basis = Continuity::Basis;

constexpr size_t kUnwitnessedGapsNamed = 6;

std::string NameOf(const Value& object) {
  return object.oid ? absl::StrCat(object.type, "#", *object.oid) : "another " + object.type;
}

// What the tables of a `cpp` trace say about one object.
struct Lifetime {
  std::optional<std::string> type;  // As it was constructed, whichever base it is seen through.
  int64_t size = 0;
  trace::OptionalInt constructed_event;
  trace::OptionalInt destroyed_event;

  // By the `oid` of each object that it is a member of, since a pointer into it names one of those.
  std::map<int64_t, int64_t> offsets_in_owners;

  // The types of objects made later at its address, by their constructors' events. A smaller one is
  // left out: it may be a first member.
  std::map<int64_t, std::string> successors;
};

Lifetime ReadLifetime(trace::Reader& reader, int64_t oid) {
  const std::optional<trace::ObjectRow> own = reader.Find<trace::ObjectRow>(oid);
  if (!own) return {};
  Lifetime life = {std::string(own->type),  own->size, own->constructed_event_id,
                   own->destroyed_event_id, {},        {}};
  for (const trace::ObjectRow& other : reader.ObjectsAround(*own)) {
    if (!other.constructed_event_id) continue;
    if (other.address == own->address)
      life.successors.emplace(*other.constructed_event_id, other.type);
    const trace::OptionalInt ended = other.destroyed_event_id;
    if (other.constructed_event_id < life.constructed_event &&
        (!ended || ended > life.constructed_event)) {
      life.offsets_in_owners.emplace(other.oid, own->address - other.address);
    }
  }
  return life;
}

// Gathers evidence about an address as the events go by, and classifies each gap between sightings.
class GapClassifier {
 public:
  using Kind = SightingGap::Kind;
  using IsObject = std::function<bool(const trace::Value&)>;

  GapClassifier(trace::Reader& reader, IsObject is_object)
      : reader_(reader), is_object_(std::move(is_object)) {}

  // Whether a variable of this frame holds the object, so that its rows must be seen.
  bool Watches(trace::OptionalInt frame_id) const {
    return frame_id && holders_.contains(*frame_id);
  }

  void NoteOtherType(int64_t event_id, const std::string& type) {
    if (evidence_ && evidence_->kind == Kind::kAddressReused) return;
    evidence_ = {.kind = Kind::kAddressReused, .witness = event_id, .name = type};
  }

  void NoteConstructor(int64_t event_id) {
    if (!evidence_) evidence_ = {.kind = Kind::kNewObject, .witness = event_id};
  }

  // For each event that is a sighting or is watched, after the notes about it. Gives the gap that
  // it ends.
  std::optional<SightingGap> Observe(EventScan& event, const trace::Payload& payload,
                                     bool is_sighting) {
    const int64_t frame_id = event.frame_id().value_or(0);
    if (event.kind() == EventKind::kLine) Release(frame_id, payload);
    std::optional<SightingGap> gap;
    if (is_sighting) {
      if (last_sighting_) gap = Classify(event.id());
      last_sighting_ = event.id();
      evidence_.reset();
      Hold(event, payload);
    }
    if (event.kind() == EventKind::kReturn) holders_.erase(frame_id);
    return gap;
  }

 private:
  struct Holder {
    std::vector<std::string> names;
    trace::OptionalInt last_event;  // Of a frame that ended without a RETURN.
  };

  void Release(int64_t frame_id, const trace::Payload& line) {
    const auto holder = holders_.find(frame_id);
    if (holder == holders_.end()) return;
    std::erase_if(holder->second.names, [&](const std::string& name) {
      const auto delta = std::ranges::find(line.deltas, name, &trace::Value::name);
      return line.after_gap || std::ranges::count(line.unbound, name) > 0 ||
             (delta != line.deltas.end() && !is_object_(*delta));
    });
    if (holder->second.names.empty()) holders_.erase(holder);
  }

  void Hold(EventScan& event, const trace::Payload& payload) {
    const bool is_call = event.kind() == EventKind::kCall;
    for (const trace::Value& value : is_call ? payload.bindings : payload.deltas) {
      if (!is_object_(value) || std::ranges::count(payload.unbound, value.name) > 0) continue;
      const std::optional<EventScan::Opened> opened = is_call ? event.OpenedFrame() : std::nullopt;
      const trace::OptionalInt frame_id = opened ? opened->id : event.frame_id();
      if (!frame_id) return;
      const auto [holder, is_new] = holders_.try_emplace(*frame_id);
      if (std::ranges::count(holder->second.names, value.name) == 0) {
        holder->second.names.push_back(value.name);
      }
      if (!is_new || (opened && opened->has_return)) continue;
      const std::optional<trace::Frame> frame = reader_.FindFrame(frame_id);
      if (frame && !frame->return_event_id && frame->closed_by != trace::ClosedBy::kOpen) {
        holder->second.last_event = LastInnerEvent(reader_, *frame_id).value_or(event.id());
      }
    }
  }

  // Whoever still holds the object has held it since the last sighting, since taking hold is one.
  SightingGap Classify(int64_t to_event) {
    while (!holders_.empty() && holders_.begin()->second.last_event.value_or(to_event) < to_event) {
      holders_.erase(holders_.begin());
    }
    SightingGap gap = evidence_.value_or(SightingGap());
    if (!evidence_ && !holders_.empty()) {
      gap = {.kind = Kind::kSpanned,
             .witness = holders_.begin()->first,
             .name = holders_.begin()->second.names.front()};
    }
    gap.from_event = last_sighting_.value_or(0);
    gap.to_event = to_event;
    return gap;
  }

  trace::Reader& reader_;
  IsObject is_object_;
  std::map<int64_t, Holder> holders_;  // By frame.
  std::optional<int64_t> last_sighting_;
  std::optional<SightingGap> evidence_;  // The strongest since then.
};

class ObjectMatcher final : public SightingMatcher {
 public:
  ObjectMatcher(Recording& recording, const trace::Value& object, int64_t after)
      : recording_(recording),
        dialect_(lang::DialectOf(recording.language())),
        oid_(object.oid.value_or(0)),
        type_(object.type),
        has_serial_(dialect_.identity() == lang::Dialect::Identity::kLifetime &&
                    object.kind != Value::Kind::kSequence && object.kind != Value::Kind::kMap),
        after_(after),
        life_(has_serial_ ? ReadLifetime(recording.reader(), oid_) : Lifetime()),
        gaps_(recording.reader(), [this](const Value& value) { return IsItself(value); }) {}

  std::string Describe() const override {
    return absl::StrCat(life_.type.value_or(type_), "#", oid_);
  }

  bool MayConcern(EventScan& event, std::string_view json) const override {
    const auto may_hold = [&](const auto& owner) {
      return trace::MayHoldObject(json, owner.first);
    };
    return trace::MayHoldObject(json, oid_) ||
           std::ranges::any_of(life_.offsets_in_owners, may_hold) ||
           gaps_.Watches(event.frame_id());
  }

  bool Is(const trace::Value& capture) const override {
    return IsItself(capture) || OffsetOf(capture);
  }

  std::string Remark(const trace::Value& capture) const override {
    const std::optional<int64_t> offset = OffsetOf(capture);
    return offset ? absl::StrCat(" points at ", Describe(), "+", *offset) : "";
  }

  void Observe(EventScan& event, const trace::Payload& payload, bool is_sighting,
               Sighting* row) override {
    GatherEvidence(event, payload);
    std::optional<SightingGap> gap = gaps_.Observe(event, payload, is_sighting);
    if (!is_sighting) return;
    last_sighting_ = event.id();
    std::string milestone = event.kind() == EventKind::kCall ? Milestone(event, payload) : "";
    if (event.id() <= after_) return;
    const bool is_fault = IsUseAfterDestroy(event, payload);
    if (is_fault && continuity_.uses_after_destroy++ == 0)
      continuity_.first_use_after_destroy = event.id();
    if (gap) ++continuity_.gaps_by_kind[gap->kind];
    if (gap && gap->kind == SightingGap::Kind::kUnwitnessed &&
        continuity_.unwitnessed.size() < kUnwitnessedGapsNamed) {
      continuity_.unwitnessed.push_back(*gap);
    }
    if (row == nullptr) return;
    if (gap && gap->kind == SightingGap::Kind::kSpanned) {
      gap->frame_has_lines = HasLineRows(recording_.reader(), gap->witness);
    }
    row->milestone = std::move(milestone);
    row->is_use_after_destroy = is_fault;
    row->gap = std::move(gap);
  }

  std::optional<Continuity> Conclude(std::vector<Sighting>& rows) override {
    continuity_.constructed_event = life_.constructed_event;
    continuity_.destroyed_event = life_.destroyed_event;
    if (dialect_.identity() == lang::Dialect::Identity::kSerial) {
      continuity_.basis = Basis::kSerial;
    } else if (life_.constructed_event) {
      const int64_t last = std::max(last_sighting_, life_.destroyed_event.value_or(0));
      continuity_.basis = recording_.reader().WereCallsLeftOut(*life_.constructed_event, last)
                              ? Basis::kAddressInGap
                              : Basis::kLifetime;
    }
    if (continuity_.IsExact()) {
      continuity_.gaps_by_kind = {};
      continuity_.unwitnessed.clear();
      for (Sighting& row : rows) row.gap.reset();
    }
    return continuity_;
  }

 private:
  using Role = lang::Dialect::Role;

  bool IsItself(const trace::Value& capture) const {
    return capture.oid == oid_ && (has_serial_ || capture.type == type_);
  }

  std::optional<int64_t> OffsetOf(const trace::Value& capture) const {
    if (!capture.inside || !has_serial_ || IsItself(capture)) return std::nullopt;
    if (capture.inside->oid == oid_) return capture.inside->offset;
    const auto owner = life_.offsets_in_owners.find(capture.inside->oid);
    if (owner == life_.offsets_in_owners.end()) return std::nullopt;
    const int64_t offset = capture.inside->offset - owner->second;
    // An object at its very start may as well be one that holds it.
    const bool may_be_owner = offset == 0 && capture.kind == Value::Kind::kObject;
    return offset >= 0 && offset < life_.size && !may_be_owner ? std::optional(offset)
                                                               : std::nullopt;
  }

  Role RoleOf(EventScan& event) {
    const trace::OptionalInt code_id = event.code_id();
    if (!code_id) return Role::kNone;
    const auto [known, is_new] = roles_.try_emplace(*code_id);
    if (is_new) known->second = dialect_.RoleOf(recording_.reader().CodeOf(*code_id).qualname);
    return known->second;
  }

  void NoteOtherTypes(int64_t event_id, const trace::Value& capture) {
    if (capture.oid == oid_ && capture.type != type_) gaps_.NoteOtherType(event_id, capture.type);
    for (const Value& part : capture.parts) NoteOtherTypes(event_id, part);
  }

  void GatherEvidence(EventScan& event, const trace::Payload& payload) {
    if (dialect_.identity() == lang::Dialect::Identity::kLifetime) {
      // Each constructor that was stored starts a new serial, so none lies between two sightings.
      const auto successor = life_.successors.upper_bound(last_sighting_);
      if (successor != life_.successors.end() && successor->first < event.id()) {
        gaps_.NoteOtherType(successor->first, successor->second);
      }
      return;
    }
    for (const auto* values : {&payload.bindings, &payload.deltas}) {
      for (const Value& value : *values) NoteOtherTypes(event.id(), value);
    }
    if (payload.result) NoteOtherTypes(event.id(), *payload.result);
    const Role role = RoleOf(event);
    if (role == Role::kAllocator && payload.result && payload.result->type == type_) {
      continuity_.allocator_may_reuse = true;
      if (IsItself(*payload.result)) gaps_.NoteConstructor(event.id());
    }
    if (role == Role::kConstructor && event.kind() == EventKind::kCall &&
        !payload.bindings.empty() && IsItself(payload.bindings.front())) {
      gaps_.NoteConstructor(event.id());
    }
  }

  bool IsUseAfterDestroy(EventScan& event, const trace::Payload& payload) {
    if (event.kind() != EventKind::kCall || payload.bindings.empty()) return false;
    const Value& self = payload.bindings.front();
    return self.name == "this" && self.destroyed && IsItself(self) && life_.destroyed_event &&
           !recording_.reader().WereCallsLeftOut(*life_.destroyed_event, event.id());
  }

  std::string Milestone(EventScan& event, const trace::Payload& call) {
    const std::vector<Value>& arguments = call.bindings;
    const Role role = RoleOf(event);
    if (!has_serial_ || role == Role::kNone || arguments.empty()) return "";
    const Value& self = arguments.front();
    const bool is_receiver = IsItself(self);
    if (role == Role::kDestructor) {
      return is_receiver && !std::exchange(was_destroyed_, true) ? "destruction" : "";
    }
    // Those of its bases follow the first.
    if (is_receiver && role == Role::kConstructor && std::exchange(was_constructed_, true))
      return "";
    const bool is_transfer = arguments.size() == 2 && arguments[1].type == self.type;
    if (!is_transfer) return is_receiver && role == Role::kConstructor ? "construction" : "";
    const char* how = arguments[1].rvalue ? "move" : "copy";
    const char* what = role == Role::kConstructor ? " construction " : " assignment ";
    if (is_receiver) return absl::StrCat(how, what, "from ", NameOf(arguments[1]));
    return IsItself(arguments[1]) ? absl::StrCat(how, what, "of ", NameOf(self), " from it") : "";
  }

  Recording& recording_;
  const lang::Dialect& dialect_;
  const int64_t oid_;
  const std::string type_;
  const bool has_serial_;  // From cmake-sensorium, so that its bases have it too.
  const int64_t after_;
  Lifetime life_;
  GapClassifier gaps_;
  std::map<int64_t, Role> roles_;  // By code.
  int64_t last_sighting_ = 0;
  bool was_constructed_ = false;
  bool was_destroyed_ = false;
  Continuity continuity_;
};

}  // namespace

std::unique_ptr<SightingMatcher> MatchObject(Recording& recording, const Value& object,
                                             int64_t after) {
  return std::make_unique<ObjectMatcher>(recording, object, after);
}

}  // namespace sensorium::query
