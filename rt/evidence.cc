// A failure is a row in the thread's kept stream, after the frames then open. What follows it there
// is tied to it by its sequence: the arguments of those frames as they are now, and the thread's
// recent calls. Those calls are copied only if the thread will go on and overwrite them; after a
// fatal ending the converter reads them in place. Other threads are told, and keep their own
// (excerpts.h).
#include "rt/evidence.h"

#include <dlfcn.h>
#include <link.h>

#include <csignal>

#include "rt/abi/probes.h"
#include "rt/exceptions.h"
#include "rt/excerpts.h"
#include "rt/experiment.h"
#include "rt/faults.h"
#include "rt/focus.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/rows.h"
#include "rt/steps.h"
#include "rt/system.h"
#include "rt/thread.h"
#include "rt/titles.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' interface.
#pragma GCC visibility push(default)
extern "C" {
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)());
__attribute__((weak)) const char* __asan_get_report_description();
__attribute__((weak)) void* __asan_get_report_pc();
__attribute__((weak)) void __tsan_init();
__attribute__((weak)) void __msan_init();
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

namespace sensorium::rt {
namespace {

using abi::RecordKind;

constexpr size_t kLongestText = 2048;
constexpr uint32_t kSnapshotFrames = 64;
constexpr char kStackOverflow[] = "stack overflow";

uint32_t g_first_failures;
uint32_t g_later_failures;

void SnapshotOpenFrames(Recorder& recorder, uint64_t failure) {
  const abi::Frame* frame = recorder.thread->top;
  for (uint32_t count = 0; count < kSnapshotFrames && frame->call.depth > 0; ++count) {
    const abi::SnapshotRecord record = {failure, frame->call.number, frame->call.function,
                                        frame->line};
    const bool has_arguments = (frame->call.flags & abi::kResumed) == 0;
    AppendToStream(
        recorder, StreamKind::kEvidence, RecordKind::kSnapshot,
        {BytesOf(record), has_arguments ? CaptureArguments(recorder, *frame, 2) : Bytes{}});
    frame = frame->parent;
  }
}

// Returns the failure's sequence. Its text is `kind` and then `text`.
uint64_t StoreFailure(Recorder& recorder, abi::FailureRecord record, const char* file,
                      const char* kind, const char* text) {
  if (g_experiment != nullptr) NoteFailure(record, file, *recorder.current_case);
  record.ways = recorder.thread->ways.committed;
  StoreOpenFrames(recorder, *recorder.thread->top, StreamKind::kEvidence);
  abi::Row row = NoteRow(recorder, abi::RowKind::kFailure, Ticks());
  // The program goes on after these, so their raises are steps of it.
  if (abi::IsCaught(record.kind)) {
    row.is_apart = StepInFrame(recorder, abi::RowKind::kRaise) ? 1 : 0;
    row.before = recorder.before;
  }
  if (!Append(recorder.thread->kept, abi::Claim::kCounts, RecordKind::kRow,
              {BytesOf(row), BytesOf(record), ClippedTextOf(file, kLongestText), kEndOfText,
               TextOf(kind), ClippedTextOf(text, kLongestText), kEndOfText,
               ClippedTextOf(CurrentTitle(recorder), kLongestText), kEndOfText})) {
    CountLoss(abi::kFailuresNotStored);
  }
  return row.ordinal;
}

// For a failure at a machine instruction.
uint64_t StoreFailureAt(Recorder& recorder, abi::FailureRecord record, uint64_t code_address,
                        const char* kind, const char* text) {
  if (record.signal == SIGABRT) record.exception = DescribeCurrentException(recorder);
  const char* binary = nullptr;
  if (dl_find_object found; _dl_find_object(Pointer<void>(code_address), &found) == 0) {
    binary = found.dlfo_link_map->l_name;
    record.code_offset = code_address - found.dlfo_link_map->l_addr;
  }
  return StoreFailure(recorder, record, binary, kind, text);
}

uint64_t StoreFault(Recorder& recorder, const HandledFault& fault, abi::FailureKind kind) {
  return StoreFailureAt(recorder,
                        {kind, 0, static_cast<uint32_t>(fault.signal), 0, 0, fault.address},
                        fault.code_address, "", fault.stack_overflow ? kStackOverflow : nullptr);
}

// For a failure after which the thread goes on, and overwrites its ring.
void StoreEvidence(Recorder& recorder, uint64_t failure) {
  AnnounceFailure(recorder);
  SnapshotOpenFrames(recorder, failure);
  CopyOwnRecentCalls(recorder, failure);
  KeepRecentFocus(recorder);
}

void RecordEnding(abi::FailureRecord record, uint64_t code_address, const char* kind,
                  const char* text) {
  const bool is_signal = record.kind == abi::FailureKind::kSignal;
  if (!RecordProcessEnd(is_signal ? abi::ProcessEnd::kSignal : abi::ProcessEnd::kSanitizer,
                        static_cast<int>(record.signal))) {
    return;
  }
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  g_header->end_thread = recorder->thread->id;
  // A handler that reports a fault and raises it again hides where it was.
  if (IsHandlingFault(*recorder)) {
    const HandledFault fault = LeaveFaultHandler(*recorder, abi::Ending::kSignal,
                                                 abi::SignalEndingWord(recorder->fault.signal, 0));
    code_address = fault.code_address;
    record.fault_address = fault.address;
    if (is_signal) record.signal = fault.signal;
    if (fault.stack_overflow) text = kStackOverflow;
  }
  const uint64_t failure = StoreFailureAt(*recorder, record, code_address, kind, text);
  AnnounceFailure(*recorder);
  SnapshotOpenFrames(*recorder, failure);
}

void OnSanitizerDeath() {
  const abi::FailureRecord record = {abi::FailureKind::kSanitizer, 0, 0, 0, 0};
  if (const Recorder* recorder = Epoch() == 0 ? nullptr : t_local.recorder;
      recorder != nullptr && recorder->undefined_kind != nullptr &&
      recorder->undefined_calls == abi::CallsOf(*recorder->thread) &&
      (__asan_get_report_description == nullptr || *__asan_get_report_description() == '\0')) {
    return RecordEnding(record, 0, "UndefinedBehaviorSanitizer", recorder->undefined_kind);
  }
  if (__asan_get_report_description != nullptr && *__asan_get_report_description() != '\0') {
    // The address is the one that the report's function returns to.
    const uint64_t after = Address(__asan_get_report_pc());
    return RecordEnding(record, after == 0 ? 0 : after - 1, "AddressSanitizer",
                        __asan_get_report_description());
  }
  RecordEnding(record, 0,
               __tsan_init != nullptr   ? "ThreadSanitizer"
               : __msan_init != nullptr ? "MemorySanitizer"
                                        : "Sanitizer",
               nullptr);
}

}  // namespace

// The final cut takes each case's first failure before any second, so each sort has its own limit.
bool ClaimEvidence(bool is_first) {
  return Atomic(is_first ? g_first_failures : g_later_failures)++ < abi::kFailuresWithEvidence;
}

uint64_t StoreSign(Recorder& recorder, const char* file, uint32_t line, const char* text,
                   SignEvidence evidence) {
  constexpr uint64_t kNearestCalls = 200;
  const uint64_t sign =
      StoreFailure(recorder, {abi::FailureKind::kSign, line, 0, 0, 0}, file, "", text);
  if (evidence == SignEvidence::kWhole) StoreEvidence(recorder, sign);
  if (evidence == SignEvidence::kNearest) {
    SnapshotOpenFrames(recorder, sign);
    const uint64_t calls = recorder.thread->calls;
    CopyOwnRecentCalls(recorder, sign, calls > kNearestCalls ? calls - kNearestCalls : 0);
  }
  return sign;
}

void RecordCaseFailure(Recorder& recorder, abi::FailureKind kind, const char* file, uint32_t line,
                       const char* text) {
  const bool is_first = Atomic(recorder.current_case->failures)++ == 0;
  const bool with_evidence = ClaimEvidence(is_first);
  if (!is_first && !with_evidence) return CountLoss(abi::kFailuresNotStored);
  const uint64_t failure = StoreFailure(recorder, {kind, line, 0, 0, 0}, file, "", text);
  if (with_evidence) StoreEvidence(recorder, failure);
}

void RecordFatalFault(Recorder& recorder, const HandledFault& fault) {
  StoreEvidence(recorder, StoreFault(recorder, fault, abi::FailureKind::kSignal));
}

uint64_t RecordCaughtFault(Recorder& recorder, const HandledFault& fault, abi::FailureKind kind,
                           bool with_evidence) {
  const uint64_t failure = StoreFault(recorder, fault, kind);
  if (with_evidence) StoreEvidence(recorder, failure);
  return failure;
}

void RecordSignalEnding(const HandledFault& fault) {
  RecordEnding(
      {abi::FailureKind::kSignal, 0, static_cast<uint32_t>(fault.signal), 0, 0, fault.address},
      fault.code_address, "", fault.stack_overflow ? kStackOverflow : nullptr);
}

void StartMemorySanitizer() {
  if (__msan_init != nullptr) __msan_init();
}

void WatchSanitizers() {
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(OnSanitizerDeath);
}

void ResetEvidence() {
  g_first_failures = g_later_failures = 0;
  ResetExcerpts();
  ResetFaults();
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_case_fail(const char* file, int line, const char* text) {
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  RecordCaseFailure(*probe.recorder(), abi::FailureKind::kAssertion, file, line > 0 ? line : 0,
                    text);
}

void __sensorium_undefined(const char* kind) {
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  probe.recorder()->undefined_kind = kind;
  probe.recorder()->undefined_calls = probe.recorder()->thread->calls;
}
