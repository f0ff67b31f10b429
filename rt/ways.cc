// The program compares a stamp of each way with the generation, and calls the runtime only if they
// differ. So a case pays for each way once, and nothing has to be cleared between cases, which
// could not be done safely in a library that has been unloaded.
#include "rt/ways.h"

#include "rt/experiment.h"
#include "rt/experiment_changes.h"
#include "rt/own_stack.h"
#include "rt/pool.h"
#include "rt/sites.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

uint32_t g_last_point_id;
uint32_t g_last_inherited_id;

// Two threads may give it an id each. Both are described.
bool DescribePoint(Recorder& recorder, abi::Point& point) {
  if (Atomic(point.id).load() > g_last_inherited_id) return true;
  const abi::Tally* tally = TallyOf(recorder, point.table().site());
  if (tally == nullptr) return false;
  const abi::PointRecord record = {
      ++Atomic(g_last_point_id), tally->function, point.line, point.column, point.kind, 0};
  if (!Append(recorder.thread->kept, abi::Claim::kCounts, abi::RecordKind::kPoint,
              {BytesOf(record)})) {
    return false;
  }
  Atomic(point.id) = record.id;
  return true;
}

// False if that kind of probe cannot be had.
template <typename AnyProbe>
bool NoteWayUnder(abi::Point& point, uint64_t word) {
  const AnyProbe probe;
  if (probe.recorder() != nullptr && DescribePoint(*probe.recorder(), point))
    NoteWay(*probe.recorder(), 2 * point.id + (word ^ (point.is_negated ? 1 : 0)));
  return probe.recorder() != nullptr;
}

}  // namespace

void BeginGeneration() { ++Atomic(__sensorium_generation); }

void ForgetDescribedPoints() { g_last_inherited_id = g_last_point_id; }

void NoteWay(Recorder& recorder, uint32_t word) {
  if (!AppendWord(recorder.thread->ways, abi::Claim::kCounts, word)) CountLoss(abi::kWaysNotStored);
}

SENSORIUM_ON_OWN_STACK(uint64_t, ReachPoint, abi::Point* point, uint64_t word) {
  if (g_experiment != nullptr) return ReachInExperiment(*point, word);
  const uint32_t generation = Atomic(__sensorium_generation).load();
  if (Epoch() != 0 && t_local.gate == kBusyGate) return word;  // It is asked again next time.
  if (!NoteWayUnder<CountingProbe>(*point, word)) NoteWayUnder<Probe>(*point, word);
  point->seen[word] = generation;
  return word;
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

uint32_t __sensorium_generation = 0;

uint64_t __sensorium_point(abi::Point* point, uint64_t word) { return ReachPoint(point, word); }
