// The two call trees of a stream are walked together. The children of each pair of calls are
// aligned, and the results of a pair are compared after theirs, so the first difference found is
// where a change began and not where it came out. A function that only one side called is looked
// through, so that wrapping calls in a new helper does not lose them.

#include "query/commands/diff/result_differences.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

#include "query/commands/diff/alignment.h"
#include "query/commands/diff/divergence.h"

namespace sensorium::query {
namespace {

constexpr size_t kStreamsShown = 3;
constexpr size_t kResultsOfFirstStream = 6;
constexpr size_t kResultsOfOtherStreams = 2;
constexpr size_t kCallChangesKept = 20;
constexpr size_t kMostCallsOfStream = 500'000;
constexpr size_t kMostCallsOfRun = 2'000'000;

class TreeComparer {
 public:
  TreeComparer(const StreamView& a, const StreamView& b, size_t most_calls)
      : a_(a.side),
        b_(b.side),
        forest_a_(CallForest::Read(a, most_calls)),
        forest_b_(CallForest::Read(b, most_calls)) {
    std::unordered_set<int64_t> in_a;
    for (const CallNode& node : std::span(forest_a_.nodes).subspan(1)) in_a.insert(node.key);
    for (const CallNode& node : std::span(forest_b_.nodes).subspan(1)) {
      if (in_a.contains(node.key)) common_keys_.insert(node.key);
    }
  }

  bool is_whole() const { return forest_a_.is_whole && forest_b_.is_whole; }
  // If not, one side lacks the calls that came after its crash or its failed check.
  bool ended_alike() const {
    const auto ending = [](const CallForest& forest) {
      return forest.nodes[forest.nodes.front().last_child].closed_by;
    };
    return ending(forest_a_) == ending(forest_b_) || !is_whole();
  }
  size_t calls() const { return std::max(forest_a_.nodes.size(), forest_b_.nodes.size()); }
  const std::set<int64_t>& moved_keys() const { return moved_keys_; }

  void Compare(size_t most, StreamResults& results) {
    struct Level {
      CallPair pair;
      std::vector<CallPair> children;
      size_t next = 0;
      bool ends_differently = false;  // As a child did, which says it all.
    };
    const auto level_of = [&](const CallPair& pair) {
      const bool ends_align = pair.a->frame_id == 0 ? is_whole() : pair.a->result && pair.b->result;
      return Level{pair, AlignCalls(ChildrenOf(forest_a_, *pair.a), ChildrenOf(forest_b_, *pair.b),
                                    ends_align)};
    };
    std::vector<Level> path = {level_of({forest_a_.nodes.data(), forest_b_.nodes.data()})};
    while (true) {
      if (Level& level = path.back(); level.next < level.children.size()) {
        const CallPair child = level.children[level.next++];
        if (child.is_moved) moved_keys_.insert(child.a->key);
        path.push_back(level_of(child));
        continue;
      }
      const CallPair pair = path.back().pair;
      const bool ends_differently = pair.a->closed_by != pair.b->closed_by;
      const bool follows = ends_differently && path.back().ends_differently;
      path.pop_back();
      if (path.empty()) return;
      path.back().ends_differently = ends_differently;
      if (follows || results.has_more || reported_keys_.contains(pair.a->key)) continue;
      std::optional<ResultDifference> difference = DifferenceOf(pair);
      if (!difference) continue;
      reported_keys_.insert(pair.a->key);
      results.has_more = results.differences.size() == most;
      if (!results.has_more) results.differences.push_back(*std::move(difference));
    }
  }

 private:
  std::vector<const CallNode*> ChildrenOf(const CallForest& forest, const CallNode& parent) const {
    std::vector<const CallNode*> children;
    if (parent.first_child == 0) return children;
    for (std::vector<uint32_t> next = {parent.first_child}; !next.empty();) {
      const CallNode& node = forest.nodes[next.back()];
      next.pop_back();
      if (node.next_sibling != 0) next.push_back(node.next_sibling);
      if (common_keys_.contains(node.key)) {
        children.push_back(&node);
      } else if (node.first_child != 0) {
        next.push_back(node.first_child);
      }
    }
    return children;
  }

  std::optional<ResultDifference> DifferenceOf(const CallPair& pair) const {
    if ((pair.a->result && pair.a->result == pair.b->result) ||
        pair.a->closed_by == trace::ClosedBy::kOpen ||
        pair.b->closed_by == trace::ClosedBy::kOpen) {
      return std::nullopt;
    }
    const std::optional<trace::Frame> frame_a = a_.reader().FindFrame(pair.a->frame_id);
    const std::optional<trace::Frame> frame_b = b_.reader().FindFrame(pair.b->frame_id);
    if (!frame_a || !frame_b) return std::nullopt;
    const auto way_out = [](const trace::Frame& frame) {
      return frame.unwound_by ? frame.unwound_by->type : "";
    };
    if (way_out(*frame_a) == "unrecorded" || way_out(*frame_b) == "unrecorded") return std::nullopt;
    ResultDifference difference = {LoadActivation(a_.reader(), *frame_a),
                                   LoadActivation(b_.reader(), *frame_b), std::nullopt};
    if (difference.a.result && difference.b.result)
      difference.place = CompareReturns(a_, *difference.a.result, b_, *difference.b.result);
    if (!difference.place && way_out(*frame_a) == way_out(*frame_b)) return std::nullopt;
    return difference;
  }

  const Side& a_;
  const Side& b_;
  const CallForest forest_a_;
  const CallForest forest_b_;
  std::unordered_set<int64_t> common_keys_;
  std::unordered_set<int64_t> reported_keys_;
  std::set<int64_t> moved_keys_;
};

bool HasOtherCalls(const StreamPair& pair) {
  return pair.first.hash != pair.second.hash || pair.first.steps != pair.second.steps;
}

// From the exact counts, so for cases that were not stored too.
void AddCountChanges(Side& a, Side& b, const FunctionKeys& keys,
                     const std::vector<StreamPair>& pairs, std::map<int64_t, CallChange>& changes) {
  // A's calls and B's, by the index of the pair and the function's key.
  std::map<std::pair<size_t, int64_t>, std::pair<int64_t, int64_t>> counts;
  for (const bool is_a : {true, false}) {
    std::map<int64_t, size_t> pair_of_task;
    for (size_t index = 0; index < pairs.size(); ++index)
      pair_of_task[(is_a ? pairs[index].first : pairs[index].second).id] = index;
    const KeyTable& table = is_a ? keys.a : keys.b;
    for (const trace::CountRow& row : (is_a ? a : b).reader().Counts()) {
      const auto pair = pair_of_task.find(row.task_id.value_or(0));
      const auto key = table.find(row.code_id);
      if (pair == pair_of_task.end() || key == table.end()) continue;
      auto& [in_a, in_b] = counts[{pair->second, key->second}];
      (is_a ? in_a : in_b) += row.calls;
    }
  }
  for (const auto& [place, calls] : counts) {
    if (calls.first == calls.second) continue;
    CallChange& change = changes[place.second];
    ++change.cases;
    change.calls_in_a += calls.first;
    change.calls_in_b += calls.second;
  }
}

void RankCallChanges(const FunctionKeys& keys, std::map<int64_t, CallChange> changes,
                     ResultComparison& comparison) {
  for (auto& [key, change] : changes) {
    change.qualname = keys.places[static_cast<size_t>(key)].qualname;
    comparison.calls.push_back(std::move(change));
  }
  // Of those in as many cases, a rare call is likelier to be the change than to follow from it.
  std::ranges::sort(comparison.calls, {}, [](const CallChange& change) {
    return std::tuple(-std::max(change.cases, change.moved_in),
                      change.calls_in_a + change.calls_in_b, std::string_view(change.qualname));
  });
  comparison.functions_with_other_calls = std::ssize(comparison.calls);
  comparison.calls.resize(std::min(comparison.calls.size(), kCallChangesKept));
}

}  // namespace

ResultComparison CompareResults(Side& a, Side& b, const FunctionKeys& keys,
                                std::vector<StreamPair> pairs,
                                const std::vector<VerdictChange>& verdicts) {
  std::set<std::optional<std::string>> changed;
  for (const VerdictChange& change : verdicts) changed.insert(change.task);
  // A thread's name holds that of the case which started it.
  const auto has_other_verdict = [&](const StreamPair& pair) {
    const std::string name = pair.first.name.value_or("");
    if (pair.first.role == Stream::Role::kTask) return changed.contains(name);
    return std::ranges::any_of(changed, [&](const std::optional<std::string>& task) {
      return !task || name.find("/" + *task + "#") != std::string::npos;
    });
  };
  std::ranges::sort(pairs, {}, [&](const StreamPair& pair) {
    return std::tuple(!has_other_verdict(pair), pair.first.role != Stream::Role::kTask,
                      pair.first.id);
  });

  ResultComparison comparison;
  std::map<int64_t, CallChange> changes;
  std::vector<StreamPair> counted;
  bool explains_verdict = false;
  size_t calls_left = kMostCallsOfRun;
  for (const StreamPair& pair : pairs) {
    const StreamView in_a = {a, pair.first, keys.a};
    const StreamView in_b = {b, pair.second, keys.b};
    const bool is_wanted = has_other_verdict(pair);
    const bool is_shown =
        comparison.shown.size() < kStreamsShown && (is_wanted || !explains_verdict);
    const bool is_main = pair.first.role == Stream::Role::kMainThread;
    // What a runner makes of the verdicts only follows from them.
    if (is_main && !is_wanted && explains_verdict) continue;
    TreeComparer comparer(in_a, in_b, std::min(calls_left, kMostCallsOfStream));
    calls_left -= std::min(calls_left, comparer.calls());
    StreamResults results = {is_main ? "the main thread"
                                     : pair.first.name.value_or(StreamLabel(pair.first))};
    comparer.Compare(!is_shown                  ? 0
                     : comparison.shown.empty() ? kResultsOfFirstStream
                                                : kResultsOfOtherStreams,
                     results);
    if (HasOtherCalls(pair)) {
      for (const int64_t key : comparer.moved_keys()) ++changes[key].moved_in;
      if (pair.first.role == Stream::Role::kTask && comparer.ended_alike()) counted.push_back(pair);
    }

    if (!results.differences.empty()) {
      explains_verdict |= is_wanted;
      comparison.shown.push_back(std::move(results));
    } else if (results.has_more) {
      comparison.other_results.push_back(results.stream);
    } else if (comparer.is_whole()) {
      if (HasOtherCalls(pair)) comparison.same_results.push_back(results.stream);
    } else if (is_wanted || HasOtherCalls(pair)) {
      if (comparison.not_whole.empty() && is_wanted) {
        comparison.rerecord_a = CommandToStoreWhole(in_a);
        comparison.rerecord_b = CommandToStoreWhole(in_b);
      }
      comparison.not_whole.push_back(results.stream);
    }
  }
  if (!counted.empty()) AddCountChanges(a, b, keys, counted, changes);
  RankCallChanges(keys, std::move(changes), comparison);
  return comparison;
}

}  // namespace sensorium::query
