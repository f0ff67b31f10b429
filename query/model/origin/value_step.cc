// An origin has no names and no values, so that it can hold no secret. It has an address, and so
// has each value in the row of its statement, which is how the two are joined.
#include "query/model/origin/value_step.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/model/activation.h"
#include "query/model/origin/values_in_memory.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

bool TakeName(const std::vector<trace::Value>& values, const trace::Origin& origin,
              ValueStep& step) {
  step.value = ValueInMemory(values, {origin.address, origin.size});
  if (step.value) step.place = step.value->name;
  return step.value.has_value();
}

std::string CallName(const std::string& qualname) { return qualname + "(...)"; }

}  // namespace

void SetCondition(const trace::Payload& row, ValueStep& step) {
  step.kind = ValueStep::Kind::kCondition;
  if (row.condition_text) step.place = row.condition_text->text;
  step.operands = row.operands;
  if (!row.condition) return;
  trace::Value& outcome = step.value.emplace();
  outcome.kind = trace::Value::Kind::kBool;
  outcome.truth = *row.condition;
}

bool StepDescriber::NoteIfUnfocused(int64_t code_id, ValueStep& step) const {
  if (statements_.IsFocused(code_id)) return false;
  step.code_to_focus.insert(code_id);
  step.notes.push_back(reader_.CodeOf(code_id).qualname + " has no LINE rows");
  return true;
}

const std::set<int64_t>& StepDescriber::UnfocusedCodeAt(const trace::Event& event) {
  const trace::Segment* segment = recording_.outline().SegmentAt(event.thread_id, event.id);
  const trace::OptionalInt task = segment != nullptr ? segment->task_id : std::nullopt;
  const auto [known, is_new] = unfocused_.try_emplace(task);
  if (!is_new) return known->second;
  for (const trace::CountRow& count : reader_.Counts(task)) {
    if (!statements_.IsFocused(count.code_id)) known->second.insert(count.code_id);
  }
  return known->second;
}

// Nothing if it never completed, and threw nothing itself.
std::optional<trace::Event> StepDescriber::EndOfStatement(const trace::Origin& origin,
                                                          const trace::Frame& frame) {
  using trace::EventKind;
  EventScan rows(reader_, {.first_id = origin.after_event + 1,
                           .inside_frame = frame.id,
                           .kinds = {EventKind::kLine, EventKind::kRaise, EventKind::kHandled}});
  if (!rows.Next()) return reader_.FindEvent(frame.return_event_id);
  trace::Event next = rows.Read();
  if (next.kind == EventKind::kHandled || next.payload.after_gap) return std::nullopt;
  return next;
}

// Their rows all come where the body starts, and the first has the object as they left it.
void StepDescriber::AddInitialiser(const trace::Origin& origin, const trace::Frame& frame,
                                   ValueStep& step) {
  for (EventScan rows(reader_, {.inside_frame = frame.id, .kinds = {trace::EventKind::kLine}});
       rows.Next();) {
    trace::Event row = rows.Read();
    const SourceStatement* statement = statements_.Find(row.payload.site);
    if (statement == nullptr || statement->kind != "initialiser") break;
    if (!TakeName(row.payload.deltas, origin, step)) continue;
    step.event = std::move(row);
    return;
  }
  if (!step.event) return;
  const bool has_body = step.event->kind == trace::EventKind::kLine;
  TakeName(has_body ? step.event->payload.known : step.event->payload.bindings, origin, step);
}

void StepDescriber::AddWrite(const trace::Origin& origin, const trace::Frame& frame,
                             ValueStep& step) {
  if (origin.Has(trace::Origin::kInInitialisers)) return AddInitialiser(origin, frame, step);
  if (!step.event) return;
  const trace::Payload& row = step.event->payload;
  const SourceStatement* statement = statements_.Find(row.site);
  if (statement != nullptr && !statement->reason.empty())
    step.notes.push_back(absl::StrCat("its row has only the last value: ", statement->reason));
  if (TakeName(row.deltas, origin, step) || TakeName(row.bindings, origin, step)) return;
  if (row.result) {
    trace::Value result = *row.result;
    result.name = CallName(step.qualname);
    if (TakeName({result}, origin, step)) return;
  }
  if (statement != nullptr && origin.Has(trace::Origin::kByLibrary) && statement->lends.size() == 1)
    step.notes.push_back("by a library call that was given " + statement->lends.front());
}

void StepDescriber::AddArgument(const trace::Origin& origin, const trace::Frame& frame,
                                ValueStep& step) {
  step.kind = ValueStep::Kind::kArgument;
  step.event = reader_.FindEvent(frame.call_event_id);
  if (!step.event) return;
  const trace::Payload& call = step.event->payload;
  if (origin.detail < call.bindings.size()) {
    step.value = call.bindings[origin.detail];
    step.place = call.bindings[origin.detail].name;
  }
  const std::optional<trace::Frame> caller = reader_.FindFrame(frame.parent_id);
  step.line = caller && !call.indirect ? call.call_line : std::nullopt;
  step.code_id = caller && step.line ? caller->code_id : frame.code_id;
  if (!origin.Has(trace::Origin::kUnlinked)) return;
  if (call.indirect) {
    step.meets_gap = true;
    step.notes.emplace_back("its caller was not stored");
  } else if (!caller || !NoteIfUnfocused(caller->code_id, step)) {
    step.notes.emplace_back(
        "no recorded statement spells this call, as when untraced code makes it");
  }
}

void StepDescriber::AddUnloggedCall(const trace::Origin& origin, const trace::Frame& frame,
                                    ValueStep& step) {
  FrameScan children(reader_, {.parent_id = frame.id,
                               .last_id = reader_.FirstFrameFrom(origin.after_event + 1) - 1,
                               .newest_first = true,
                               .most = 1});
  const bool is_stored = children.Next() && children.call_event_id() > origin.since_event &&
                         !reader_
                              .Gaps({.frame_id = frame.id,
                                     .from_event = children.call_event_id(),
                                     .before_event = origin.after_event + 1})
                              .Any();
  if (!is_stored) {
    step.meets_gap = true;
    step.notes.emplace_back("by a call that was counted, not stored");
    return;
  }
  if (!NoteIfUnfocused(children.code_id(), step))
    step.notes.emplace_back("by untraced code, which called back");
  const std::optional<trace::Event> end = reader_.FindEvent(children.return_event_id());
  if (origin.kind != trace::Origin::Kind::kUnloggedResult || !end || step.code_to_focus.empty())
    return;
  step.event = end;
  step.code_id = children.code_id();
  step.qualname = reader_.CodeOf(step.code_id).qualname;
  step.place = CallName(step.qualname);
  step.value = end->payload.result;
  step.line = std::nullopt;
}

void StepDescriber::AddFirstReading(const trace::Origin& origin, const trace::Frame& frame,
                                    ValueStep& step) {
  step.kind = ValueStep::Kind::kAlreadyThere;
  const std::optional<trace::Event> call = reader_.FindEvent(frame.call_event_id);
  if (!call) return;
  const bool is_overwritten = origin.Has(trace::Origin::kOverwritten);
  // The call's arguments are as they were at its start, which is good if nothing has written them.
  if (!(step.event && TakeName(step.event->payload.known, origin, step)) &&
      TakeName(call->payload.bindings, origin, step) && is_overwritten)
    step.value.reset();
  step.code_to_focus = UnfocusedCodeAt(*call);
  step.meets_gap = statements_.GapsOf(std::nullopt).unstored_rows > 0;
  if (is_overwritten) {
    step.notes.emplace_back("it was changed by code that has no LINE rows");
  } else if (!step.code_to_focus.empty() || step.meets_gap) {
    step.notes.emplace_back("no stored statement wrote that value");
  }
}

ValueStep StepDescriber::Of(const trace::Origin& origin) {
  using Was = trace::Origin::Kind;
  ValueStep step = {.kind = ValueStep::Kind::kWritten};
  const std::optional<trace::Event> since = reader_.FindEvent(origin.since_event);
  const std::optional<trace::Frame> frame = since ? FrameOfEvent(reader_, *since) : std::nullopt;
  if (!frame) return {};
  step.code_id = frame->code_id;
  step.qualname = reader_.CodeOf(frame->code_id).qualname;
  step.event = EndOfStatement(origin, *frame);
  if (step.event) step.line = step.event->line;
  if (origin.Has(trace::Origin::kInInitialisers)) step.line = since->line;
  if (origin.line != 0) step.line = origin.line;
  switch (origin.kind) {
    case Was::kFoundChanged:
      step.kind = ValueStep::Kind::kFoundChanged;
      if (origin.detail != 0) AddUnloggedCall(origin, *frame, step);
      [[fallthrough]];
    case Was::kWrite:
      AddWrite(origin, *frame, step);
      break;
    case Was::kDeclared:
      step.kind = ValueStep::Kind::kDeclared;
      AddWrite(origin, *frame, step);
      break;
    case Was::kArgument:
      AddArgument(origin, *frame, step);
      break;
    case Was::kResult:
      step.kind = ValueStep::Kind::kResult;
      step.place = CallName(step.qualname);
      step.event = reader_.FindEvent(frame->return_event_id);
      if (step.event) step.value = step.event->payload.result;
      break;
    case Was::kUnloggedResult:
      step.kind = ValueStep::Kind::kResult;
      AddUnloggedCall(origin, *frame, step);
      break;
    case Was::kBranch:
      SetCondition(step.event ? step.event->payload : trace::Payload(), step);
      break;
    case Was::kAlreadyThere:
      AddFirstReading(origin, *frame, step);
      break;
    case Was::kAllocated:
    case Was::kFreed:
      step.kind =
          origin.kind == Was::kFreed ? ValueStep::Kind::kFreed : ValueStep::Kind::kAllocated;
      step.place = absl::StrCat(origin.size, " bytes");
      break;
    case Was::kMoment:
      return {};
  }
  return step;
}

std::optional<ValueStep> StepDescriber::Of(const SliceStep& sliced) {
  ValueStep step = Of(sliced.origin);
  const bool is_input = step.kind == ValueStep::Kind::kAlreadyThere && step.place.empty() &&
                        (step.notes.empty() || sliced.origin.Has(trace::Origin::kByLibrary));
  // What a constructor is given to build has no value yet.
  const bool is_unbuilt = step.kind == ValueStep::Kind::kArgument && step.place == "this" &&
                          step.value && step.value->kind == trace::Value::Kind::kUnread;
  if (step.kind == ValueStep::Kind::kUnknown || is_input || is_unbuilt) return std::nullopt;
  step.role = sliced.role;
  step.is_by_value = sliced.is_by_value;
  step.copies = sliced.copies;
  step.repeats = sliced.repeats;
  if (sliced.lacks_inputs) step.notes.emplace_back("it has more sources than were recorded");
  return step;
}

}  // namespace sensorium::query
