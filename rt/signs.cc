// Whether a sign is a failure depends on how the process ends and on what other signs it leaves, so
// each is stored as a failure would be, and the converter decides. A sign that is not sure may be
// part of every passing run, and gets little room.
#include "rt/signs.h"

#include "rt/abi/checks.h"
#include "rt/abi/probes.h"
#include "rt/cases.h"
#include "rt/evidence.h"
#include "rt/experiment.h"
#include "rt/pool.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::Frame;
using abi::SignRank;

constexpr uint32_t kDoubtfulSignsWithEvidence = 64;

// A call that was open at some moment.
struct OpenCall {
  bool IsStillOpen(const abi::Thread& thread) const {
    return depth <= thread.top->call.depth && (depth == 0 || frame->call.number == number);
  }

  const Frame* frame;
  uint64_t number;
  uint32_t depth;
};

struct ThreadSigns {
  OpenCall runner;
  uint32_t returned_case;  // By that runner, or 0.
  bool has_runner_judged;
  // Of the newest sign:
  OpenCall place;
  uint64_t sequence;
  uint64_t calls;
  uint32_t wording;
  SignRank rank;
  bool is_in_branch;
  bool ends_at_call;  // It has no branch, and is only something printed.
};
constinit thread_local ThreadSigns t_signs __attribute__((tls_model("initial-exec"))) = {};

// Threads may race for these, which costs only exactness in a limit.
struct WordingCount {
  uint32_t wording;
  uint32_t case_index;
  uint32_t signs;
};
WordingCount g_wordings[251];
uint32_t g_doubtful_signs;

OpenCall Innermost(const Recorder& recorder) {
  const Frame* top = recorder.thread->top;
  return {top, top->call.number, top->call.depth};
}

bool HasRunCodeUnderTest(const abi::Thread& thread) {
  for (const abi::Tally* tally = thread.used_tallies; tally != nullptr; tally = tally->next_used) {
    if (tally->is_test_code == 0) return true;
  }
  return false;
}

// A mock or a predicate also returns early with a constant.
bool ReturnsVerdict(const Recorder& recorder) {
  const Frame& top = *recorder.thread->top;
  return (top.call.marks & kIsCaseRoot) != 0 ||
         (recorder.current_case->index == 0 && top.call.depth <= 2);
}

bool IsCalledByCodeUnderTest(const Recorder& recorder) {
  for (const Frame* frame = recorder.thread->top;
       frame->call.depth > 1 && (frame->call.marks & kIsCaseRoot) == 0; frame = frame->parent) {
    if (!frame->parent->site->role.is_test_code) return true;
  }
  return false;
}

// As in `if (!check(x)) return 1;`, or in a helper that a complaint calls.
bool RepeatsLastSign(const Recorder& recorder, SignRank rank, uint32_t flags) {
  if (rank > t_signs.rank) return false;
  if (OpenComplaint(recorder) != 0) return t_signs.rank == SignRank::kSure;
  const Frame& top = *recorder.thread->top;
  return (flags & abi::kJudgesCall) != 0 && top.child != nullptr &&
         top.child->call.number > top.call.number && top.child->call.number <= t_signs.calls;
}

bool HasRoomForDoubtfulSign(uint32_t wording, uint32_t case_index) {
  WordingCount& count = g_wordings[wording % std::size(g_wordings)];
  if (count.wording != wording || count.case_index != case_index) count = {wording, case_index, 0};
  if (count.signs >= abi::kDoubtfulSignsOfOneWording) return false;
  ++count.signs;
  return Atomic(g_doubtful_signs)++ < abi::kDoubtfulSigns;
}

// A check that is made in a helper is at the line that calls it.
const Frame& FrameOfCheck(const Recorder& recorder, uint32_t flags) {
  const Frame* frame = recorder.thread->top;
  if ((flags & abi::kIsInHelper) != 0 && frame->call.depth > 1) frame = frame->parent;
  while (frame->call.depth > 1 && frame->site->role.is_check_helper &&
         (frame->call.marks & kIsCaseRoot) == 0) {
    frame = frame->parent;
  }
  return *frame;
}

void RecordSign(Recorder& recorder, SignRank rank, uint32_t flags, uint32_t wording,
                const char* text) {
  abi::Case& running = *recorder.current_case;
  const bool is_sure = rank == SignRank::kSure;
  const bool follows_calls = running.index != 0 || HasRunCodeUnderTest(*recorder.thread);
  const bool is_verdict =
      !follows_calls && t_signs.returned_case != 0 && t_signs.runner.IsStillOpen(*recorder.thread);
  if (is_verdict ? OpenComplaint(recorder) != 0 : RepeatsLastSign(recorder, rank, flags)) return;
  const Frame& frame = FrameOfCheck(recorder, flags);
  if (g_experiment != nullptr) NoteSign(rank, is_verdict, frame);
  const uint32_t case_index = is_verdict ? t_signs.returned_case : running.index;
  if (!is_sure && !HasRoomForDoubtfulSign(wording, case_index)) return;

  SignEvidence evidence = SignEvidence::kNone;
  if (is_sure && !is_verdict) {
    const bool is_first = Atomic(running.sure_signs)++ == 0;
    if (ClaimEvidence(is_first)) {
      evidence = SignEvidence::kWhole;
    } else if (!is_first) {
      return;
    }
  } else if (!is_verdict && g_doubtful_signs <= kDoubtfulSignsWithEvidence) {
    evidence = SignEvidence::kNearest;
  }
  auto* sign = NewLasting<abi::Sign>();
  if (sign == nullptr) return;
  const uint64_t sequence =
      StoreSign(recorder, frame.site->module()->table() + frame.site->function().file,
                frame.line & abi::kLineBits, text, evidence);
  *sign = {sequence, recorder.thread->id, case_index,    wording,
           rank,     is_verdict,          follows_calls, nullptr};
  Publish(g_header->signs, sign, &abi::Sign::older);
  t_signs = {t_signs.runner,
             t_signs.returned_case,
             t_signs.has_runner_judged || (is_verdict && is_sure),
             Innermost(recorder),
             sequence,
             recorder.thread->calls,
             wording,
             rank,
             true,
             false};
}

}  // namespace

void ResetSigns() {
  t_signs = {};
  Zero(g_wordings, sizeof g_wordings);
  g_doubtful_signs = 0;
}

// A runner judges a case by its result, or in a function that runs just that one. What else follows
// a case may be about any of those before it. But a loop whose word on its first case was taken
// must be heard on the others too, or their failures would seem to be excused.
void NoteReturnToRunner(const Recorder& recorder, uint32_t case_index) {
  const Frame& ended = *recorder.thread->top->child;
  const OpenCall runner = Innermost(recorder);
  const bool is_own_runner = runner.depth > 1 && runner.number != t_signs.runner.number &&
                             ended.site->role.source != abi::CaseSource::kCallByName;
  const bool has_result =
      ended.site->function().result.type != 0 || ended.call.ending != abi::Ending::kReturn;
  t_signs.has_runner_judged &= runner.number == t_signs.runner.number;
  t_signs.runner = runner;
  t_signs.returned_case = has_result || is_own_runner || t_signs.has_runner_judged ? case_index : 0;
}

bool MayBeUnseenComplaint(const Recorder& recorder, Bytes text) {
  const Frame& top = *recorder.thread->top;
  if (HasFramework() || recorder.current_case->index == 0 || top.call.depth == 0 ||
      !top.site->role.is_test_code || OpenComplaint(recorder) != 0) {
    return false;
  }
  const auto* const start = static_cast<const char*>(text.data);
  for (size_t at = 0; at < text.size; ++at) {
    for (const char* word : {"FAIL", "Failure", "ERROR", "not ok"}) {
      if (Length(word) <= text.size - at && After(start + at, word) != nullptr) return true;
    }
  }
  return false;
}

// Each case has a wording of its own, so that two of them leave the matter open.
void RecordUnseenComplaint(Recorder& recorder) {
  const uint64_t before = t_signs.sequence;
  RecordSign(recorder, SignRank::kPossible, 0, recorder.current_case->index, "");
  if (t_signs.sequence != before) t_signs.ends_at_call = true;
}

uint64_t OpenComplaint(const Recorder& recorder) {
  const bool is_open = t_signs.is_in_branch && t_signs.place.IsStillOpen(*recorder.thread) &&
                       (!t_signs.ends_at_call || t_signs.calls == recorder.thread->calls);
  return is_open ? t_signs.sequence : 0;
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_sign(uint32_t rank, uint32_t flags, uint32_t wording, const char* text) {
  if (HasFramework() || t_local.recorder == nullptr) return;
  const Probe probe;
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr || recorder->thread->top->call.depth == 0 ||
      ((flags & abi::kOnlyReturns) != 0 && !ReturnsVerdict(*recorder)) ||
      ((flags & abi::kIsSilent) != 0 && IsCalledByCodeUnderTest(*recorder))) {
    return;
  }
  RecordSign(*recorder, static_cast<SignRank>(rank), flags, wording, text);
}

void __sensorium_sign_end(uint32_t wording) {
  if (!t_signs.is_in_branch || wording != t_signs.wording) return;
  const Probe probe;  // It takes what an unsynced `cout` has been given.
  t_signs.is_in_branch = false;
}
