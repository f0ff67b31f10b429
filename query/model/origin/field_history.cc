// The events give the field's values, and a change is a reading that differs from the last. The
// logged writes to its memory between the two say which statement made it, even one that had only a
// pointer to the field or left the work to a library. If there are several, each is a change, with
// the value that its own row has.
#include "query/model/origin/field_history.h"

#include <algorithm>
#include <deque>

#include "query/model/failed_tests.h"
#include "query/model/origin/field_readings.h"
#include "query/model/origin/values_in_memory.h"
#include "query/model/tables/scans.h"
#include "query/model/value_equality.h"

namespace sensorium::query {
namespace {

using trace::Origin;
using trace::Value;

// What has become of the object that it points at is no change to a pointer.
bool IsSameField(const std::optional<Value>& one, const std::optional<Value>& other) {
  if (!one || !other) return !one && !other;
  if (one->pointer && other->pointer) return one->pointer->address == other->pointer->address;
  if (one->oid && one->data && other->oid) return one->oid == other->oid;
  Value plain = *other;
  plain.inside = one->inside;
  return IsSameValue(*one, plain);
}

bool IsPartlyCaptured(const Value& value) {
  return !value.pointer && (value.clipped || std::ranges::any_of(value.parts, IsPartlyCaptured));
}

class HistoryFinder {
 public:
  HistoryFinder(Recording& recording, const Statements& statements, const Scope& scope,
                const FieldQuestion& question)
      : recording_(recording),
        statements_(statements),
        scope_(scope),
        question_(question),
        origins_(recording.reader()),
        describer_(recording, statements),
        readings_(recording, question.object, question.field) {}

  FieldHistory Run() && {
    trace::Reader& reader = recording_.reader();
    const auto life = reader.Find<trace::ObjectRow>(question_.object.oid.value_or(0));
    const int64_t first = life ? life->constructed_event_id.value_or(0) : 0;
    const int64_t last = std::min(scope_.last_event_id(),
                                  life ? life->destroyed_event_id.value_or(INT64_MAX) : INT64_MAX);
    is_constructed_ = first != 0;
    seen_at_ = first;
    for (EventScan events(reader, {.first_id = first, .last_id = last});
         !history_.has_more && !readings_.is_replaced() && events.Next();) {
      const trace::Event event = events.Read();
      if (const auto reading = readings_.Read(event)) AddReading(event, *reading);
    }
    if (!history_.has_more && !readings_.is_replaced()) AddLastWrites(last);
    for (const int64_t code_id : scope_.CalledCode().value_or(AllCode())) {
      if (!statements_.IsFocused(code_id)) history_.unfocused_code.insert(code_id);
    }
    return std::move(history_);
  }

 private:
  std::set<int64_t> AllCode() {
    std::set<int64_t> ids;
    for (const auto& [id, code] : recording_.reader().AllCode()) ids.insert(id);
    return ids;
  }

  // The last of each statement that changed the field's own bytes, or its elements.
  std::deque<Origin> WritesUpTo(int64_t event_id) {
    std::vector<trace::Memory> memory;
    if (const auto& own = readings_.memory()) memory.push_back(*own);
    if (const auto& now = readings_.value(); now && now->data && !now->pointer && !now->oid)
      memory.push_back(*now->data);
    std::deque<Origin> writes;
    if (memory.empty() || seen_at_ == 0) return writes;
    origins_.VisitForwards(seen_at_, [&](OriginId /*id*/, const Origin& origin) {
      const auto is_written = [&](const trace::Memory& part) { return Overlap(part, origin); };
      if (origin.after_event >= event_id) return false;
      if (!std::ranges::any_of(memory, is_written)) return true;
      if (origin.kind == Origin::Kind::kFreed && Overlap(memory.front(), origin)) return false;
      if ((origin.kind != Origin::Kind::kWrite && origin.kind != Origin::Kind::kFoundChanged) ||
          origin.Has(Origin::kUnchanged) || origin.Has(Origin::kIsMove))
        return true;
      if (!writes.empty() && writes.back().since_event == origin.since_event) writes.pop_back();
      writes.push_back(origin);
      return std::ssize(writes) <= question_.most_changes + 1 ||
             origin.after_event < question_.after_event;
    });
    return writes;
  }

  void Add(FieldChange change, int64_t code_id, int64_t thread_id) {
    change.before = std::exchange(value_, change.after);
    change.earlier_event_id = seen_at_;
    if (change.event_id <= question_.after_event || !scope_.HasEvent(thread_id, change.event_id))
      return;
    history_.has_more |= std::ssize(history_.changes) == question_.most_changes;
    if (history_.has_more) return;
    const trace::Code& code = recording_.reader().CodeOf(code_id);
    change.function = code.qualname;
    change.file = ShortPath(recording_, code.file);
    history_.changes.push_back(std::move(change));
  }

  // `after` is null if no event shows the field after this write and before the next.
  void AddWrite(const Origin& write, const std::optional<Value>* after) {
    const ValueStep step = describer_.Of(write);
    const std::optional<trace::Event> event =
        step.event ? step.event : recording_.reader().FindEvent(write.since_event);
    if (!event || step.code_id == 0) return;
    const std::optional<trace::Memory>& own = readings_.memory();
    std::optional<Value> value =
        step.value && own ? ValueInMemory({*step.value}, *own) : std::nullopt;
    if (value && own && !(value->own && value->own->size == own->size)) value.reset();
    if (after == nullptr && value && IsSameField(value, value_)) return;
    Add({.kind = write.kind == Origin::Kind::kWrite || write.detail == 0
                     ? FieldChange::Kind::kWritten
                     : FieldChange::Kind::kFoundChanged,
         .after = after != nullptr ? *after : value,
         .event_id = event->id,
         .line = step.line},
        step.code_id, event->thread_id);
  }

  void AddReading(const trace::Event& event, FieldReadings::Reading reading) {
    const std::optional<Value>& now = readings_.value();
    history_.has_uncaptured_part |= now && IsPartlyCaptured(*now);
    std::deque<Origin> writes = WritesUpTo(event.id);
    // A write that leaves a number as it was is marked so, unless it is the first that was logged.
    if (IsSameField(value_, now) && writes.size() == 1 && !history_.has_uncaptured_part)
      writes.clear();
    for (; writes.size() > 1; writes.pop_front()) AddWrite(writes.front(), nullptr);
    if (!writes.empty() && IsLastWriter(writes.front(), now)) {
      AddWrite(writes.front(), &now);
    } else {
      if (!writes.empty()) AddWrite(writes.front(), nullptr);
      if (!IsSameField(value_, now)) AddUnloggedChange(event, reading);
    }
    seen_at_ = event.id;
  }

  // Code that logs nothing may have written it again.
  bool IsLastWriter(const Origin& write, const std::optional<Value>& now) {
    const std::optional<trace::Memory>& own = readings_.memory();
    const std::optional<Value> written = describer_.Of(write).value;
    return !written || !now || now->IsAggregate() || !own || !written->own ||
           written->own->address != own->address || written->own->size != own->size ||
           IsSameField(written, now);
  }

  void AddUnloggedChange(const trace::Event& event, FieldReadings::Reading reading) {
    using Kind = FieldChange::Kind;
    const bool is_first = seen_at_ == 0 && !is_constructed_ && !reading.is_assigned;
    Add({.kind = is_first              ? Kind::kFirstSeen
                 : reading.is_assigned ? Kind::kWritten
                 : reading.is_entry    ? Kind::kBetween
                                       : Kind::kFoundChanged,
         .after = readings_.value(),
         .event_id = event.id,
         .line = event.kind == trace::EventKind::kLine ? event.line : std::nullopt},
        event.code_id.value_or(0), event.thread_id);
  }

  // Once no frame has the object, its memory may be something else's.
  void AddLastWrites(int64_t last_event) {
    for (const Origin& write : WritesUpTo(last_event)) {
      if (!readings_.IsHeldAt(write.after_event)) {
        history_.is_in_doubt_at_end =
            !write.Has(Origin::kIsLocal) && !write.Has(Origin::kIsTemporary);
        return;
      }
      AddWrite(write, nullptr);
    }
  }

  Recording& recording_;
  const Statements& statements_;
  const Scope& scope_;
  const FieldQuestion& question_;
  Origins origins_;
  StepDescriber describer_;
  FieldReadings readings_;
  std::optional<Value> value_;  // After the last change.
  int64_t seen_at_ = 0;
  bool is_constructed_ = false;
  FieldHistory history_;
};

}  // namespace

FieldHistory FindFieldHistory(Recording& recording, const Statements& statements,
                              const Scope& scope, const FieldQuestion& question) {
  return HistoryFinder(recording, statements, scope, question).Run();
}

}  // namespace sensorium::query
