// The units are each RAISE, and each exception that was only seen being handled. The recorder tells
// a handler that absorbs an exception from one that lets it escape, and only the first can swallow.

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/foreign/typescript.h"
#include "query/model/language/raise_rows.h"

namespace sensorium::lang {
namespace {

using trace::ClosedBy;
using trace::Event;
using trace::EventKind;
using trace::Exception;
using trace::Frame;

constexpr std::string_view kAbsorbing[] = {"catch", "sink_empty_catch", "catch_callback",
                                           "sink_empty_catch_callback", "sink_finally_return"};
constexpr std::string_view kEscaping[] = {"catch_escaped", "catch_callback_escaped",
                                          "catch_callback_opaque"};
constexpr std::string_view kPrimitives[] = {"string", "number",    "boolean", "bigint",
                                            "symbol", "undefined", "null"};

bool Absorbs(const Event* row) { return std::ranges::count(kAbsorbing, row->payload.how) > 0; }
bool Escapes(const Event* row) { return std::ranges::count(kEscaping, row->payload.how) > 0; }
bool IsPrimitive(const Exception& thrown) {
  return std::ranges::count(kPrimitives, thrown.type) > 0;
}

// A primitive has no identity: each sighting of it may get a new serial.
using Look = std::pair<std::string, std::optional<std::string>>;
Look LookOf(const Exception& thrown) { return {thrown.type, thrown.message}; }
bool LooksTheSame(const Exception& a, const Exception& b) { return LookOf(a) == LookOf(b); }

// All the rows of one exception, in order.
using Life = std::vector<const Event*>;

bool IsRaise(const Event* row) { return row->kind == EventKind::kRaise; }

class TypeScriptVerdicts {
 public:
  TypeScriptVerdicts(trace::Reader& reader, const trace::Outline& outline)
      : reader_(reader), outline_(outline), rows_(reader) {
    GatherLives();
    for (trace::Statement row = reader.database().Prepare(
             "SELECT id FROM frames WHERE unwind_exc IS NOT NULL ORDER BY depth, id");
         row.Step();) {
      const std::optional<Frame> frame = reader.FindFrame(row.Int(0));
      if (frame && frame->unwound_by && frame->unwound_by->serial) {
        outermost_.emplace(*frame->unwound_by->serial, frame->id);
      }
    }
    for (const JsonNode& rejection : (*reader.meta().stored)["unhandled_rejections"]) {
      if (const auto serial = rejection["serial"].Int()) unhandled_.insert(*serial);
    }
  }

  std::vector<Raise> JudgeWithin(EventRange range) {
    std::vector<Raise> raises;
    for (const Life& life : lives_) JudgeLife(life, raises);
    std::erase_if(raises, [&](const Raise& raise) { return !range.Holds(raise.origin.id); });
    std::ranges::sort(raises, {}, [](const Raise& raise) { return raise.origin.id; });
    return raises;
  }

 private:
  void GatherLives() {
    std::map<std::pair<int64_t, int64_t>, size_t> by_thread_and_serial;
    std::map<trace::OptionalInt, size_t> awaiting_handler;  // A thrown primitive's, by frame.
    for (const Event& event : rows_.events()) {
      const Exception& thrown = ExceptionOf(event);
      size_t index = lives_.size();
      if (IsRaise(&event)) awaiting_handler.erase(event.frame_id);
      if (thrown.serial && (!IsPrimitive(thrown) || IsRaise(&event))) {
        index = by_thread_and_serial.emplace(std::pair(event.thread_id, *thrown.serial), index)
                    .first->second;
      }
      if (IsPrimitive(thrown) && IsRaise(&event)) {
        ++primitive_raises_[LookOf(thrown)];
        if (event.frame_id) awaiting_handler[event.frame_id] = index;
      } else if (IsPrimitive(thrown)) {
        last_primitive_handler_[LookOf(thrown)] = event.id;
        const auto raised = awaiting_handler.find(event.frame_id);
        if (raised != awaiting_handler.end() &&
            LooksTheSame(ExceptionOf(*lives_[raised->second].front()), thrown)) {
          index = raised->second;
          awaiting_handler.erase(raised);
        }
      }
      if (index == lives_.size()) lives_.emplace_back();
      lives_[index].push_back(&event);
    }
  }

  void JudgeLife(const Life& life, std::vector<Raise>& raises) {
    const auto last_raise = std::ranges::find_if(std::views::reverse(life), IsRaise);
    const Event& last = last_raise != life.rend() ? **last_raise : *life.front();
    const Verdict outcome = VerdictOn(last, Life(last_raise.base(), life.end()), life);
    raises.push_back(rows_.RaiseOf(last, outcome));
    for (auto row = life.begin(); *row != &last; ++row) {
      if (!IsRaise(*row)) continue;
      const Event& next = **std::find_if(row + 1, life.end(), IsRaise);
      Raise& raise = raises.emplace_back(
          rows_.RaiseOf(**row, {Disposition::kReRaised,
                                "rethrow",
                                {},
                                absl::StrCat("raised again at ", rows_.Label(next), " → ",
                                             std::string(EnumName(outcome.disposition)))}));
      constexpr ptrdiff_t kMostHops =
          64;  // Or a loop that rethrows one object would cost its square.
      for (const Event* hop :
           std::ranges::subrange(row, row + std::min(life.end() - row, kMostHops))) {
        raise.route.emplace_back(rows_.PlaceOf(*hop)).how =
            hop->payload.how.empty() ? "?" : hop->payload.how;
      }
    }
  }

  // `handlers` are those after `last`, which is the last raise if there is one.
  Verdict VerdictOn(const Event& last, const Life& handlers, const Life& life) {
    const Exception& thrown = ExceptionOf(last);
    if (thrown.serial && unhandled_.contains(*thrown.serial)) {
      return {Disposition::kUncaught, "rejection", {}, "it became an unhandled rejection"};
    }
    if (IsPrimitive(thrown) && primitive_raises_[LookOf(thrown)] > 1) {
      return Ambiguous("primitive", {},
                       "a primitive has no identity, and an equal one is thrown elsewhere");
    }
    if (const auto escape = std::ranges::find_if(life, Escapes); escape != life.end()) {
      return Ambiguous("escaped", rows_.PlaceOf(**escape),
                       absl::StrCat("the handler (", (*escape)->payload.how,
                                    ") lets it out, to where it was not followed"));
    }
    std::optional<Verdict> doubt;
    for (const Event* handler : handlers) {
      if (!Absorbs(handler)) continue;
      Verdict verdict = VerdictOnAbsorbed(*handler, IsRaise(&last));
      if (verdict.disposition == Disposition::kSwallowed) return verdict;
      doubt = std::move(verdict);
    }
    return doubt ? *doubt : VerdictOnUnabsorbed(last, !handlers.empty());
  }

  Verdict VerdictOnAbsorbed(const Event& handler, bool has_raise) {
    const Place at = rows_.PlaceOf(handler);
    const std::optional<Frame> frame = rows_.FrameOf(handler);
    if (!frame) return Ambiguous(ReasonOfLastResort(has_raise), at, "the handler has no frame");
    const std::string caught =
        absl::StrCat("taken by ", handler.payload.how, " in ", rows_.Label(*frame), ", which ");
    if (frame->closed_by == ClosedBy::kReturn) {
      return {Disposition::kSwallowed, handler.payload.how, at,
              absl::StrCat(caught, "returned", has_raise ? "" : "; no traced code threw it")};
    }
    if (frame->closed_by == ClosedBy::kOpen) {
      return Ambiguous("suspended", at, caught + "had not ended when the recording did");
    }
    if (frame->unwound_by && trace::IsSameException(*frame->unwound_by, ExceptionOf(handler))) {
      return Ambiguous(ReasonOfLastResort(has_raise), at, caught + "it ended all the same");
    }
    Verdict verdict = Ambiguous("translated", at, caught + "then ended in");
    verdict.successor = frame->unwound_by.value_or(Exception());
    return verdict;
  }

  Verdict VerdictOnUnabsorbed(const Event& last, bool has_handler) {
    const Exception& thrown = ExceptionOf(last);
    const std::optional<Frame> outermost = OutermostUnwoundBy(last);
    if (outermost && !outermost->parent_id) {
      const std::optional<Event> call = reader_.FindEvent(outermost->call_event_id);
      const trace::Task* test =
          outline_.FindTask(call && call->task_id ? call->task_id : last.task_id);
      return {Disposition::kPropagated,
              "left traced code",
              {},
              absl::StrCat(
                  "it left the root frame ", rows_.Label(*outermost),
                  test != nullptr ? ", to the harness, in the test '" + test->name + "'" : "")};
    }
    if (IsRaise(&last) && IsPrimitive(thrown) &&
        last_primitive_handler_[LookOf(thrown)] > last.id) {
      return Ambiguous(
          "primitive", {},
          "an equal primitive is handled later, but nothing shows that it is this one");
    }
    const std::optional<Frame> caller = outermost ? rows_.ParentOf(*outermost) : std::nullopt;
    if (caller && !has_handler) {
      return Ambiguous(
          "untraced catcher", {},
          absl::StrCat("it left ", rows_.Label(*outermost), " but not its caller ",
                       rows_.Label(*caller), ", so untraced code between them caught it"));
    }
    return Ambiguous(ReasonOfLastResort(IsRaise(&last)), {},
                     "the recording does not show where it ended");
  }

  std::optional<Frame> OutermostUnwoundBy(const Event& row) {
    const Exception& thrown = ExceptionOf(row);
    if (IsPrimitive(thrown)) return rows_.OutermostUnwoundFrom(row, LooksTheSame);
    const auto frame = thrown.serial ? outermost_.find(*thrown.serial) : outermost_.end();
    return frame == outermost_.end() ? std::nullopt : reader_.FindFrame(frame->second);
  }

  const char* ReasonOfLastResort(bool has_raise) const {
    if (!has_raise) return "orphan";
    return rows_.IsIncomplete() ? "incomplete" : "unnamed";
  }

  trace::Reader& reader_;
  const trace::Outline& outline_;
  RaiseRows rows_;
  std::vector<Life> lives_;
  std::map<Look, int64_t> primitive_raises_;
  std::map<Look, int64_t> last_primitive_handler_;
  std::map<int64_t, int64_t> outermost_;  // Frames, by the serial that unwound them.
  std::set<int64_t> unhandled_;
};

}  // namespace

RaiseRules TypeScript::raise_rules() const {
  return {.capability = trace::Capability::kErrorFlow,
          .shouts_verdicts = true,
          .tallied_reasons = {"escaped", "untraced catcher", "suspended", "translated", "primitive",
                              "orphan", "incomplete", "unnamed"}};
}

std::vector<Aside> TypeScript::AsidesOnRaises(trace::Reader& reader) const {
  const int64_t rejections = (*reader.meta().stored)["unhandled_rejections"].children;
  if (rejections == 0) return {};
  return {{.label = "unhandled rejections", .count = rejections, .is_uncaught = true}};
}

std::vector<Raise> TypeScript::JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                           EventRange range) const {
  return TypeScriptVerdicts(reader, outline).JudgeWithin(range);
}

}  // namespace sensorium::lang
