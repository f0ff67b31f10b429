// The finished cases that compete for the allowance are kept in a list with their cost, and the
// costliest is dropped while the sum is too high. The final cut keeps the cheapest first, so it
// would have dropped those too; and once a cost has been dropped, no later case that costs as much
// can be kept. A thread that is refused a page drops cases in the same order until it has one.
//
// Another thread may still be writing a segment of a dropped case. So only closed segments are
// released, by whichever comes second of the thread that drops the case and the thread that closes
// the segment.
#include "rt/retention.h"

#include "rt/abi/plan.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/system.h"
#include "rt/try_lock.h"

namespace sensorium::rt {
namespace {

using abi::Case;
using abi::Segment;

struct Retained {
  Case* outside;
  Case* cases;  // Those that may be dropped, newest first.
  uint64_t cost;
  uint64_t least_dropped_cost;
  uint32_t failing;
  bool locked;
};
Retained g_retained;

void Drop(Case& victim, abi::Drop cause) {
  NoteDrop(cause);
  Atomic(victim.dropped) = cause;
  for (Segment* segment = Atomic(victim.segments).load(); segment != nullptr;
       segment = segment->next_in_case) {
    ReleaseIfDropped(*segment, victim);
  }
}

// The final cut keeps the cheapest cases first and, among equals, the earliest.
Case* TakeCostliest() {
  Case** costliest = &g_retained.cases;
  if (*costliest == nullptr) return nullptr;
  for (Case** link = costliest; *link != nullptr; link = &(*link)->next_retained) {
    if ((*link)->cost > (*costliest)->cost) costliest = link;
  }
  Case* victim = *costliest;
  *costliest = victim->next_retained;
  g_retained.cost -= victim->cost;
  return victim;
}

void DropForAllowance(Case& victim) {
  if (victim.cost < g_retained.least_dropped_cost) g_retained.least_dropped_cost = victim.cost;
  Drop(victim,
       victim.verdict == abi::Verdict::kFailed ? abi::kOverFailingCases : abi::kOverAllowance);
}

bool MakeRoom() {
  const TryLock lock(g_retained.locked);
  if (!lock.held()) return false;
  Case* victim = TakeCostliest();
  // What lies between cases goes last, and only in favour of a case that is running.
  if (victim == nullptr && g_retained.outside != nullptr && g_retained.outside->dropped == 0 &&
      g_header->cases->index != 0 && g_header->cases->verdict == abi::Verdict::kRunning) {
    victim = g_retained.outside;
  }
  if (victim != nullptr) Drop(*victim, ShortageCause());
  return victim != nullptr;
}

}  // namespace

void StartRetention(Case* outside) { g_retained = {outside, nullptr, 0, UINT64_MAX, 0, false}; }

abi::Page* ClaimPage(abi::Claim claim) {
  abi::Page* page = TakePage(claim);
  while (page == nullptr && MakeRoom()) page = TakePage(claim);
  if (page == nullptr) NoteDrop(ShortageCause());
  return page;
}

abi::CaseRoom RoomForCase(const char* name) {
  if (g_control->reruns_failures == 0) return abi::CaseRoom::kAnyWeight;
  const uint64_t name_hash = name == nullptr ? ArgumentsHash() : abi::ClassHash(name, Length(name));
  for (const abi::FailedCase& failed : g_control->failed_cases) {
    if (failed.name_hash == name_hash) return failed.room;
  }
  return Atomic(g_control->stored_weight).load() > abi::kSmallSuiteWeight
             ? abi::CaseRoom::kSmallCase
             : abi::CaseRoom::kSmallSuite;
}

void AddStoredWeight(const Segment& over) {
  if (g_control->reruns_failures != 0) Atomic(g_control->stored_weight) += over.Weight();
}

void RetainCase(Case& finished) {
  const TryLock lock(g_retained.locked);
  if (!lock.held() || finished.selected != 0) return;
  const bool may_have_failed = finished.verdict == abi::Verdict::kFailed ||
                               finished.verdict == abi::Verdict::kLeftEarly ||
                               finished.sure_signs > 0;
  if (may_have_failed && ++g_retained.failing <= abi::kFailingCases) {
    return;
  }
  if (finished.is_cut_short != 0 && !may_have_failed) return Drop(finished, abi::kOverAllowance);
  uint64_t rows = 0;
  uint64_t bytes = 0;
  for (const Segment* segment = Atomic(finished.segments).load(); segment != nullptr;
       segment = segment->next_in_case) {
    rows += segment->CountedRows();
    bytes += segment->stream.committed;
  }
  finished.cost = abi::CaseCost(rows, bytes);
  if (finished.cost == 0) return;
  if (finished.cost >= g_retained.least_dropped_cost) return DropForAllowance(finished);
  finished.next_retained = g_retained.cases;
  g_retained.cases = &finished;
  g_retained.cost += finished.cost;
  while (g_control->retain_all == 0 && g_retained.cost > abi::kPassingAllowance) {
    DropForAllowance(*TakeCostliest());
  }
}

void ReleaseIfDropped(Segment& closed, Case& owner) {
  abi::SegmentState expected = abi::SegmentState::kClosed;
  if (Atomic(owner.dropped).load() != 0 &&
      Atomic(closed.state).compare_exchange_strong(expected, abi::SegmentState::kReleased)) {
    ReleasePages(closed.stream.first);
  }
}

}  // namespace sensorium::rt
