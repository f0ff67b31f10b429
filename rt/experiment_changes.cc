#include "rt/experiment_changes.h"

#include <iterator>

#include "rt/experiment.h"
#include "rt/journal.h"
#include "rt/pool.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

using abi::Change;
using abi::PointKind;

int32_t ThreadId() {
  return static_cast<int32_t>(t_local.thread != nullptr ? t_local.thread->system_id
                                                        : Syscall(SYS_gettid));
}

void HearNoMore(abi::Point& point) { point.seen[0] = point.seen[1] = __sensorium_generation; }

// Only the function that the harness called, so that a fixture is still made and taken down.
bool IsRootOfSkippedCase() {
  const abi::Thread* thread = t_local.thread;
  const abi::Frame* frame = SkipsRunningCase() ? InnermostFrame() : nullptr;
  return frame != nullptr && t_local.recorder->current_case->thread == thread->id &&
         frame->call.depth == thread->segment->depth_at_start + 1;
}

abi::Visit* VisitOf(abi::Point& point) {
  if (point.id != 0) return &g_experiment->visits[point.id - 1];
  if (g_experiment->report.visit_count >= std::size(g_experiment->visits) / 2) return nullptr;
  abi::PointTable& table = point.table();
  if (table.text == 0) table.text = ReportNames(*table.site());
  const uint32_t index = Atomic(g_experiment->report.visit_count)++;
  abi::Visit& visit = g_experiment->visits[index];
  visit.place = {table.text, point.line};
  visit.name = *point.name() == '\0' ? 0 : ReportText(point.name());
  visit.thread = ThreadId();
  visit.column = point.column;
  visit.kind = point.kind;
  visit.scalar = point.scalar;
  visit.is_test_code = table.site()->role.is_test;
  point.id = index + 1;
  return &visit;
}

// Returns whether there is more to learn of it.
bool Survey(abi::Point& point, uint64_t word) {
  abi::ExperimentReport& report = g_experiment->report;
  abi::Visit* visit = VisitOf(point);
  if (visit == nullptr || report.outcome != abi::Outcome::kUnknown) return false;
  const uint64_t way = point.kind == PointKind::kCondition ? word ^ (point.is_negated ? 1 : 0) : 0;
  visit->last_time = ++report.time;
  if (visit->first_time[way] == 0) visit->first_time[way] = visit->last_time;
  if (visit->thread == ThreadId() && visit->counts[way]++ == 0)
    visit->first_nth[way] = visit->counts[0] + visit->counts[1];
  return visit->counts[0] + visit->counts[1] < abi::kMostEvaluations;
}

bool IsPlaceOfChange(abi::Point& point) {
  const abi::ExperimentPlan& plan = g_experiment->plan;
  if (point.line != plan.line || point.column != plan.column || point.kind != plan.kind)
    return false;
  abi::Site& site = *point.table().site();
  return Equal(site.module()->table() + site.function().file, plan.file);
}

// A single evaluation is counted on the thread that came first. All of them are those of any.
bool IsEvaluationToChange() {
  const abi::ExperimentPlan& plan = g_experiment->plan;
  abi::ExperimentReport& report = g_experiment->report;
  if (plan.first == plan.last && plan.change < Change::kZeroFresh) {
    int32_t first = 0;
    if (!Atomic(report.thread).compare_exchange_strong(first, ThreadId()) && first != ThreadId())
      return false;
  }
  const uint64_t nth = ++Atomic(report.evaluations);
  if (nth < plan.first || nth > plan.last) return false;
  ++Atomic(report.changes);
  return true;
}

uint64_t Changed(uint64_t word) {
  const abi::ExperimentPlan& plan = g_experiment->plan;
  if (plan.change == Change::kFlip) return word ^ 1;
  return plan.change == Change::kAdd ? word + plan.word : plan.word;
}

bool IsLastChange() { return g_experiment->report.evaluations == g_experiment->plan.last; }

bool ZeroesVariable(abi::Point& point) {
  if (!IsEvaluationToChange()) return false;
  if (IsLastChange()) {
    g_experiment->report.changed_at = {ReportNames(*point.table().site()), point.line};
    g_experiment->report.variable = ReportText(point.name());
  }
  return true;
}

}  // namespace

uint64_t ReachInExperiment(abi::Point& point, uint64_t word) {
  if (point.kind == PointKind::kTestEntry) return IsRootOfSkippedCase() ? 1 : 0;
  if (point.seen[0] == __sensorium_generation) return word;
  const abi::ExperimentPlan& plan = g_experiment->plan;
  if (!IsWatching()) {
    // Another process begins the case without raising this one's generation.
    if (g_experiment->report.stage != abi::Stage::kWaiting || plan.case_name[0] == '\0' ||
        g_header->cases->index != 0) {
      HearNoMore(point);
    }
    return word;
  }
  const bool is_check = point.kind == PointKind::kCheck ||
                        (point.kind == PointKind::kCondition && point.table().site()->role.is_test);
  if (is_check) NoteCheck(point);
  if (plan.change == Change::kZeroFresh && point.kind == PointKind::kVariable)
    return ZeroesVariable(point) ? 1 : 0;
  if (IsPlaceOfChange(point)) {
    if (!IsEvaluationToChange()) return word;
    const uint64_t negation = point.is_negated ? 1 : 0;
    return (g_experiment->report.word = Changed(word ^ negation)) ^ negation;
  }
  if (!(plan.surveys && Survey(point, word)) && !is_check) HearNoMore(point);
  return word;
}

bool ChangesHeap(Change change) {
  if (g_experiment->plan.change != change || !IsWatching()) return false;
  const abi::Frame* frame = InnermostFrame();
  if (frame == nullptr || frame->call.depth == 0 || !IsEvaluationToChange()) return false;
  if (IsLastChange()) {
    g_experiment->report.changed_at = {ReportNames(*frame->site), frame->line & abi::kLineBits};
  }
  return true;
}

}  // namespace sensorium::rt
