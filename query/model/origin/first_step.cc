// The frame's rows say what the name's value is and where it lies. The last logged write to that
// memory is then the first step.
//
// The two are checked against each other, since code that logs nothing may have written later. If
// they disagree, or the value has no address, the first step is the row that last gave the name a
// value, and the way goes on from what that statement wrote.
#include "query/model/origin/first_step.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/model/activation.h"
#include "query/model/origin/source_places.h"
#include "query/model/origin/values_in_memory.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"
#include "query/model/value_equality.h"

namespace sensorium::query {
namespace {

using trace::Origin;
using trace::Value;
using Moment = FrameHistory::Moment;
using Source = FrameHistory::Source;

// How far back a part of something that keeps changing is sought.
constexpr int kMostRowsPassedOver = 10000;

// A pointer to it says which object it is inside, and the value itself does not.
bool AreEqual(std::optional<Value> left, std::optional<Value> right) {
  if (!left || !right) return false;
  left->inside = right->inside = std::nullopt;
  return IsSameValue(*left, *right);
}

class FirstStepFinder : StepSources {
 public:
  FirstStepFinder(const StepSources& sources, const trace::Frame& frame, const trace::Event& event)
      : StepSources(sources),
        reader_(recording.reader()),
        event_(event),
        activation_(LoadActivation(reader_, frame)),
        history_(reader_, statements, frame) {
    const bool is_line = event.kind == trace::EventKind::kLine;
    is_exact_ = is_line || event.kind == trace::EventKind::kCall;
    moment_ = {history_.RowsBefore(event.id + (is_line ? 1 : 0)),
               is_exact_ ? Moment::Next::kNothing : Moment::Next::kUnknown};
  }

  FirstStep Run(const std::string& name) && {
    if (name.empty()) {
      StartAtCondition();
      return std::move(found_);
    }
    step_.place = name;
    const bool asks_result =
        name == "return" || (name == "result" && event_.kind != trace::EventKind::kLine &&
                             (!is_exact_ || !history_.SourceOf({name}, moment_).value));
    if (asks_result && activation_.result && activation_.result->result) {
      StartAtResult(*activation_.result->result);
    } else if (const auto place = ResolvePlace(recording, history_, moment_, name);
               place && IsKnownToExist(place->place)) {
      step_.place = place->name;
      StartAtPlace(place->place);
    }
    if (step_.kind == ValueStep::Kind::kUnknown) found_.names = history_.Names();
    return std::move(found_);
  }

 private:
  void SetEvent(ValueStep::Kind kind, int64_t event_id) {
    step_.kind = kind;
    step_.event = reader_.FindEvent(event_id);
    step_.qualname = activation_.qualname;
    step_.code_id = activation_.frame.code_id;
    if (!step_.event) return;
    const SourceStatement* statement = statements.Find(step_.event->payload.site);
    step_.line = statement != nullptr ? statement->line : step_.event->line;
  }

  int64_t StartOfRow(size_t row) const {
    return row == 0 ? activation_.frame.call_event_id : history_.rows()[row - 1].event_id;
  }

  void FollowStatement(size_t row, int64_t end_event) {
    constexpr size_t kMostWrites = 64;
    const int64_t since = found_.shown_statement = StartOfRow(row);
    origins.VisitBackwards(end_event, [&](OriginId id, const Origin& origin) {
      const bool is_write =
          origin.kind == Origin::Kind::kWrite || origin.kind == Origin::Kind::kFoundChanged;
      if (is_write && origin.since_event == since) found_.starts.push_back({id, origin});
      return origin.after_event >= since && found_.starts.size() < kMostWrites;
    });
  }

  void StartAtCondition() {
    SetEvent(ValueStep::Kind::kCondition, event_.id);
    SetCondition(event_.payload, step_);
    const int64_t since = found_.shown_statement = StartOfRow(history_.RowsBefore(event_.id));
    // Its branch may be logged after its row, and is then the first thing after it.
    origins.VisitForwards(since, [&](OriginId id, const Origin& origin) {
      const bool is_branch = origin.kind == Origin::Kind::kBranch && origin.since_event == since;
      if (is_branch) found_.starts.push_back({id, origin});
      return origin.after_event <= event_.id;
    });
  }

  // If rows of the frame may be missing just before a statement that has none, says why.
  bool LacksRows() {
    const int64_t code_id = activation_.frame.code_id;
    if (describer.NoteIfUnfocused(code_id, step_)) return true;
    if (is_exact_) return false;
    const LineGaps gaps = statements.GapsOf(std::set{code_id});
    if (gaps.unstored_rows == 0 && !((gaps.window || gaps.only_case) && history_.rows().empty()))
      return false;
    step_.meets_gap = true;
    step_.notes.push_back(
        absl::StrCat("LINE rows of this call of ", activation_.qualname, " may be missing"));
    return true;
  }

  // The user may have misspelled a field, which the source cannot have.
  bool IsKnownToExist(const Place& place) {
    std::optional<Absence> absence = history_.SourceOf(place, moment_).absence;
    if (absence == Absence::kOutOfRange &&
        LooselyCountedFields(recording.header()).AreOnTheWay(place.root, place.steps))
      absence = Absence::kBeyondCapture;
    if (absence == Absence::kNoSuchField || (is_exact_ && absence >= Absence::kNullPointer)) {
      found_.absence = absence;
      return false;
    }
    if (!absence || !is_exact_ ||
        std::ranges::count(place.steps, Place::Step::Kind::kField, &Place::Step::kind) == 0)
      return true;
    step_.notes.push_back(absl::StrCat("what was captured of ", place.root, " does not reach it"));
    return false;
  }

  void StartAtResult(const Value& result) {
    const int64_t end_event = activation_.frame.return_event_id.value_or(0);
    const int64_t since = found_.shown_statement = StartOfRow(history_.rows().size());
    step_.value = result;
    SetEvent(ValueStep::Kind::kResult, end_event);
    origins.VisitBackwards(end_event, [&](OriginId id, const Origin& origin) {
      if (origin.kind == Origin::Kind::kResult && origin.since_event == since) {
        found_.starts = {{id, origin}};
        found_.origin = id;
      }
      return found_.origin == 0 && origin.after_event >= since;
    });
    // An object is built in its caller's memory.
    if (found_.origin == 0 && !LacksRows())
      found_.starts = origins.LastWrites(MemoryOf(result), end_event);
  }

  // A container that was found changed is recorded whole, with the parts that stayed as they were.
  Source LastChange(const Place& place) const {
    Source source = history_.SourceOf(place, moment_);
    for (int passed = 0;
         passed < kMostRowsPassedOver && source.value &&
         (source.kind == Source::Kind::kObserved || source.kind == Source::Kind::kKnown);
         ++passed) {
      Source earlier = history_.SourceOf(place, {source.row});
      if (history_.FollowsGap(source.row) || !AreEqual(earlier.value, source.value)) break;
      source.kind = earlier.kind;
      source.row = earlier.row;
    }
    return source;
  }

  // What the RETURN says of it, if the call changed it.
  std::optional<Source> ChangeAtExit(const Place& place) const {
    if (event_.kind != trace::EventKind::kReturn) return std::nullopt;
    for (const auto* changes : {&event_.payload.deltas, &event_.payload.bindings}) {
      for (const Value& change : *changes) {
        std::optional<Place> changed = Place::Parse(change.name);
        Place wanted = place;
        if (!changed || changed->root != place.root) continue;
        SpellAlike(*changed, change, wanted);
        const auto part = StepsWithin(*changed, wanted);
        if (!part && !StepsWithin(wanted, *changed)) continue;
        const bool is_assigned = changes == &event_.payload.deltas &&
                                 std::ranges::count(event_.payload.observed, change.name) == 0;
        Source source = {is_assigned ? Source::Kind::kAssigned : Source::Kind::kObserved,
                         history_.rows().size(), is_assigned ? change.name : "", !part};
        const Reached reached = part ? Follow(change, *part) : Reached();
        if (reached.value != nullptr) source.value = reached.Copy();
        if (reached.value != nullptr || !part) return source;
      }
    }
    return std::nullopt;
  }

  // An element beyond the capture, or a character, lies where its sequence says.
  std::vector<trace::Memory> MemoryOfPlace(const Place& place, const Source& source) const {
    const Place::Step* last = place.steps.empty() ? nullptr : &place.steps.back();
    if (const std::optional<Value>& value = source.value; value && (value->own || value->data)) {
      const std::optional<Place> written = Place::Parse(source.written);
      const bool is_itself = source.kind == Source::Kind::kAssigned && written &&
                             written->steps.size() == place.steps.size();
      const bool is_pointee = last != nullptr && last->kind != Place::Step::Kind::kField &&
                              !is_itself && value->pointer;
      if (const std::optional<trace::Memory>& data = value->data;
          is_pointee && data && (last->kind == Place::Step::Kind::kPointee || data->stride == 0))
        return {*data};
      // A pointer that is an argument has no memory of its own here.
      const bool is_pointer = value->pointer || (last == nullptr && place.root == "this");
      return is_pointer && !value->own ? std::vector<trace::Memory>() : MemoryOf(*value);
    }
    uint64_t index = 0;
    if (last == nullptr || last->kind != Place::Step::Kind::kIndex ||
        !absl::SimpleAtoi(last->text, &index))
      return {};
    const Place outer = {place.root, {place.steps.begin(), place.steps.end() - 1}};
    const std::optional<Value> whole = history_.LastWholeReading(outer, moment_);
    if (!whole || !whole->data || whole->data->stride == 0) return {};
    const uint64_t stride = whole->data->stride;
    const trace::Memory element = {whole->data->address + index * stride, stride};
    return Holds(whole->data, element) ? std::vector{element} : std::vector<trace::Memory>();
  }

  // Returns false if the log does not tell.
  bool StartAtWrite(const FoundOrigin& write, const trace::Memory& memory, const Source& source,
                    bool is_current) {
    const Origin& origin = write.origin;
    if (origin.kind > Origin::Kind::kFoundChanged && origin.kind != Origin::Kind::kDeclared)
      return false;
    const std::vector<SliceStep> slice = Slice(origins, {write}, {.stops_at_first = true});
    std::optional<ValueStep> step = slice.empty() ? std::nullopt : describer.Of(slice.front());
    if (!step || step->kind == ValueStep::Kind::kAlreadyThere) return false;
    // Where a container has moved it since, it had another address.
    const Origin& made = slice.front().origin;
    const trace::Memory then = {made.address + (memory.address - origin.address), memory.size};
    std::optional<Value> written = step->value;
    if (written && made.kind != Origin::Kind::kArgument) written = ValueInMemory({*written}, then);
    if (written && written->own && written->own->size != memory.size) written.reset();
    const bool is_comparable = written && is_current && source.value && !written->IsAggregate();
    const bool is_recent =
        source.kind > Source::Kind::kObserved || origin.after_event >= StartOfRow(source.row);
    if (is_comparable ? !AreEqual(written, source.value) : write.is_by_value || !is_recent)
      return false;
    step->place = step_.place;
    step->value = is_current && source.value ? source.value : written;
    step_ = *std::move(step);
    found_.origin = slice.front().id;
    found_.starts = {{found_.origin, made}};
    return true;
  }

  bool MayChangeInReturn(const Place& place) const {
    const SourceStatement* statement =
        event_.kind == trace::EventKind::kReturn ? statements.Find(event_.payload.site) : nullptr;
    if (statement == nullptr || statement->side_effects < SideEffects::kPointerWrite) return false;
    return (statement->may_change && std::ranges::count(*statement->may_change, place.root) > 0) ||
           (!place.steps.empty() && history_.WhyUnwatched(place, moment_.rows_before));
  }

  void StartAtPlace(const Place& place) {
    const std::optional<Source> at_exit = ChangeAtExit(place);
    const bool lacks_rows = !is_exact_ && LacksRows();
    if (lacks_rows && !at_exit) return;
    Source source = lacks_rows ? Source() : LastChange(place);
    if (at_exit && !AreEqual(at_exit->value, source.value)) source = *at_exit;
    const bool is_current = at_exit || !MayChangeInReturn(place);
    const std::vector<trace::Memory> memory = MemoryOfPlace(place, source);
    std::vector<FoundOrigin> writes;
    if (!memory.empty() && !lacks_rows) writes = origins.LastWrites(memory, event_.id);
    if (writes.size() == 1 && StartAtWrite(writes.front(), memory.front(), source, is_current))
      return;
    if (!is_current) {
      step_.notes.emplace_back("a call in the return statement may have changed it");
      return;
    }
    step_.value = source.value;
    StartAtRow(place, source);
    if (writes.size() > 1 && step_.kind != ValueStep::Kind::kUnknown) found_.starts = writes;
  }

  void StartAtRow(const Place& place, const Source& source) {
    const bool is_at_exit = source.row == history_.rows().size();
    const int64_t row_event = is_at_exit ? event_.id : history_.rows()[source.row].event_id;
    switch (source.kind) {
      case Source::Kind::kAssigned:
        SetEvent(source.is_part ? ValueStep::Kind::kPartWritten : ValueStep::Kind::kWritten,
                 row_event);
        return FollowStatement(source.row, row_event);
      case Source::Kind::kObserved:
        SetEvent(is_at_exit ? ValueStep::Kind::kChangedByCall : ValueStep::Kind::kFoundChanged,
                 row_event);
        FollowStatement(source.row, row_event);
        return NoteCallsBefore(row_event);
      case Source::Kind::kKnown:
        SetEvent(ValueStep::Kind::kAlreadyThere, row_event);
        step_.meets_gap = history_.FollowsGap(source.row);
        step_.notes.emplace_back(step_.meets_gap ? "the rows before that one were not stored"
                                                 : "no stored statement wrote that value");
        step_.code_to_focus = describer.UnfocusedCodeAt(event_);
        return;
      case Source::Kind::kArgument:
        return StartAtArgument(place.root);
      case Source::Kind::kGap:
        step_.meets_gap = true;
        step_.notes.push_back(absl::StrCat("the rows before e", row_event, " were not stored"));
        return;
      case Source::Kind::kShadowed:
        step_.notes.emplace_back("two variables have this name, and no row says which is meant");
        return;
      case Source::Kind::kUnwatched:
        step_.notes.push_back(absl::StrCat("it lies beyond what is read of ", place.root,
                                           " after each statement, and e", row_event,
                                           " or a later one may have changed it"));
        step_.code_to_focus = describer.UnfocusedCodeAt(event_);
        return;
      case Source::Kind::kNowhere:
        if (is_exact_) LacksRows();
        return;
    }
  }

  void NoteCallsBefore(int64_t row_event) {
    if (!step_.notes.empty()) return;
    step_.notes.emplace_back("it does not assign it; a call, an alias or another thread did");
    for (FrameScan calls(reader_, {.first_id = reader_.FirstFrameFrom(found_.shown_statement + 1),
                                   .last_id = reader_.FirstFrameFrom(row_event) - 1});
         calls.Next();) {
      if (!statements.IsFocused(calls.code_id())) step_.code_to_focus.insert(calls.code_id());
    }
  }

  void StartAtArgument(const std::string& name) {
    const std::vector<Value>& arguments = activation_.call.bindings;
    const auto named = std::ranges::find(arguments, name, &Value::name);
    // A lambda's captures are parts of its first argument.
    Origin argument = {
        .kind = Origin::Kind::kArgument,
        .flags = Origin::kUnlinked,
        .detail = static_cast<uint32_t>(named == arguments.end() ? 0 : named - arguments.begin()),
        .since_event = activation_.frame.call_event_id};
    const int64_t end_event = history_.rows().empty() ? activation_.last_event_id.value_or(0)
                                                      : history_.rows().front().event_id;
    origins.VisitForwards(argument.since_event, [&](OriginId id, const Origin& origin) {
      if (origin.kind == argument.kind && origin.since_event == argument.since_event &&
          origin.detail == argument.detail) {
        argument = origin;
        found_.starts = {{id, origin}};
        found_.origin = id;
      }
      return found_.origin == 0 && origin.after_event <= end_event;
    });
    ValueStep step = describer.Of(argument);
    if (found_.origin == 0 && step.code_to_focus.empty() && !step.meets_gap) {
      step.notes.clear();
      describer.NoteIfUnfocused(activation_.frame.code_id, step);
    }
    step.place = step_.place;
    step.value = step_.value;
    step_ = std::move(step);
  }

  trace::Reader& reader_;
  const trace::Event& event_;
  const Activation activation_;
  const FrameHistory history_;
  Moment moment_;
  bool is_exact_ = false;  // The moment is right after a row.
  FirstStep found_;
  ValueStep& step_ = found_.step;
};

}  // namespace

FirstStep FindFirstStep(const StepSources& sources, const trace::Frame& frame,
                        const trace::Event& event, const std::string& name) {
  return FirstStepFinder(sources, frame, event).Run(name);
}

}  // namespace sensorium::query
