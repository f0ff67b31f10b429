#include "rt/excerpts.h"

#include <algorithm>
#include <utility>

#include "rt/journal.h"
#include "rt/pool.h"
#include "rt/recent_raises.h"
#include "rt/rows.h"
#include "rt/system.h"
#include "rt/try_lock.h"

namespace sensorium::rt {
namespace {

using abi::Excerpt;
using abi::FinishedCall;

// The excerpts of ended threads that no failure has claimed, oldest first.
struct EndedExcerpts {
  Excerpt* oldest;
  Excerpt* newest;
  uint64_t bytes;
  bool locked;
};
EndedExcerpts g_ended;
uint32_t g_failures_announced;
uint64_t g_final_calls;  // In final excerpts.

// Writes kEvidence records. The calls that say most come first, since the room may run out.
class CallCopier {
 public:
  CallCopier(Recorder& recorder, abi::Stream& stream, abi::Claim claim, uint64_t failure,
             uint64_t since)
      : recorder_(recorder), stream_(stream), claim_(claim), failure_(failure), since_(since) {}

  void CopyLastOfEachFunction() {
    KeepLastCalls(recorder_);
    for (const abi::Tally* tally = recorder_.thread->used_tallies; tally != nullptr;
         tally = tally->next_used) {
      Add(tally->last);
    }
    Flush();
  }

  // Those of the ring and of the journal, the newest first.
  void CopyLastCalls() {
    const abi::RingPage* pages[kRingPages];
    const abi::RingPage* page = recorder_.ring_page;
    size_t count = 0;
    do {
      pages[count++] = page;
    } while ((page = page->next) != recorder_.ring_page);
    const size_t size = count * kCallsPerRingPage;
    const size_t next = recorder_.ring_next - page->calls;
    for (size_t age = 1; age <= size; ++age) {
      const size_t index = (next + size - age) % size;
      const FinishedCall& finished =
          pages[index / kCallsPerRingPage]->calls[index % kCallsPerRingPage];
      if (finished.calls_at_end <= before_last_) continue;
      AddEntriesAfter(finished.calls_at_end);
      Add(finished);
    }
    AddEntriesAfter(abi::CallsBeforeJournal(*recorder_.thread));
    Flush();
  }

 private:
  void AddEntriesAfter(uint64_t calls) {
    const abi::Thread& thread = *recorder_.thread;
    for (; thread.journal != nullptr && next_entry_ > calls; --next_entry_) {
      const auto finished = thread.journal->Finished(next_entry_, thread.calls);
      if (finished && finished->calls_at_end > before_last_) Add(*finished);
    }
  }

  void Add(const FinishedCall& finished) {
    if (finished.calls_at_end == 0 || finished.calls_at_end < since_) return;
    Copy(recorder_.scratch + size_, &finished, sizeof finished);
    size_ += sizeof finished;
    if (size_ >= abi::kPageSize) Flush();
  }

  void Flush() {
    if (size_ == 0) return;
    Append(stream_, claim_, abi::RecordKind::kEvidence,
           {BytesOf(failure_), {recorder_.scratch, std::exchange(size_, 0)}});
  }

  Recorder& recorder_;
  abi::Stream& stream_;
  const abi::Claim claim_;
  const uint64_t failure_;
  const uint64_t since_;
  const uint64_t before_last_ = abi::CallsBeforeLast(*recorder_.thread);
  uint64_t next_entry_ = recorder_.thread->calls;
  size_t size_ = 0;
};

void CopyCallsTo(Recorder& recorder, Excerpt& excerpt) {
  const uint64_t spent = Atomic(g_final_calls).load();
  CallCopier copier(recorder, excerpt.calls, abi::Claim::kRecent, 0,
                    std::exchange(recorder.excerpted_calls, recorder.thread->calls));
  if (spent < abi::kOtherThreadsCalls) copier.CopyLastOfEachFunction();
  if (spent < abi::kOtherThreadsCalls / 2) copier.CopyLastCalls();
}

void MakeFinal(Excerpt& excerpt) {
  Atomic(g_final_calls) += excerpt.calls.committed / sizeof(FinishedCall);
  Atomic(excerpt.is_final) = 1;
}

// The frames that are open must be in the kept stream by now, which will have their ends.
void CloseExcerpt(Recorder& recorder) {
  if (recorder.excerpt == nullptr) return;
  MakeFinal(*std::exchange(recorder.excerpt, nullptr));
  recorder.final_sequence = recorder.sequence;
  RestartRecentRaises(recorder);
}

uint64_t BytesHeldBy(const Excerpt& excerpt) {
  return excerpt.calls.committed + excerpt.raises[0].committed + excerpt.raises[1].committed +
         abi::kPageSize;
}

void Drop(Excerpt& ended) {
  g_ended.bytes -= BytesHeldBy(ended);
  Clear(ended.calls);
  for (abi::Stream& raises : ended.raises) Clear(raises);
}

}  // namespace

void ResetExcerpts() {
  g_ended = {};
  g_final_calls = 0;
}

Excerpt* OpenExcerpt(Recorder& recorder) {
  if (recorder.excerpt == nullptr) {
    recorder.excerpt = NewLasting<Excerpt>();
    if (recorder.excerpt != nullptr)
      Publish(recorder.thread->excerpt, recorder.excerpt, &Excerpt::older);
  }
  return recorder.excerpt;
}

void CopyOwnRecentCalls(Recorder& recorder, uint64_t failure, uint64_t since_call) {
  CallCopier copier(recorder, recorder.thread->kept, abi::Claim::kEvidence, failure, since_call);
  copier.CopyLastOfEachFunction();
  copier.CopyLastCalls();
}

void AnnounceFailure(Recorder& recorder) {
  CloseExcerpt(recorder);
  recorder.failures_noticed = ++Atomic(g_failures_announced);
  ++Atomic(g_epoch_page.epoch);
  const TryLock lock(g_ended.locked);
  if (!lock.held()) return;
  for (Excerpt* ended = g_ended.oldest; ended != nullptr; ended = ended->next_ended) {
    MakeFinal(*ended);
  }
  g_ended.oldest = g_ended.newest = nullptr;
  g_ended.bytes = 0;
}

uint32_t FailuresAnnounced() { return Atomic(g_failures_announced).load(); }

void NoticeFailures(Recorder& recorder) {
  const uint32_t announced = FailuresAnnounced();
  if (std::exchange(recorder.failures_noticed, announced) == announced) return;
  Excerpt* excerpt = OpenExcerpt(recorder);
  if (excerpt == nullptr) return;
  excerpt->moment = NoteRow(recorder, abi::RowKind::kMoment, Ticks());
  CopyCallsTo(recorder, *excerpt);
  StoreOpenFrames(recorder, *recorder.thread->top, StreamKind::kEvidence);
  CloseExcerpt(recorder);
}

void LeaveExcerptOfEndedThread(Recorder& recorder) {
  constexpr uint64_t kMostBytes = 8 << 20;
  Excerpt* excerpt = OpenExcerpt(recorder);
  if (excerpt == nullptr) return;
  excerpt->case_index = recorder.current_case->index;
  CopyCallsTo(recorder, *excerpt);
  const TryLock lock(g_ended.locked);
  if (!lock.held()) return;
  (g_ended.oldest == nullptr ? g_ended.oldest : g_ended.newest->next_ended) = excerpt;
  g_ended.newest = excerpt;
  g_ended.bytes += BytesHeldBy(*excerpt);
  while (g_ended.oldest != excerpt && g_ended.bytes > std::min(kMostBytes, MaxBytes() / 16)) {
    Drop(*std::exchange(g_ended.oldest, g_ended.oldest->next_ended));
  }
}

void DropExcerptsOfEndedThreads(const abi::Case& passed) {
  const TryLock lock(g_ended.locked);
  for (Excerpt** link = &g_ended.oldest; lock.held() && *link != nullptr;) {
    if ((*link)->case_index == passed.index) {
      Drop(*std::exchange(*link, (*link)->next_ended));
    } else {
      g_ended.newest = *link;
      link = &(*link)->next_ended;
    }
  }
}

}  // namespace sensorium::rt
