// One case runs at a time in a process, and all that lies between cases is case 0. The thread that
// begins or ends a case only names the running one and raises the epoch (thread.h). Each thread
// notices at its next probe, closes its segment and opens one under the case that is running then;
// a thread that makes no call during a case has no segment in it.
//
// A case's segments can be dropped without the others. So the frames that are open across a change
// of case are written to the thread's kept stream first.
#include "rt/cases.h"

#include <algorithm>
#include <utility>

#include "rt/abi/probes.h"
#include "rt/ended_threads.h"
#include "rt/excerpts.h"
#include "rt/experiment.h"
#include "rt/faults.h"
#include "rt/inferred_cases.h"
#include "rt/journal.h"
#include "rt/output.h"
#include "rt/pool.h"
#include "rt/retention.h"
#include "rt/rows.h"
#include "rt/signs.h"
#include "rt/steps.h"
#include "rt/system.h"
#include "rt/ways.h"

namespace sensorium::rt {
namespace {

using abi::Case;

constexpr size_t kLongestName = 4096;

Case* g_outside;
Case* g_running;  // g_outside between cases.
uint32_t g_last_index;
const void* g_claimed[16];
bool g_has_framework;

// Only `*` and `?` are special.
bool Matches(const char* glob, const char* text) {
  const char* star = nullptr;
  const char* retry = nullptr;
  while (*text != '\0') {
    if (*glob == '*') {
      star = ++glob;
      retry = text;
    } else if (*glob == '?' || *glob == *text) {
      ++glob;
      ++text;
    } else if (star != nullptr) {
      glob = star;
      text = ++retry;
    } else {
      return false;
    }
  }
  while (*glob == '*') ++glob;
  return *glob == '\0';
}

void SwitchEveryThread(Recorder& recorder) {
  ++Atomic(g_epoch_page.epoch);
  BeginGeneration();
  FollowCase(recorder);
}

bool BeginCase(Recorder& recorder, const char* name, const char* file, uint32_t line,
               abi::CaseSource source) {
  auto* begun = NewLasting<Case>();
  if (begun == nullptr) return false;
  Case* expected = g_outside;
  begun->thread = recorder.thread->id;
  begun->source = source;
  begun->selected = Equal(name, g_control->case_name) && name[0] != '\0' ? 1 : 0;
  begun->room = RoomForCase(name);
  begun->index = ++Atomic(g_last_index);
  if (!Atomic(g_running).compare_exchange_strong(expected, begun)) return false;
  const abi::CaseRecord record = {begun->index, line};
  Append(recorder.thread->kept, abi::Claim::kCounts, abi::RecordKind::kCase,
         {BytesOf(record), ClippedTextOf(name, kLongestName), kEndOfText,
          ClippedTextOf(file, kLongestName), kEndOfText});
  Publish(g_header->cases, begun, &Case::older);
  if (begun->selected != 0) ++Atomic(g_control->selected_cases_running);
  SwitchEveryThread(recorder);
  if (g_experiment != nullptr) NoteCaseBegin(name, *begun);
  return true;
}

void WriteCounts(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  const uint64_t segment = thread.segment->index;
  auto* const entries = reinterpret_cast<abi::CountEntry*>(recorder.scratch);
  for (const abi::CallerTally* tally = thread.used_callers; tally != nullptr;) {
    size_t count = 0;
    for (; tally != nullptr && count < sizeof recorder.scratch / sizeof *entries;
         tally = tally->next_used) {
      entries[count++] = {tally->function, tally->caller, tally->calls};
    }
    Append(thread.kept, abi::Claim::kCounts, abi::RecordKind::kCounts,
           {BytesOf(segment), {entries, count * sizeof *entries}});
  }
}

bool HasFailed(Case& one) {
  return Atomic(one.failures).load() > 0 || Atomic(one.sure_signs).load() > 0;
}

void OpenSegment(Recorder& recorder, abi::Segment& segment, Case& owner) {
  abi::Thread& thread = *recorder.thread;
  // A case's own calls are hashed apart from what its thread does between cases.
  if (recorder.current_case != nullptr && recorder.current_case->thread == thread.id) {
    thread.hashes.thread = recorder.outside_hash;
  }
  if (owner.thread == thread.id) recorder.outside_hash = thread.hashes.thread;
  thread.hashes.segment = 0;
  recorder.checkpoint_at = thread.calls + abi::kCallsPerCheckpoint;
  segment.index = thread.segment == nullptr ? 0 : thread.segment->index + 1;
  segment.case_index = owner.index;
  segment.depth_at_start = thread.top->call.depth;
  segment.calls_at_start = thread.calls;
  segment.adjustment_at_start = thread.adjustment;
  segment.ways_at_start = thread.ways.committed;
  segment.ways_at_failure = HasFailed(owner) ? thread.ways.committed : UINT64_MAX;
  segment.sequence = ++recorder.sequence;
  segment.ticks = Ticks();
  segment.older = thread.segment;
  Publish(owner.segments, &segment, &abi::Segment::next_in_case);
  thread.segment = &segment;
  recorder.current_case = &owner;
  recorder.out_of_room =
      Atomic(owner.dropped).load() != 0 ||
      (owner.room == abi::CaseRoom::kSmallCase && Atomic(owner.is_cut_short).load() != 0) ||
      g_experiment != nullptr;
  recorder.storing = !recorder.out_of_room;
  recorder.has_enough_heap_rows = false;
  recorder.root_depth = segment.depth_at_start + 1;
  recorder.kept_roots = 0;
}

}  // namespace

bool StartCases() {
  StartRetention(nullptr);  // After a fork it still names the parent's cases.
  g_last_index = 0;
  ResetSigns();
  ResetOutput();
  g_running = g_outside = g_header->cases = NewLasting<Case>();
  StartRetention(g_outside);
  if (g_outside != nullptr) g_outside->room = RoomForCase(nullptr);
  return g_outside != nullptr;
}

void FollowCase(Recorder& recorder) {
  recorder.epoch = Atomic(g_epoch_page.epoch).load();
  NoticeFailures(recorder);
  if (recorder.current_case != nullptr && HasFailed(*recorder.current_case)) {
    uint64_t& mark = recorder.thread->segment->ways_at_failure;
    mark = std::min(mark, recorder.thread->ways.committed);
  }
  Case& running = *Atomic(g_running).load();
  if (&running == recorder.current_case) return;
  auto* segment = NewLasting<abi::Segment>();
  if (segment == nullptr) return;
  if (recorder.current_case != nullptr) {
    // Frames that span two segments must not go with either.
    StoreOpenFrames(recorder, *recorder.thread->top, StreamKind::kKept);
    CloseSegment(recorder);
  }
  OpenSegment(recorder, *segment, running);
}

void CloseSegment(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  abi::Segment& segment = *thread.segment;
  EndApartFrom(recorder, 0);
  WriteCounts(recorder);
  ForgetLastCalls(recorder);
  segment.hash_at_end = thread.hashes.segment;
  segment.thread_hash_at_end = thread.hashes.thread;
  segment.events = EventsSince(segment, thread.calls, thread.top->call.depth, thread.adjustment);
  Atomic(segment.state) = abi::SegmentState::kClosed;
  for (abi::Tally* tally = thread.used_tallies; tally != nullptr; tally = tally->next_used) {
    tally->calls = 0;
    tally->last.calls_at_end = 0;
    recorder.is_counted[tally->function] = false;
  }
  for (abi::CallerTally* tally = thread.used_callers; tally != nullptr; tally = tally->next_used)
    tally->calls = tally->others = 0;
  thread.used_tallies = nullptr;
  thread.used_callers = nullptr;
  AddStoredWeight(segment);
  ReleaseIfDropped(segment, *recorder.current_case);
}

void EndCase(Recorder& recorder, abi::Verdict verdict) {
  Case* ended = Atomic(g_running).exchange(g_outside);
  if (ended == g_outside) return;
  if (ended->verdict == abi::Verdict::kRunning) ended->verdict = verdict;
  if (g_experiment != nullptr) NoteCaseEnd(*ended);
  if (ended->selected != 0) --Atomic(g_control->selected_cases_running);
  SwitchEveryThread(recorder);
  FinishEndedThreads();
  g_outside->room = RoomForCase(nullptr);
  if (ended->verdict == abi::Verdict::kPassed) DropExcerptsOfEndedThreads(*ended);
  RetainCase(*ended);
}

// No other case can have begun since, so it is the newest and its index is free again.
void DissolveCase(Recorder& recorder) {
  abi::Frame* root = RootOfCase(recorder);
  if (root == nullptr) return;
  root->call.marks &= ~kIsCaseRoot;
  Case& mistaken = *recorder.current_case;
  for (abi::Segment* segment = Atomic(mistaken.segments).exchange(nullptr); segment != nullptr;) {
    segment->case_index = 0;
    Publish(g_outside->segments, std::exchange(segment, segment->next_in_case),
            &abi::Segment::next_in_case);
  }
  for (abi::Sign* sign = g_header->signs; sign != nullptr && sign->case_index == mistaken.index;
       sign = sign->older) {
    sign->case_index = 0;
  }
  for (abi::Thread* thread = g_header->threads; thread != nullptr; thread = thread->older) {
    if (thread->origin.case_index == mistaken.index) thread->origin.case_index = 0;
  }
  if (mistaken.selected != 0) --Atomic(g_control->selected_cases_running);
  g_header->cases = mistaken.older;
  --Atomic(g_last_index);
  Atomic(g_running) = recorder.current_case = g_outside;
  SwitchEveryThread(recorder);
}

bool HasFramework() { return g_has_framework; }

bool IsTestFunction(const abi::Function& function) {
  for (const char* glob = g_control->test_fns; *glob != '\0'; glob += Length(glob) + 1) {
    if (Matches(glob, function.name())) return true;
  }
  return false;
}

bool BeginTestFunction(Recorder& recorder, const abi::Function& function, abi::CaseSource source) {
  return Atomic(g_running).load() == g_outside &&
         BeginCase(recorder, function.name(), nullptr, 0, source);
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

int __sensorium_claim(const void* owner) {
  if (Epoch() == 0) return 0;
  g_has_framework = true;
  for (const void*& slot : g_claimed) {
    const void* holder = nullptr;
    if (Atomic(slot).compare_exchange_strong(holder, owner)) return 1;
    if (holder == owner) break;
  }
  return 0;
}

const char* __sensorium_selected_case() {
  return Epoch() != 0 && g_control->case_name[0] != '\0' ? g_control->case_name : nullptr;
}

void __sensorium_case_begin(const char* name, const char* file, int line) {
  const Probe probe;
  if (probe.recorder() == nullptr) return;
  g_has_framework = true;
  if (probe.recorder()->current_case->source > abi::CaseSource::kOption)
    DissolveCase(*probe.recorder());
  EndCase(*probe.recorder(), abi::Verdict::kUnknown);
  BeginCase(*probe.recorder(), name, file, line, abi::CaseSource::kFramework);
}

void __sensorium_case_end(int verdict) {
  const Probe probe;
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  // A framework may end its case inside a fault's handler. The case stays open for the fault's row.
  if (IsHandlingFault(*recorder) && recorder->current_case->index != 0) {
    recorder->current_case->verdict = static_cast<abi::Verdict>(verdict);
  } else {
    EndCase(*recorder, static_cast<abi::Verdict>(verdict));
  }
}

void __sensorium_case_expect_end(int signal, int status) {
  const Probe probe;
  if (probe.recorder() == nullptr || probe.recorder()->current_case->index == 0) return;
  abi::Case& running = *probe.recorder()->current_case;
  running.expects_end = 1;
  running.expected_signal = signal;
  running.expected_status = status;
}
