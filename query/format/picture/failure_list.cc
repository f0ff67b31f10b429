#include "query/format/picture/failure_list.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/strings/str_split.h"
#include "query/format/failure_words.h"
#include "query/model/failed_tests.h"
#include "query/model/unwound_tests.h"

namespace sensorium::picture {

std::vector<ListedFailure> ListFailures(query::Recording& recording) {
  const query::Process& process = recording.meta();
  std::vector<query::FailedTest> tests = query::FindFailedTests(recording);
  if (tests.empty() && !recording.language().HasVerdicts()) {
    if (auto failed = query::FailureOfProcess(recording)) tests.push_back(*std::move(failed));
  }

  std::vector<ListedFailure> listed;
  std::set<int64_t> ids;
  const auto add = [&](const trace::Failure& failure) -> ListedFailure& {
    ids.insert(failure.id);
    listed.push_back({failure, query::FailureHeadline(failure, process)});
    return listed.back();
  };
  for (const query::FailedTest& test : tests) {
    const std::string name = query::TestName(test, process);
    add(test.failure).test = name;
    listed.back().is_chief = true;
    for (const trace::Failure& other : test.others) add(other).test = name;
  }
  for (trace::Failure failure : recording.outline().failures()) {
    if (ids.contains(failure.id) || failure.kind == trace::Failure::Kind::kExit) continue;
    if (failure.file) failure.file = query::ShortPath(recording, *failure.file);
    add(failure);
  }
  std::ranges::sort(listed, {}, [](const ListedFailure& each) {
    return std::tie(each.failure.after_event_id, each.failure.id, each.failure.task_id);
  });
  return listed;
}

std::vector<std::string> AssertionLines(const trace::Failure& failure) {
  if (!query::IsFailedCheck(failure)) return {};
  return absl::StrSplit(failure.text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
}

}  // namespace sensorium::picture
