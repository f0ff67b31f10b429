// The rows are replayed on a stack of the frames that were stored, whose depths only grow towards
// its top. A frame's row is written once, when its end is known. A coroutine's frame is set aside
// at a yield and taken up again by whichever thread resumes it.
//
// A row's own frame may be missing, and the nearest stored one is then not its frame. Such a row is
// dropped, and never silently: a call lies in a gap, a statement is missing from its function's
// count, and anything else is counted as a loss.
#include "tools/cmake-sensorium/convert/rows/thread_builder.h"

#include "query/base/check.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/spool/abi_names.h"

namespace sensorium::convert {

using abi::RowKind;
using trace::EventKind;

namespace {

const TypePlan* ClassOf(const FunctionPlan& function) {
  const bool has_class = !function.parameters.empty() && function.parameters[0].type != nullptr;
  return has_class ? function.parameters[0].type->element : nullptr;
}

}  // namespace

ThreadBuilder::ThreadBuilder(EventLog& log, size_t index, bool is_cut_off,
                             const std::string& symbolizer)
    : log_(log),
      outline_(log.process.outline.threads[index]),
      contents_(log.contents.threads[index]),
      timeline_(log, index, is_cut_off),
      failures_(log, index, timeline_, symbolizer) {}

void ThreadBuilder::Add(const ThreadRows::Item& item, uint64_t ticks) {
  timeline_.SetTicks(ticks);
  abi::Row row = item.row;
  row.line &= abi::kLineBits;
  if (item.source == ThreadRows::Source::kSegmentStart) {
    machine_stack_.ForgetFinishedCalls();
    return timeline_.NextSegment(row.calls, row.depth);
  }
  timeline_.NoteWhatIsUnseenAt(row);
  log_.json.UseStack(machine_stack_);
  if (row.kind == RowKind::kCall) {
    machine_stack_.LeaveFrom(row.depth);
  } else {
    using enum MachineStack::Moment;
    machine_stack_.ReadAt(row.kind == RowKind::kEnd ? kExit : kInside, row.depth);
  }
  switch (row.kind) {
    case RowKind::kCall:
      return OnCall(row, item.body, item.row.line & ~abi::kLineBits, LosesValues(item));
    case RowKind::kEnd:
      if (LosesValues(item)) row.ticks = 0;
      OnEnd(row, item.body);
      accesses_.EndFrames(row.depth);
      return machine_stack_.LeaveFrom(row.depth);
    case RowKind::kRaise:
    case RowKind::kHandled:
      return OnRaiseOrCatch(row);
    case RowKind::kFailure:
      failures_.Add(row, item.body);
      return accesses_.AddMoment(outline_.state.id, row.depth, log_.last_event());
    case RowKind::kAccesses:
      return OnAccesses(row, item.body);
    case RowKind::kStatement:
    case RowKind::kValue:
      return OnStatement(row, item.body);
    case RowKind::kMoment:
      return;
    case RowKind::kHeap:
      return OnHeapChange(row, item.body);
    case RowKind::kOutput:
      return log_.AddOutput(outline_.state.id, row.ordinal);
  }
  log_.NoteUnreadableRow();
}

// Such a row becomes untimed. One that is evidence for a failure has a better claim.
bool ThreadBuilder::LosesValues(const ThreadRows::Item& item) const {
  return item.kept != nullptr && item.kept->claim == StoredRow::Claim::kKept &&
         abi::WeightOfValues(item.body.size()) > 0 &&
         log_.process.cut.at(segment().case_index).roots_lose_large_values;
}

void ThreadBuilder::Finish() {
  machine_stack_.LeaveFrom(0);
  log_.json.UseStack(machine_stack_);
  failures_.Finish();
  accesses_.AddMoment(outline_.state.id, static_cast<uint32_t>(contents_.open_frames.size()),
                      log_.last_event());
}

OpenFrame& ThreadBuilder::Open(const abi::Row& row, const FunctionPlan& function, uint64_t object,
                               bool is_variable) {
  OpenFrame frame;
  frame.function = &function;
  frame.number = row.ordinal;
  frame.stack_depth = row.depth;
  frame.call_line = row.line;
  frame.is_apart = (row.detail & abi::kApart) != 0;
  frame.segment = timeline_.segment_row().id;
  frame.origin = {outline_.state.id, row.ordinal};
  frame.row = {
      .id = ++log_.last_frame, .code_id = function.code->id, .thread_id = outline_.state.id};
  if (function.role == abi::Role::kCoroutine) frame.row.kind = "coroutine";
  OpenFrame* parent = timeline_.stack.empty() ? nullptr : &timeline_.stack.back();
  if (parent != nullptr) {
    SENSORIUM_DCHECK(parent->stack_depth < row.depth);
    frame.row.parent_id = parent->row.id;
    frame.row.depth = parent->row.depth + 1;
  }
  if (parent == nullptr || parent->segment != frame.segment) {
    log_.writer.AddRoot({frame.row.id, frame.segment});
  }
  if (object != 0 && ClassOf(function) != nullptr) {
    frame.object = object;
    frame.is_outermost_for_object = parent == nullptr || parent->object != object ||
                                    parent->function->role != function.role ||
                                    ClassOf(*parent->function)->family != ClassOf(function)->family;
  }
  if (frame.is_outermost_for_object && function.role == abi::Role::kConstructor) {
    is_variable = is_variable && parent != nullptr && parent->stack_depth + 1 == row.depth;
    if (is_variable && parent->life == nullptr) parent->life = std::make_shared<char>();
    log_.objects.Construct(*ClassOf(function), object, log_.last_event() + 1,
                           is_variable ? parent->life : nullptr);
  }
  if (const auto starter = log_.starter_frames.find(frame.origin);
      starter != log_.starter_frames.end()) {
    starter->second = frame.row.id;
  }
  return timeline_.stack.emplace_back(std::move(frame));
}

// Ends the payload whose arguments have been put, and writes the CALL.
void ThreadBuilder::FinishCall(OpenFrame& frame, const abi::Row& row) {
  const uint32_t parent_depth =
      timeline_.stack.size() > 1 ? timeline_.stack.end()[-2].stack_depth : 0;
  const bool is_resumed = (row.detail & abi::kResumed) != 0;
  if (row.line != 0 && !is_resumed) log_.json.PutNumber("at", row.line);
  if (row.ticks == 0 || is_resumed) log_.json.PutTrue("untimed");
  if (parent_depth + 1 != row.depth) log_.json.PutTrue("indirect");
  if ((row.detail & abi::kInherited) != 0) log_.json.PutTrue("inherited");
  frame.row.call_event_id = timeline_.Emit(EventKind::kCall, &frame, frame.function->code->line,
                                           timeline_.EndStep(row, frame.is_apart));
  frame.statement_start = frame.row.call_event_id;
}

void ThreadBuilder::OnCall(abi::Row row, std::string_view body, uint32_t line_flags,
                           bool loses_values) {
  const FunctionPlan* function = log_.contents.plans.function(row.subject);
  if (function == nullptr || row.depth == 0) return log_.NoteUnreadableRow();
  timeline_.AdvanceToCall(row.calls, row.depth);
  if (function->focus.cells.empty()) log_.origins.NoteUnloggedCode();
  if ((row.detail & abi::kResumed) != 0) return OnResumption(row, body, *function);

  const bool makes_or_ends_object =
      function->role == abi::Role::kConstructor || function->role == abi::Role::kDestructor;
  OpenFrame& frame =
      Open(row, *function, makes_or_ends_object ? Payloads::ObjectIn(body, row.ticks != 0) : 0,
           (line_flags & abi::kMakesVariable) != 0);
  if (loses_values) {
    row.ticks = 0;
    body = {};
  }
  const bool is_captured = row.ticks != 0;
  frame.result_is_discarded = (line_flags & abi::kDiscardsResult) != 0;
  if (is_captured && body.size() >= sizeof(abi::StackExtent)) {
    EnterMachineStack(frame, body.substr(body.size() - sizeof(abi::StackExtent)));
    body.remove_suffix(sizeof(abi::StackExtent));
  }
  if (is_captured && (function->has_outs || !function->focus.cells.empty()))
    frame.entry_captures = body;
  log_.json.Begin();
  is_captured ? log_.payloads.PutCapturedArguments(*function, body)
              : log_.payloads.PutArgumentWords(*function, body);
  FinishCall(frame, row);
  if ((row.detail & abi::kInherited) != 0) return;
  timeline_.CountStoredCall(*function->code);
}

void ThreadBuilder::EnterMachineStack(const OpenFrame& frame, std::string_view extent) {
  // A fiber's frames lie below others and are not finished.
  if (log_.process.outline.header.losses[abi::kFramesOutOfOrder] != 0) return;
  machine_stack_.Enter(frame.stack_depth, ByteReader(extent).Take<abi::StackExtent>(),
                       *frame.function->code, frame.row.id);
  machine_stack_.ReadAt(MachineStack::Moment::kEntry, frame.stack_depth);
}

void ThreadBuilder::OnResumption(const abi::Row& row, std::string_view body,
                                 const FunctionPlan& function) {
  ByteReader words(body);
  const auto thread = static_cast<uint32_t>(words.Take<uint64_t>());
  const std::pair origin(thread, words.Take<uint64_t>());
  if (auto found = log_.suspended.extract(origin)) {
    timeline_.stack.push_back(std::move(found.mapped()));
  } else {  // Its start was not stored.
    OpenFrame& frame = Open(row, function, 0);
    log_.json.Begin();
    log_.payloads.PutArgumentWords(function, {});
    FinishCall(frame, row);
  }
  OpenFrame& frame = timeline_.stack.back();
  frame.origin = origin;
  frame.number = row.ordinal;
  frame.stack_depth = row.depth;
  frame.line = row.line;
  frame.is_apart = (row.detail & abi::kApart) != 0;
  if ((row.detail & abi::kDestroying) == 0)
    timeline_.Emit(EventKind::kResume, &frame, row.line, {});
}

void ThreadBuilder::OnEnd(const abi::Row& row, std::string_view body) {
  const auto open =
      std::find_if(timeline_.stack.rbegin(), timeline_.stack.rend(),
                   [&](const OpenFrame& frame) { return frame.number <= row.ordinal; });
  if (open == timeline_.stack.rend() || open->number != row.ordinal)
    return log_.NoteDropped(row.kind);  // Its CALL was not stored.
  timeline_.AdvanceTo(row.calls, open->stack_depth);
  OpenFrame& frame = timeline_.stack.back();
  SENSORIUM_DCHECK(frame.number == row.ordinal);
  if (row.line != 0) frame.line = row.line;
  if (frame.function->focus.cells.empty()) log_.origins.NoteUnloggedCode();
  const auto ending = static_cast<abi::Ending>(row.detail);
  EndFrame(frame, row, ByteReader(body));
  if (frame.is_outermost_for_object) {
    const bool is_captured = ending == abi::Ending::kReturn && row.ticks != 0;
    EndWorkOnObject(frame, is_captured ? body.substr(std::min(body.size(), sizeof(uint64_t))) : "");
  }
  timeline_.stack.pop_back();
}

void ThreadBuilder::EndFrame(OpenFrame& frame, const abi::Row& row, ByteReader body) {
  const auto word = ByteReader(body).Take<uint64_t>();
  const auto unwind = [&](const std::string& exception) {
    log_.WriteUnreturned(frame, exception, timeline_.last_event());
  };
  const auto skip_destructors = [&](const std::string& exception) {
    unwind(exception);
    log_.objects.NoteGap();
  };
  switch (static_cast<abi::Ending>(row.detail)) {
    case abi::Ending::kReturn:
    case abi::Ending::kReturnUnseen:
      return OnReturn(frame, row, body);
    case abi::Ending::kYield:
      body.Take(sizeof word);
      return OnYield(frame, body.TakeText());
    case abi::Ending::kException:
      return unwind(failures_.EndedByException(static_cast<uint32_t>(word)));
    case abi::Ending::kAbandoned:
      return unwind(log_.WayOutJson("abandoned"));
    case abi::Ending::kLongjmp:
      return skip_destructors(log_.WayOutJson("longjmp"));
    case abi::Ending::kThreadExit:
      return skip_destructors(log_.WayOutJson("pthread_exit"));
    case abi::Ending::kSignal:
      return skip_destructors(failures_.EndedBySignal(word));
    case abi::Ending::kExit:
      return skip_destructors(log_.WayOutJson("exit"));
    case abi::Ending::kUnrecorded:
      break;
  }
  skip_destructors(log_.WayOutJson("unrecorded"));
}

// `frame` is the innermost, and has just ended.
void ThreadBuilder::EndWorkOnObject(const OpenFrame& frame, std::string_view exit_captures) {
  const TypePlan& type = *ClassOf(*frame.function);
  if (frame.function->role == abi::Role::kDestructor) {
    LifeEnd by = {frame.function->code, frame.row.id};
    if (timeline_.stack.size() > 1) {
      const OpenFrame& caller = timeline_.stack.end()[-2];
      if (caller.stack_depth + 1 == frame.stack_depth)
        by = {caller.function->code, caller.row.id, frame.call_line};
    }
    log_.objects.Destroy(type, frame.object, timeline_.last_event(), by,
                         log_.payloads.ObjectLeftBy(*frame.function, exit_captures));
  } else if (frame.row.closed_by != trace::ClosedBy::kReturn) {
    log_.objects.AbandonConstruction(type, frame.object);
  }
}

void ThreadBuilder::OnReturn(OpenFrame& frame, const abi::Row& row, ByteReader body) {
  const auto word = body.Take<uint64_t>();
  const bool was_seen = static_cast<abi::Ending>(row.detail) == abi::Ending::kReturn;
  log_.json.Begin();
  if (row.ticks != 0 && was_seen) {
    if (log_.payloads.PutCapturedResults(*frame.function, frame.entry_captures, body.rest())) {
      log_.json.Put("outcome", "err");
      log_.writer.AddError({log_.last_event() + 1, frame.row.id, frame.result_is_discarded});
    }
  } else {
    log_.payloads.PutResultWord(*frame.function, was_seen ? std::optional(word) : std::nullopt);
    // Captures that the cut left out: a search must not take them for absent.
    if (!body.rest().empty()) log_.json.PutJson("unread", R"(["locals"])");
  }
  if (row.ticks == 0) log_.json.PutTrue("untimed");
  if (frame.focus != nullptr) {
    machine_stack_.ReadAt(MachineStack::Moment::kInside, row.depth);
    log_.statement_payloads.PutReturn(*frame.focus);
  }
  const std::string_view payload = timeline_.EndStep(row, frame.is_apart);
  frame.row.return_event_id =
      timeline_.Emit(EventKind::kReturn, &frame, 0, payload == "{}" ? "" : payload);
  frame.row.closed_by = trace::ClosedBy::kReturn;
  log_.WriteFrame(frame.row);
}

void ThreadBuilder::OnYield(OpenFrame& frame, std::string_view awaiting) {
  log_.json.Begin();
  log_.json.Put("awaiting", awaiting.empty() ? "<unread>" : AsUtf8(awaiting));
  frame.last_event = timeline_.Emit(EventKind::kYield, &frame, frame.line, log_.json.End());
  const auto [place, is_new] = log_.suspended.try_emplace(frame.origin, frame);
  if (!is_new) log_.WriteUnreturned(frame, std::nullopt, frame.last_event);
}

void ThreadBuilder::OnRaiseOrCatch(const abi::Row& row) {
  timeline_.AdvanceTo(row.calls, row.depth);
  // Placed in an outer frame, it would be blamed on the wrong function.
  if (timeline_.stack.empty() || timeline_.stack.back().stack_depth != row.depth)
    return log_.NoteDropped(row.kind);
  const bool is_raise = row.kind == RowKind::kRaise;
  failures_.NoteException(row.subject, is_raise);

  const std::string exception = log_.ThrownJson(row.subject);
  log_.json.Begin();
  log_.json.PutJson("exc", exception);
  log_.json.Put(
      "how", is_raise ? EnumName(static_cast<abi::RaiseOrigin>(row.detail), "unknown") : "catch");
  if (!is_raise)
    log_.json.Put("handler", EnumName(static_cast<abi::Handler>(row.detail), "unknown"));
  if (const auto end = contents_.handler_ends.find(row.ordinal);
      end != contents_.handler_ends.end()) {
    if (end->second.held_on != 0) log_.json.PutTrue("kept");
    if (end->second.left_by != 0) log_.json.PutNumber("left_by", end->second.left_by);
  }
  timeline_.Emit(is_raise ? EventKind::kRaise : EventKind::kHandled, &timeline_.stack.back(),
                 row.line, timeline_.EndStep(row, row.is_apart != 0));
  if (is_raise) return accesses_.AddMoment(outline_.state.id, row.depth, log_.last_event());
  timeline_.stack.back().statement_start = log_.last_event();
}

void ThreadBuilder::OnHeapChange(const abi::Row& row, std::string_view body) {
  trace::HeapRow place = {.after_event_id = log_.last_event(),
                          .segment_id = timeline_.segment_row().id};
  const Code* code = nullptr;
  if (!timeline_.stack.empty() && timeline_.stack.back().stack_depth == row.depth) {
    code = timeline_.stack.back().function->code;
    place.frame_id = timeline_.stack.back().row.id;
    if (row.line != 0) place.line = row.line;
  }
  log_.heap.Add(static_cast<abi::HeapChange>(row.detail), ByteReader(body).Take<abi::Block>(),
                place, code);
  if (!log_.contents.access_plans.empty())
    accesses_.AddHeapChange(row, ByteReader(body).Take<abi::Block>(), log_.last_event());
}

// Such a row is no event, so it does not end a gap in the calls.
void ThreadBuilder::OnAccesses(const abi::Row& row, std::string_view body) {
  const auto frame =
      std::find_if(timeline_.stack.rbegin(), timeline_.stack.rend(),
                   [&](const OpenFrame& open) { return open.stack_depth <= row.depth; });
  if (frame == timeline_.stack.rend() || frame->stack_depth != row.depth)
    return log_.NoteDropped(row.kind);
  const bool is_in_initialisers =
      frame->function->role == abi::Role::kConstructor && frame->focus == nullptr;
  if (!accesses_.AddSteps(
          row,
          {frame->number, row.depth, static_cast<uint32_t>(frame->row.code_id), frame->return_line,
           is_in_initialisers, frame->statement_start, log_.last_event()},
          body))
    log_.NoteUnreadableRow();
}

void ThreadBuilder::OnStatement(const abi::Row& row, std::string_view body) {
  timeline_.AdvanceTo(row.calls, row.depth);
  if (timeline_.stack.empty() || timeline_.stack.back().stack_depth != row.depth)
    return log_.NoteDropped(row.kind);
  OpenFrame& frame = timeline_.stack.back();
  const FocusPlan& plan = frame.function->focus;
  if (frame.focus == nullptr) {
    frame.focus = std::make_shared<FocusedFrame>(plan, FrameVariables(plan, frame.entry_captures));
  }
  if (row.kind == RowKind::kValue) return log_.statement_payloads.AddEarlyValue(*frame.focus, body);
  if (row.subject >= plan.statements.size()) return log_.NoteUnreadableRow();
  const StatementPlan& statement = plan.statements[row.subject];
  const int64_t site = log_.statements.IdOf(*frame.function, row.subject);
  if (statement.layout.kind == abi::StatementKind::kReturn) {
    frame.focus->return_site = site;
    frame.return_line = statement.layout.line;
    frame.focus->early.clear();
    return;
  }
  log_.json.Begin();
  log_.json.PutNumber("site", site);
  log_.statement_payloads.PutStatement(*frame.focus, statement, row.detail != 0, body);
  log_.statements.CountStored(*frame.function);
  frame.statement_start =
      timeline_.Emit(EventKind::kLine, &frame, statement.layout.line, log_.json.End());
}

}  // namespace sensorium::convert
