#include "query/commands/diff/stream_pairs.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

// Pairs the streams with equal keys, first with first.
std::vector<StreamPair> PairBy(const std::vector<Stream>& a, const std::vector<Stream>& b,
                               const auto& key_of) {
  std::map<decltype(key_of(a[0])), std::deque<const Stream*>> waiting;
  for (const Stream& stream : b) waiting[key_of(stream)].push_back(&stream);
  std::vector<StreamPair> pairs;
  for (const Stream& stream : a) {
    std::deque<const Stream*>& partners = waiting[key_of(stream)];
    if (partners.empty()) continue;
    pairs.emplace_back(stream, *partners.front());
    partners.pop_front();
  }
  return pairs;
}

}  // namespace

StreamPairs::StreamPairs(std::vector<Stream> a, std::vector<Stream> b)
    : only_in_a(std::move(a)), only_in_b(std::move(b)) {
  equal = PairBy(only_in_a, only_in_b, [](const Stream& stream) {
    return std::tuple(stream.name, stream.hash, stream.steps);
  });
  MarkPaired(equal);
  namesakes = PairBy(only_in_a, only_in_b, [](const Stream& stream) { return stream.name; });
  std::ranges::sort(namesakes, {}, [](const StreamPair& pair) {
    return std::pair(!pair.first.name, pair.first.id);
  });
}

void StreamPairs::MarkPaired(const std::vector<StreamPair>& pairs) {
  std::set<int64_t> of_a;
  std::set<int64_t> of_b;
  for (const auto& [mine, theirs] : pairs) {
    of_a.insert(mine.id);
    of_b.insert(theirs.id);
  }
  std::erase_if(only_in_a, [&](const Stream& stream) { return of_a.contains(stream.id); });
  std::erase_if(only_in_b, [&](const Stream& stream) { return of_b.contains(stream.id); });
}

std::vector<StreamPair> PairByName(const std::vector<Stream>& a, const std::vector<Stream>& b) {
  std::vector<StreamPair> pairs = PairBy(a, b, [](const Stream& stream) { return stream.name; });
  std::erase_if(pairs, [](const StreamPair& pair) { return !pair.first.name; });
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
