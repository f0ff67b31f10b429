#include "query/model/origin/value_path.h"

#include <algorithm>
#include <map>

#include "query/base/list.h"
#include "query/model/origin/slice.h"
#include "rt/abi/focus_spec.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostPathSteps = 28;
constexpr int kMostStepsInTestCode = 4;

// A hang is stopped at any point of its loop, so each condition that it tested of late counts.
std::vector<FoundOrigin> LastConditions(Origins& origins, int64_t event) {
  constexpr int kMostBranches = 200;
  std::set<std::pair<uint32_t, uint32_t>> lines;
  std::vector<FoundOrigin> conditions;
  int branches = 0;
  origins.VisitBackwards(event + 1, [&](OriginId id, const trace::Origin& origin) {
    if (origin.kind != trace::Origin::Kind::kBranch) return true;
    // The very last may have no row yet.
    if (origin.after_event < event && lines.emplace(origin.code_id, origin.line).second)
      conditions.push_back({id, origin});
    return ++branches < kMostBranches;
  });
  return conditions;
}

// What was in use at the throw that the failure reports, or at the failure itself. A test that
// fails by what it returns has neither.
std::vector<FoundOrigin> StartOfPath(Recording& recording, Origins& origins,
                                     const FailedTest& test) {
  using Was = trace::Origin::Kind;
  const std::optional<lang::Raise> raise = RaiseBehind(recording, test.failure);
  const int64_t event = raise ? raise->origin.id : test.failure.after_event_id;
  if (test.failure.kind == trace::Failure::Kind::kKilled) return LastConditions(origins, event);
  const trace::Segment* segment = recording.outline().SegmentAt(test.failure.thread_id, event);
  const int64_t first_event = segment != nullptr ? segment->first_event_id.value_or(0) : 0;
  std::vector<FoundOrigin> start;
  origins.VisitBackwards(event + 1, [&](OriginId id, const trace::Origin& origin) {
    const bool is_moment = origin.kind == Was::kMoment && origin.after_event == event &&
                           origin.detail == test.failure.thread_id;
    // One statement may fail twice, and the first time is the test's failure.
    if (is_moment ||
        (start.empty() && (origin.kind == Was::kResult || origin.kind == Was::kBranch)))
      start = {{id, origin}};
    return origin.after_event == event || (start.empty() && origin.after_event >= first_event);
  });
  return start;
}

// The last origin before an event that `is_it` accepts, added to `starts`.
void AddLast(Origins& origins, int64_t before_event,
             absl::FunctionRef<bool(const trace::Origin&)> is_it,
             std::vector<FoundOrigin>& starts) {
  origins.VisitBackwards(before_event, [&](OriginId id, const trace::Origin& origin) {
    if (is_it(origin)) starts.push_back({id, origin});
    return !is_it(origin);
  });
}

// A value that is missing, or a block that is left over, has few sources of its own. So the path
// also starts where other evidence shows that the program went wrong.
std::vector<FoundOrigin> StartsByHints(Origins& origins, const FailedTest& test,
                                       const PathHints& hints) {
  using Was = trace::Origin::Kind;
  std::vector<FoundOrigin> starts;
  if (hints.decisive_line) {
    const auto is_decisive = [&](const trace::Origin& origin) {
      return origin.kind == Was::kBranch && origin.line == hints.decisive_line &&
             hints.suspects.front().contains(origin.code_id);
    };
    AddLast(origins, hints.decisive_event.value_or(test.failure.after_event_id + 1), is_decisive,
            starts);
  }
  if (hints.leak_event) {
    AddLast(
        origins, *hints.leak_event + 1,
        [](const trace::Origin& origin) { return origin.kind == Was::kAllocated; }, starts);
  }
  return starts;
}

// Where the path crosses a leading suspect, two kinds of evidence meet. Such lines count as nearer.
void PutSuspectsFirst(const PathHints& hints, std::vector<SliceStep>& slice) {
  constexpr int64_t kShares[] = {2, 3};
  constexpr int64_t kWhole = 6;
  std::multimap<int64_t, SliceStep> by_distance;
  for (const SliceStep& step : slice) {
    int64_t share = kWhole;
    for (size_t rank = std::min(hints.suspects.size(), std::size(kShares)); rank-- > 0;) {
      if (hints.suspects[rank].contains(step.origin.code_id)) share = kShares[rank];
    }
    by_distance.emplace(step.distance * share, step);
  }
  slice = Mapped(by_distance, [](const auto& entry) { return entry.second; });
}

}  // namespace

ValuePath FindValuePath(Recording& focused, const FailedTest& test, const PathHints& hints) {
  Origins origins(focused.reader());
  if (origins.empty()) return {};
  std::vector<FoundOrigin> starts = StartsByHints(origins, test, hints);
  // What a program that exits with 0 did last says nothing of why its test failed.
  if (starts.empty() || test.failure.text != "exit 0")
    std::ranges::copy(StartOfPath(focused, origins, test), std::back_inserter(starts));
  std::vector<SliceStep> slice = Slice(origins, starts, {.folds_copies = true});
  PutSuspectsFirst(hints, slice);
  const Statements statements(focused);
  StepDescriber describer(focused, statements);
  ValuePath path;
  std::map<OriginId, PathStep, std::greater<>> by_time;
  std::set<std::pair<uint32_t, uint32_t>> lines;
  std::set<int64_t> code_to_focus;
  int in_test_code = 0;
  for (const SliceStep& sliced : slice) {
    const trace::Origin& origin = sliced.origin;
    const bool is_test_code = origin.Has(trace::Origin::kInTestCode) &&
                              std::ranges::none_of(hints.suspects, [&](const auto& ids) {
                                return ids.contains(origin.code_id);
                              });
    const bool is_end = origin.kind == trace::Origin::Kind::kAlreadyThere;
    if (!is_end && !lines.emplace(origin.code_id, origin.line).second) continue;
    if (by_time.size() == kMostPathSteps ||
        (is_test_code && in_test_code == kMostStepsInTestCode)) {
      path.further_steps += is_end ? 0 : 1;
      continue;
    }
    std::optional<ValueStep> step = describer.Of(sliced);
    if (!step || (is_end && step->notes.empty())) continue;
    code_to_focus.insert(step->code_to_focus.begin(), step->code_to_focus.end());
    if (is_end && step->place.empty()) continue;
    const trace::Code& code = focused.reader().CodeOf(step->code_id);
    in_test_code += is_test_code ? 1 : 0;
    const int64_t rank = std::ssize(by_time);
    step->file = ShortPath(focused, code.file);
    by_time[sliced.id] = {*std::move(step), code.qualname, rank, sliced.runs, is_test_code};
  }
  for (auto& [id, step] : by_time) path.steps.push_back(std::move(step));
  path.more_focus = FocusSpecsFor(focused, code_to_focus);
  if (test.task) path.task = test.task->name;
  return path;
}

// A statement costs far more than a call, so in a long test the most called functions are left out.
// A hang is stopped anyway, and its loop is what is wanted.
std::vector<std::string> FocusForValuePath(Recording& original, const FailedTest& test) {
  constexpr int64_t kMostCalls = 400'000;
  std::map<int64_t, int64_t> calls;
  for (const trace::CountRow& count :
       original.reader().Counts(test.task ? trace::OptionalInt(test.task->id) : std::nullopt))
    calls[count.code_id] += count.calls;
  std::multimap<int64_t, int64_t> by_calls;
  for (const auto& [code_id, count] : calls) by_calls.emplace(count, code_id);
  std::set<int64_t> chosen;
  for (int64_t total = 0; const auto& [count, code_id] : by_calls) {
    total += count;
    if (total > kMostCalls && test.failure.kind != trace::Failure::Kind::kKilled) break;
    chosen.insert(code_id);
  }
  return FocusSpecsFor(original, chosen);
}

// Naming functions spares the compiler the rest of their files. Where the names are too many, the
// files with most of them are named whole.
std::vector<std::string> FocusSpecsFor(Recording& recording, const std::set<int64_t>& code_ids) {
  constexpr size_t kMostBytes = 6000;
  std::map<std::string, std::set<std::string>> by_file;
  for (const int64_t code_id : code_ids) {
    const trace::Code& code = recording.reader().CodeOf(code_id);
    const std::string whole_file = ShortPath(recording, code.file) + ":";
    const std::string name = recording.language().FocusSpec(recording.meta(), code);
    const bool selects_it =
        abi::FocusSelects(name.c_str(), code.file.c_str(), code.qualname.c_str());
    by_file[whole_file].insert(selects_it ? name : whole_file);
  }
  const auto bytes_of = [](const auto& file) {
    size_t bytes = 0;
    for (const std::string& spec : file.second) bytes += spec.size() + 1;
    return bytes;
  };
  size_t bytes = 0;
  for (const auto& file : by_file) bytes += bytes_of(file);
  while (bytes > kMostBytes) {
    auto& largest = *std::ranges::max_element(by_file, {}, [&](const auto& file) {
      return static_cast<int64_t>(bytes_of(file)) - std::ssize(file.first);
    });
    if (bytes_of(largest) <= largest.first.size() + 1) return {"*"};
    bytes -= bytes_of(largest) - largest.first.size() - 1;
    largest.second = {largest.first};
  }
  std::set<std::string> specs;
  for (auto& [file, names] : by_file) specs.merge(names);
  return {specs.begin(), specs.end()};
}

}  // namespace sensorium::query
