#include "query/commands/doctor/highlights.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

constexpr int kRootsRead = 64;
constexpr int64_t kFewestOutlyingCalls = 50;
constexpr int64_t kFewestBusyCalls = 10'000;

// That only this case called its own body, and the lambdas in it, goes without saying.
std::set<std::string> OwnFunctions(Recording& recording, const trace::Task& task) {
  trace::Reader& reader = recording.reader();
  std::set<std::string> names;
  for (const trace::Segment& segment : recording.outline().segments()) {
    if (recording.outline().OwnerOf(segment) != &task) continue;
    FrameScan root = FrameScan::RootsOf(reader, segment);
    for (int read = 0; read < kRootsRead && root.Next(); ++read)
      names.insert(reader.CodeOf(root.code_id()).qualname);
  }
  return names;
}

void SortByRatio(std::vector<CallCount>& counts) {
  std::ranges::sort(counts, {}, [](const CallCount& count) {
    return std::tuple(-count.calls / std::max<int64_t>(count.most_elsewhere, 1),
                      std::string_view(count.qualname));
  });
}

}  // namespace

Highlights FindHighlights(Recording& recording, const trace::Task* task) {
  Highlights highlights;
  highlights.compared_cases_passed =
      std::ranges::any_of(recording.outline().tasks(),
                          [](const auto& other) { return other.second.verdict == "passed"; });
  std::set<int64_t> compared;
  for (const auto& [id, other] : recording.outline().tasks()) {
    if (task != nullptr && id != task->id &&
        other.verdict == (highlights.compared_cases_passed ? "passed" : "unknown")) {
      compared.insert(id);
    }
  }
  highlights.cases_compared = std::ssize(compared);

  std::map<int64_t, int64_t> here;
  std::unordered_map<int64_t, int64_t> most_elsewhere;
  for (const trace::CountRow& row : recording.reader().Counts()) {
    if (task == nullptr || row.task_id == task->id) {
      here[row.code_id] += row.calls;
    } else if (compared.contains(row.task_id.value_or(0))) {
      int64_t& most = most_elsewhere[row.code_id];
      most = std::max(most, row.calls);
    }
  }

  const std::set<std::string> own =
      task != nullptr ? OwnFunctions(recording, *task) : std::set<std::string>();
  for (const auto& [code_id, calls] : here) {
    const CallCount count = {recording.reader().CodeOf(code_id).qualname, calls,
                             most_elsewhere[code_id]};
    if (compared.empty()) {
      if (calls >= kFewestBusyCalls) highlights.busiest.push_back(count);
    } else if (count.most_elsewhere == 0) {
      if (!own.contains(count.qualname.substr(0, count.qualname.find("::<lambda"))))
        highlights.only_here.push_back(count);
    } else if (calls >= kFewestOutlyingCalls &&
               calls / Highlights::kOutlyingFactor >= count.most_elsewhere) {
      highlights.outlying.push_back(count);
    }
  }
  for (auto* list : {&highlights.only_here, &highlights.outlying, &highlights.busiest})
    SortByRatio(*list);
  return highlights;
}

}  // namespace sensorium::query
