#include "tools/cmake-sensorium/convert/rows/thread_failures.h"

#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/rows/complaints.h"
#include "tools/cmake-sensorium/convert/rows/fault_line.h"

namespace sensorium::convert {
namespace {

using abi::ProcessEnd;

constexpr size_t kFailureFrames = 64;
constexpr int64_t kFatalSerial = int64_t{1} << 32;  // Above every exception's.

std::string SignalName(uint32_t signal) {
  const char* name = sigabbrev_np(static_cast<int>(signal));
  return name == nullptr ? absl::StrCat("signal ", signal) : absl::StrCat("SIG", name);
}

}  // namespace

void ThreadFailures::Add(const abi::Row& row, std::string_view body) {
  timeline_.AdvanceTo(row.calls, row.depth);
  is_line_unsure_ = false;
  ByteReader reader(body);
  const auto record = reader.Take<abi::FailureRecord>();
  const int64_t earlier = log_.last_failure;
  Write(row, record, reader);
  if (log_.last_failure == earlier) return;
  NoteTitle(reader.TakeText());
  log_.first_failures.try_emplace(timeline_.segment_row().task_id.value_or(0), outline_.state.id,
                                  record.ways);
  if (record.fault_address != abi::kNoAddress)
    log_.fault_addresses[log_.last_failure] = absl::StrCat("0x", absl::Hex(record.fault_address));
}

void ThreadFailures::NoteTitle(std::string_view title) {
  if (!title.empty()) log_.titles[log_.last_failure] = log_.json.Scrubbed(title);
}

void ThreadFailures::Write(const abi::Row& row, const abi::FailureRecord& record,
                           ByteReader& reader) {
  const std::string_view file = reader.TakeText();
  const std::string_view sanitizer = reader.TakeText();
  const std::string_view text = reader.TakeText();
  if (!timeline_.stack.empty()) timeline_.stack.back().line = row.line;
  switch (record.kind) {
    case abi::FailureKind::kAssertion:
    case abi::FailureKind::kLeftEarly:
      WriteFailedCheck(file, record.line, text);
      return WriteFailureFrames(row.ordinal);
    case abi::FailureKind::kSign:
      if (WriteSign(row.ordinal, file, record.line, text)) WriteFailureFrames(row.ordinal);
      return;
    case abi::FailureKind::kSignal:
    case abi::FailureKind::kSanitizer:
      RaiseFatal(record, file, sanitizer, text);
      return WriteFailureFrames(row.ordinal);
    case abi::FailureKind::kCaughtSignal:
    case abi::FailureKind::kCaughtCrash:
      if (timeline_.stack.empty()) return log_.NoteDropped(abi::RowKind::kRaise);
      if (RaiseCaught(row, record, file, text)) WriteFailureFrames(row.ordinal);
      return;
  }
  log_.NoteUnreadableRow();
}

std::string ThreadFailures::EndedBySignal(uint64_t word) {
  const auto signal = static_cast<uint8_t>(word);
  return word == abi::SignalEndingWord(signal, caught_.first) && caught_.first != 0
             ? caught_.second
             : FaultJson("signal", SignalName(signal), "", kFatalSerial, 0);
}

std::string ThreadFailures::EndedByException(uint32_t serial) {
  const OpenFrame& frame = timeline_.stack.back();
  if (frame.stack_depth == timeline_.segment().depth_at_start + 1)
    escape_ = {timeline_.segment_row().id, frame.function->code, frame.line};
  return log_.ThrownJson(serial);
}

bool ThreadFailures::WriteSign(uint64_t sequence, std::string_view file, uint32_t line,
                               std::string_view literal) {
  constexpr size_t kLongestComplaint = 2048;
  const SpoolOutline& outline = log_.process.outline;
  const abi::Sign* sign = FindSign(outline, outline_.state.id, sequence);
  if (sign == nullptr || (sign->is_verdict && HasOwnSign(outline, sign->case_index))) return false;
  // Clipped first, a secret might not be recognised.
  const std::string whole =
      log_.json.Scrubbed(ComplaintOf(*sign, literal, outline, log_.contents.output));
  const std::string text(Utf8Prefix(whole, kLongestComplaint));
  if (!sign->is_verdict) {
    WriteFailure("assertion", file, line, text);
    return true;
  }
  log_.writer.AddFailure({.id = ++log_.last_failure,
                          .kind = "assertion",
                          .task_id = sign->case_index,
                          .thread_id = outline_.state.id,
                          .after_event_id = timeline_.end_of_last_case(),
                          .text = text});
  return false;
}

// A framework knows no line for an exception that left the test, and gives none or that of an
// earlier check. Nor has it one for a mock's call that nothing expected.
void ThreadFailures::WriteFailedCheck(std::string_view file, uint32_t line, std::string_view text) {
  const int64_t segment = timeline_.segment_row().id;
  const OpenFrame* frame = timeline_.stack.empty() ? nullptr : &timeline_.stack.back();
  const bool is_in_test = frame != nullptr && frame->segment == segment;
  // After a failed check, an exception may be only the framework's way out of the test.
  const bool is_first = std::exchange(last_failed_segment_, segment) != segment;
  const Escape escape = std::exchange(escape_, {});
  if (!is_in_test && escape.segment == segment && escape.line != 0 && (line == 0 || is_first))
    return WriteFailure("assertion", escape.code->file, escape.line, text);
  if (is_in_test && line == 0 && frame->line != 0)
    return WriteFailure("assertion", frame->function->code->file, frame->line, text);
  WriteFailure("assertion", file, line, text);
}

OpenFrame* ThreadFailures::FindFault(const abi::FailureRecord& record, std::string_view binary) {
  if (timeline_.stack.empty()) return nullptr;
  OpenFrame& frame = timeline_.stack.back();
  if (record.code_offset != 0) {
    const std::string path = binary.empty() ? log_.process.exe : std::string(binary);
    const auto [found, is_new] = fault_lines_.try_emplace({path, record.code_offset});
    if (is_new) {
      found->second = FaultLine(symbolizer_, path, record.code_offset, *frame.function->code,
                                log_.process.outline.header.start_realtime_ns);
    }
    const std::optional<uint32_t> line = found->second;
    if (line.value_or(0) != 0) frame.line = line.value_or(0);
    // An abort comes from a call, whose line the frame has.
    is_line_unsure_ = !line && record.signal != SIGABRT;
  }
  is_line_unsure_ |= frame.line == 0;
  // It had made no call yet, as when the stack overflows on entry.
  if (frame.line == 0) frame.line = frame.function->code->line;
  return &frame;
}

std::string ThreadFailures::FaultJson(std::string_view kind, std::string_view type,
                                      std::string_view message, int64_t serial, uint32_t cause) {
  log_.json.Begin();
  log_.json.Put("kind", kind);
  log_.json.Put("type", type);
  log_.json.Put("msg", message);
  log_.json.PutNumber("serial", serial);
  if (cause != 0) log_.json.PutNumber("cause", cause);
  return std::string(log_.json.End());
}

void ThreadFailures::WriteFault(const std::string& type, const std::string& message) {
  const OpenFrame* frame = timeline_.stack.empty() ? nullptr : &timeline_.stack.back();
  WriteFailure("fatal", frame == nullptr ? "" : frame->function->code->file,
               frame == nullptr ? 0 : frame->line,
               absl::StrCat(type, message.empty() ? "" : ": ", message));
}

bool ThreadFailures::RaiseCaught(const abi::Row& row, const abi::FailureRecord& record,
                                 std::string_view binary, std::string_view text) {
  const OpenFrame* frame = FindFault(record, binary);
  if (frame == nullptr) return false;
  const bool by_terminate = record.exception != 0 && record.exception != last_handled_;
  const std::string type = SignalName(record.signal);
  const std::string message = by_terminate ? "std::terminate" : AsUtf8(text);
  // No two raises share an event, so that makes a serial.
  caught_ = {row.ordinal, FaultJson("signal", type, message, kFatalSerial + log_.last_event() + 1,
                                    by_terminate ? record.exception : 0)};
  log_.json.Begin();
  log_.json.PutJson("exc", caught_.second);
  log_.json.Put("how", "caught");
  timeline_.Emit(trace::EventKind::kRaise, frame, is_line_unsure_ ? 0 : frame->line,
                 timeline_.EndStep(row, row.is_apart != 0));
  const uint32_t case_index = timeline_.segment().case_index;
  const bool is_failure =
      record.kind == abi::FailureKind::kCaughtCrash &&
      (case_index == 0 ? log_.process.failed : log_.process.cut.at(case_index).failing);
  if (is_failure) WriteFault(type, message);
  return is_failure;
}

void ThreadFailures::RaiseFatal(const abi::FailureRecord& record, std::string_view binary,
                                std::string_view sanitizer, std::string_view text) {
  const OpenFrame* frame = FindFault(record, binary);
  const uint32_t line = frame == nullptr || is_line_unsure_ ? 0 : frame->line;
  const auto raise = [&](const std::string& exception, std::string_view how) {
    log_.json.Begin();
    log_.json.PutJson("exc", exception);
    log_.json.Put("how", how);
    if (frame != nullptr) timeline_.Emit(trace::EventKind::kRaise, frame, line, log_.json.End());
  };

  // An abort inside a handler also has a current exception, but that one was caught.
  const bool by_terminate = record.exception != 0 && record.exception != last_handled_;
  if (by_terminate) log_.uncaught = log_.ThrownJson(record.exception);
  if (by_terminate && record.exception != last_raised_) raise(log_.uncaught, "untraced");

  const bool is_signal = record.kind == abi::FailureKind::kSignal;
  const std::string type = is_signal ? SignalName(record.signal) : AsUtf8(sanitizer);
  const std::string message = by_terminate ? "std::terminate" : AsUtf8(text);
  fatal_ = FaultJson(is_signal ? "signal" : "sanitizer", type, message, kFatalSerial,
                     by_terminate ? record.exception : 0);
  if (!by_terminate) log_.uncaught = fatal_;
  raise(fatal_, "fatal");
  WriteFault(type, message);
}

void ThreadFailures::WriteFailure(std::string_view kind, std::string_view file, uint32_t line,
                                  std::string_view text) {
  const std::string path = AsUtf8(file);
  const std::string scrubbed = log_.json.Scrubbed(text);
  trace::FailureRow failure{.id = ++log_.last_failure,
                            .kind = kind,
                            .task_id = timeline_.segment_row().task_id,
                            .thread_id = outline_.state.id,
                            .after_event_id = log_.last_event(),
                            .text = scrubbed};
  if (!timeline_.stack.empty()) failure.frame_id = timeline_.stack.back().row.id;
  if (!file.empty()) failure.file = path;
  if (line != 0) failure.line = line;
  log_.writer.AddFailure(failure);
}

void ThreadFailures::WriteFailureFrames(uint64_t sequence) {
  const auto [first, last] = contents_.snapshots.equal_range(sequence);
  for (size_t index = 0; index < std::min(timeline_.stack.size(), kFailureFrames); ++index) {
    const OpenFrame& frame = timeline_.stack.rbegin()[static_cast<ptrdiff_t>(index)];
    const auto found = std::find_if(
        first, last, [&](const auto& entry) { return entry.second.record.number == frame.number; });
    const uint32_t line = index == 0 || sequence == 0 ? frame.line
                          : found != last             ? found->second.record.line & abi::kLineBits
                                                      : 0;
    trace::FailureFrameRow row{
        log_.last_failure, frame.row.id, line == 0 ? trace::OptionalInt() : line, {}};
    log_.json.Begin();
    if (found != last && !found->second.captures.empty()) {
      log_.payloads.PutCapturedArguments(*frame.function, found->second.captures,
                                         frame.entry_captures);
    }
    if (index == 0 && is_line_unsure_) log_.json.PutTrue("line_unsure");
    if (const std::string_view payload = log_.json.End(); payload != "{}") row.payload = payload;
    log_.writer.AddFailureFrame(row);
  }
}

// An ending that left no row: an exit, a kill, or a signal that the runtime could not see.
void ThreadFailures::WriteUnseenEnding() {
  const ProcessEnding& ending = log_.process.ending;
  const bool is_seen = log_.process.outline.header.end != ProcessEnd::kNotSeen;
  is_line_unsure_ = ending.signal || !ending.complete;
  if (ending.complete && ending.signal && !ending.replaced) {
    // Nothing tells which thread took it.
    if (!is_seen && outline_.state.id != 1) return;
    RaiseFatal({abi::FailureKind::kSignal, 0, static_cast<uint32_t>(*ending.signal), 0, 0}, "", "",
               "");
  } else if (ending.complete || !timeline_.stack.empty()) {
    const OpenFrame* frame = timeline_.stack.empty() ? nullptr : &timeline_.stack.back();
    WriteFailure(ending.complete ? "exit" : "killed",
                 frame == nullptr ? "" : frame->function->code->file,
                 frame == nullptr ? 0 : frame->line, ending.Describe());
  } else {
    return;
  }
  NoteTitle(log_.process.example);
  WriteFailureFrames(0);
}

std::optional<std::string> ThreadFailures::WayOutOfOpenFrames() {
  const Process& process = log_.process;
  if (!fatal_.empty()) return fatal_;
  if (!process.ending.complete || process.ending.signal || timeline_.is_cut_off() ||
      outline_.state.id != std::max(process.outline.header.end_thread, 1U)) {
    return std::nullopt;
  }
  return log_.WayOutJson(process.ending.replaced ? "exec" : "exit");
}

void ThreadFailures::Finish() {
  const std::vector<abi::Frame>& open = contents_.open_frames;
  // Frames whose ends were cut off stay open.
  timeline_.AdvanceTo(outline_.state.calls,
                      timeline_.is_cut_off() ? UINT32_MAX : static_cast<uint32_t>(open.size()));
  for (OpenFrame& frame : timeline_.stack) {
    const bool has_fault_line = !fatal_.empty() && &frame == &timeline_.stack.back();
    if (frame.stack_depth > open.size() || has_fault_line) continue;
    const abi::Frame& left = open[open.size() - frame.stack_depth];
    if (left.call.number == frame.number) frame.line = left.line & abi::kLineBits;
  }
  if (fatal_.empty() && !timeline_.is_cut_off() && EndsInFailure(log_.process, outline_))
    WriteUnseenEnding();
  const std::optional<std::string> way_out = WayOutOfOpenFrames();
  if (!way_out && !timeline_.stack.empty() && !timeline_.is_cut_off())
    log_.innermost_frames[outline_.state.id] = timeline_.stack.back().row.id;
  for (OpenFrame& frame : timeline_.stack)
    log_.WriteUnreturned(frame, way_out, timeline_.last_event());
  timeline_.stack.clear();
  timeline_.EndSegment(outline_.state.calls);
}

}  // namespace sensorium::convert
