#include "query/commands/diff/stream_pairs.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

// Takes the streams with equal keys out of both lists, first with first.
template <typename KeyOf>
std::vector<StreamPair> TakePairs(std::vector<Stream>& a, std::vector<Stream>& b,
                                  const KeyOf& key_of) {
  std::map<decltype(key_of(a[0])), std::deque<size_t>> waiting;
  for (size_t index = 0; index < b.size(); ++index) waiting[key_of(b[index])].push_back(index);
  std::vector<StreamPair> pairs;
  std::vector<Stream> left_in_a;
  std::vector<bool> taken(b.size());
  for (const Stream& stream : a) {
    std::deque<size_t>& partners = waiting[key_of(stream)];
    if (partners.empty()) {
      left_in_a.push_back(stream);
      continue;
    }
    pairs.emplace_back(stream, b[partners.front()]);
    taken[partners.front()] = true;
    partners.pop_front();
  }
  std::vector<Stream> left_in_b;
  for (size_t index = 0; index < b.size(); ++index) {
    if (!taken[index]) left_in_b.push_back(b[index]);
  }
  a = std::move(left_in_a);
  b = std::move(left_in_b);
  return pairs;
}

}  // namespace

StreamPairs PairStreams(const std::vector<Stream>& a, const std::vector<Stream>& b) {
  StreamPairs pairs = {.equal = {}, .only_in_a = a, .only_in_b = b, .namesakes = {}};
  pairs.equal = TakePairs(pairs.only_in_a, pairs.only_in_b, [](const Stream& stream) {
    return std::tuple(stream.name, stream.hash, stream.steps);
  });
  std::vector<Stream> rest_of_a = pairs.only_in_a;
  std::vector<Stream> rest_of_b = pairs.only_in_b;
  pairs.namesakes =
      TakePairs(rest_of_a, rest_of_b, [](const Stream& stream) { return stream.name; });
  std::ranges::sort(pairs.namesakes, {}, [](const StreamPair& pair) {
    return std::pair(!pair.first.name, pair.first.id);
  });
  return pairs;
}

std::vector<Stream> RehashedTasks(const Side& side, const KeyTable& keys) {
  std::unordered_map<int64_t, std::pair<size_t, int64_t>> folds;  // Hash and steps, by task.
  using enum trace::EventKind;
  for (EventScan step(side.reader(),
                      {.kinds = {kCall, kReturn, kRaise, kHandled},
                       .columns = EventFilter::kKind | EventFilter::kCode | EventFilter::kTask});
       step.Next();) {
    const auto key = keys.find(step.code_id().value_or(0));
    if (key == keys.end()) continue;
    auto& [hash, steps] = folds[step.task_id().value_or(0)];
    hash = std::hash<std::string>()(
        absl::StrCat(hash, " ", key->second, " ", static_cast<int>(step.kind())));
    ++steps;
  }
  std::vector<Stream> tasks = side.tasks();
  for (Stream& task : tasks) {
    task.hash = absl::StrCat(folds[task.id].first);
    task.steps = folds[task.id].second;
  }
  return tasks;
}

}  // namespace sensorium::query
