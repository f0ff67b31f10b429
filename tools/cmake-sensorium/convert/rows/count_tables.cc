// A suite's spool has an entry for each case, function and caller, which can be millions. So they
// are added up by the runtime's own ids, and only the sums are looked up and put in order.
#include "tools/cmake-sensorium/convert/rows/count_tables.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

namespace sensorium::convert {
namespace {

using Entries = std::span<const abi::CountEntry>;

struct CaseCounts {
  std::vector<Entries> segments;
  std::vector<std::pair<int64_t, uint64_t>> stored;  // By code.
};

std::map<uint32_t, CaseCounts> CountsByCase(const EventLog& log) {
  std::map<uint32_t, CaseCounts> cases;
  for (size_t thread = 0; thread < log.contents.threads.size(); ++thread) {
    const std::vector<abi::Segment>& segments = log.process.outline.threads[thread].segments;
    for (size_t index = 0; index < segments.size(); ++index)
      cases[segments[index].case_index].segments.emplace_back(
          log.contents.threads[thread].counts[index]);
  }
  for (const auto& [key, stored] : log.stored_calls)
    cases[key.first].stored.emplace_back(key.second, stored);
  return cases;
}

void WriteCallers(EventLog& log, const std::map<uint32_t, CaseCounts>& cases) {
  absl::flat_hash_map<uint64_t, uint64_t> by_ids;
  for (const auto& [index, one] : cases) {
    for (const abi::CountEntry& entry : one.segments | std::views::join)
      by_ids[uint64_t{entry.function} << 32 | entry.caller] += entry.calls;
  }
  std::map<std::pair<int64_t, int64_t>, uint64_t> by_codes;  // 0 for no caller.
  for (const auto& [ids, calls] : by_ids) {
    const FunctionPlan* function = log.contents.plans.function(ids >> 32);
    const FunctionPlan* caller = log.contents.plans.function(ids & UINT32_MAX);
    if (function != nullptr && (caller != nullptr || (ids & UINT32_MAX) == 0))
      by_codes[{function->code->id, caller == nullptr ? 0 : caller->code->id}] += calls;
  }
  for (const auto& [codes, calls] : by_codes) {
    log.writer.AddCaller({codes.first, codes.second == 0 ? trace::OptionalInt() : codes.second,
                          static_cast<int64_t>(calls)});
  }
}

// Sums for a few of all the codes, which can be emptied as quickly as they were filled.
class CodeSums {
 public:
  explicit CodeSums(size_t codes) : counts_(codes + 1) {}

  void Add(int64_t code, CallCount more) {
    CallCount& count = counts_[code];
    if (count.calls + count.stored == 0) used_.push_back(code);
    count = {count.calls + more.calls, count.stored + more.stored};
  }

  // In the order of the codes.
  template <typename Take>
  void Empty(Take take) {
    std::ranges::sort(used_);
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
    for (const int64_t code : used_) take(code, std::exchange(counts_[code], {}));
    used_.clear();
  }

 private:
  std::vector<CallCount> counts_;
  std::vector<int64_t> used_;
};

}  // namespace

std::map<int64_t, CallCount> WriteCounts(EventLog& log) {
  const std::map<uint32_t, CaseCounts> cases = CountsByCase(log);
  WriteCallers(log, cases);
  const size_t codes = log.contents.plans.codes().size();
  CodeSums of_case(codes);
  CodeSums of_all(codes);
  for (const auto& [index, one] : cases) {
    for (const abi::CountEntry& entry : one.segments | std::views::join) {
      if (const FunctionPlan* function = log.contents.plans.function(entry.function))
        of_case.Add(function->code->id, {.calls = entry.calls});
    }
    for (const auto& [code, stored] : one.stored) of_case.Add(code, {.stored = stored});
    of_case.Empty([&](int64_t code, CallCount count) {
      count.calls = std::max(count.calls, count.stored);
      log.writer.AddCount({index == 0 ? trace::OptionalInt() : index, code,
                           static_cast<int64_t>(count.calls), static_cast<int64_t>(count.stored)});
      of_all.Add(code, count);
    });
  }
  std::map<int64_t, CallCount> sums;
  of_all.Empty([&](int64_t code, CallCount count) { sums[code] = count; });
  return sums;
}

}  // namespace sensorium::convert
