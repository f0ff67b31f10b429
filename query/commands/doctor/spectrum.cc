#include "query/commands/doctor/spectrum.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "query/base/list.h"
#include "query/model/program_output.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

// The instances of a template, and the copies of a function in other programs, are one place.
using WayKey = std::tuple<std::string, int64_t, int64_t, abi::PointKind, bool>;

WayKey KeyOf(Recording& recording, const BranchPoint& point, uint32_t way) {
  return {recording.reader().CodeOf(point.code_id).file, point.line, point.column, point.kind,
          CaseWays::WasTrue(way)};
}

// A file that defines a case is all test code, unless the code under test is there too.
std::set<int64_t> FindTestCode(Recording& recording, const CaseWays& ways, const trace::Ways& taken,
                               trace::OptionalInt task_id) {
  trace::Reader& reader = recording.reader();
  std::set<int64_t> test_code;
  for (const auto& [code_id, facts] : ReadFunctionFacts(recording)) {
    if (facts.is_test) test_code.insert(code_id);
  }
  std::set<std::string> files;
  std::set<std::string> cases;
  for (const trace::Segment& segment : recording.outline().segments()) {
    if (!task_id || segment.task_id != task_id || recording.outline().OwnerOf(segment) == nullptr)
      continue;
    for (FrameScan root = FrameScan::RootsOf(reader, segment); root.Next();) {
      const std::optional<trace::CaseRow> known = reader.Find<trace::CaseRow>(*task_id);
      const std::string& file = reader.CodeOf(root.code_id()).file;
      if (known && known->file && *known->file != file) continue;
      test_code.insert(root.code_id());
      files.insert(file);
      cases.insert(reader.CodeOf(root.code_id()).qualname);
    }
  }
  const bool ran_other_files = std::ranges::any_of(taken, [&](uint32_t way) {
    const BranchPoint* point = ways.PointOf(way);
    return point != nullptr && !test_code.contains(point->code_id) &&
           !files.contains(reader.CodeOf(point->code_id).file);
  });
  const bool ran_only_test_code = std::ranges::all_of(taken, [&](uint32_t way) {
    const BranchPoint* point = ways.PointOf(way);
    return point == nullptr || test_code.contains(point->code_id);
  });
  for (const auto& [code_id, code] : reader.AllCode()) {
    if (!files.contains(code.file)) continue;
    if (ran_other_files) test_code.insert(code_id);
    const std::string outermost = code.qualname.substr(0, code.qualname.find("::<lambda"));
    if (ran_only_test_code && !cases.contains(outermost)) test_code.erase(code_id);
  }
  return test_code;
}

// Their order is known only up to the first failure. For a later one they go by the last stored
// call of their functions before it.
trace::Ways WaysBefore(Recording& recording, const CaseWays& ways, trace::OptionalInt task_id,
                       int64_t event_id) {
  const auto taken = ways.taken().find(task_id);
  if (taken == ways.taken().end()) return {};
  const int64_t last = recording.reader().FirstFrameFrom(event_id + 1) - 1;
  const trace::Task* task = recording.outline().FindTask(task_id);
  const int64_t first_event = task != nullptr ? EventsOf(recording.outline(), *task).first : 0;
  std::multimap<int64_t, uint32_t> by_call;
  for (const uint32_t way : taken->second) {
    const BranchPoint* point = ways.PointOf(way);
    if (point == nullptr) continue;
    FrameScan call(recording.reader(),
                   {.code_id = point->code_id, .last_id = last, .newest_first = true, .most = 1});
    if (call.Next() && call.call_event_id() >= first_event) by_call.emplace(call.id(), way);
  }
  return Mapped(by_call, [](const auto& entry) { return entry.second; });
}

class SpectrumReader {
 public:
  SpectrumReader(Recording& recording, trace::OptionalInt task_id,
                 trace::OptionalInt later_failure) {
    const CaseWays ways(recording);
    const trace::Ways taken = later_failure ? WaysBefore(recording, ways, task_id, *later_failure)
                                            : ways.BeforeFailure(task_id);
    spectrum_.test_code = FindTestCode(recording, ways, taken, task_id);
    for (const uint32_t way : taken) {
      const BranchPoint* point = ways.PointOf(way);
      if (point != nullptr && !spectrum_.test_code.contains(point->code_id) &&
          indexes_.try_emplace(KeyOf(recording, *point, way), spectrum_.ways.size()).second) {
        spectrum_.ways.push_back({*point, CaseWays::WasTrue(way)});
      }
    }
    CountCases(recording, ways, /*is_case=*/!task_id, 1);
  }

  void CountOtherRuns(const trace::InvocationMember& member, int64_t runs) {
    if (spectrum_.ways.empty()) return;
    if (const auto other = Recording::Open(member.run); other.ok())
      CountCases(**other, CaseWays(**other), /*is_case=*/false, runs);
  }

  Spectrum Take() && { return std::move(spectrum_); }

 private:
  // `is_case` says that what lies outside the run's cases is the one that failed.
  void CountCases(Recording& recording, const CaseWays& ways, bool is_case, int64_t runs) {
    const bool has_cases = !recording.outline().tasks().empty();
    const trace::RunMeta& meta = recording.meta();
    std::vector<int64_t>
        index_of;  // By way, once it has been looked up; -1 if it is of no concern.
    for (const auto& [task_id, taken] : ways.taken()) {
      const trace::Task* task = recording.outline().FindTask(task_id);
      if (task == nullptr && !is_case && (has_cases || meta.parent_run)) continue;
      const bool has_failed =
          task != nullptr ? task->WentWrong() : is_case || meta.IsMarkedFailed();
      const bool has_passed =
          task != nullptr
              ? task->verdict == "passed" || (task->verdict == "unknown" && meta.IsMarkedPassed())
              : meta.IsMarkedPassed();
      if (!has_failed && !has_passed) continue;
      std::set<int64_t> shared;
      for (const uint32_t way : taken) {
        for (uint32_t next = index_of.size(); next <= way; ++next)
          index_of.push_back(IndexOf(recording, ways, next));
        if (index_of[way] >= 0) shared.insert(index_of[way]);
      }
      (has_failed ? spectrum_.failing : spectrum_.passing) += runs;
      for (const int64_t index : shared)
        (has_failed ? spectrum_.ways[index].failing : spectrum_.ways[index].passing) += runs;
    }
  }

  int64_t IndexOf(Recording& recording, const CaseWays& ways, uint32_t way) const {
    const BranchPoint* point = ways.PointOf(way);
    const auto found =
        point == nullptr ? indexes_.end() : indexes_.find(KeyOf(recording, *point, way));
    return found == indexes_.end() ? -1 : found->second;
  }

  Spectrum spectrum_;
  std::map<WayKey, int64_t> indexes_;
};

}  // namespace

Spectrum ReadSpectrum(Recording& recording, trace::OptionalInt task_id,
                      const std::vector<trace::InvocationMember>& family,
                      trace::OptionalInt later_failure) {
  SpectrumReader reader(recording, task_id, later_failure);
  // Opening a trace is what takes the time, so one stands for all that would count alike.
  std::map<std::tuple<std::string, bool, bool, bool>, std::vector<const trace::InvocationMember*>>
      alike;
  for (const trace::InvocationMember& member : family) {
    const trace::RunListing& meta = member.meta;
    if (member.run.run.id == recording.header().id) continue;
    alike[{meta.ways_digest.value_or(member.run.run.id), meta.parent_run.has_value(),
           meta.IsMarkedFailed(), meta.IsMarkedPassed()}]
        .push_back(&member);
  }
  for (const auto& [key, members] : alike)
    reader.CountOtherRuns(*members.front(), std::ssize(members));
  return std::move(reader).Take();
}

}  // namespace sensorium::query
