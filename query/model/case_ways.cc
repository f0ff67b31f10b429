#include "query/model/case_ways.h"

namespace sensorium::query {

CaseWays::CaseWays(Recording& recording) {
  trace::Reader& reader = recording.reader();
  for (const trace::PointRow& row : reader.All<trace::PointRow>()) {
    if (row.id != std::ssize(points_) + 1) break;
    points_.push_back({row.code_id,
                       ParseEnum<abi::PointKind>(row.kind).value_or(abi::PointKind::kArm), row.line,
                       row.col});
  }
  for (const trace::WaysRow& row : reader.All<trace::WaysRow>()) {
    taken_[row.task_id] = trace::ReadWaySet(row.taken);
    if (row.before_failure) before_failure_[row.task_id] = trace::ReadWayList(*row.before_failure);
  }
}

const BranchPoint* CaseWays::PointOf(uint32_t way) const {
  return way / 2 >= 1 && way / 2 <= points_.size() ? &points_[(way / 2) - 1] : nullptr;
}

trace::Ways CaseWays::BeforeFailure(trace::OptionalInt task_id) const {
  for (const auto* ways : {&before_failure_, &taken_}) {
    if (const auto found = ways->find(task_id); found != ways->end()) return found->second;
  }
  return {};
}

std::map<int64_t, FunctionFacts> ReadFunctionFacts(Recording& recording) {
  std::map<int64_t, FunctionFacts> facts;
  for (const trace::FunctionRow& row : recording.reader().All<trace::FunctionRow>())
    facts[row.code_id] = {row.is_test, row.text_hash};
  return facts;
}

}  // namespace sensorium::query
