#include "query/commands/diff/unhashed.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"

namespace sensorium::query {
namespace {

// One site may run several times: for each thread, or for each object with a once_flag.
std::map<std::string, std::set<std::string>> HashesBySite(const Side& side, const Stream& stream) {
  std::map<std::string, std::set<std::string>> hashes;
  for (const trace::InitialiserRow& row : side.reader().All<trace::InitialiserRow>()) {
    const trace::Segment* segment = side.recording().outline().FindSegment(row.segment_id);
    if (!stream.TaskId() || (segment != nullptr && segment->task_id == stream.id))
      hashes[std::string(row.site)].emplace(row.hash);
  }
  return hashes;
}

}  // namespace

std::vector<Move> CallsInOtherFiles(const Side& a, const Stream& in_a, const Side& b,
                                    const Stream& in_b, const FunctionKeys& keys) {
  std::map<std::string, std::vector<int64_t>> keys_by_name;
  for (int64_t key = 0; const FunctionPlace& place : keys.places) {
    keys_by_name[place.qualname].push_back(key++);
  }
  std::erase_if(keys_by_name, [](const auto& entry) { return entry.second.size() == 1; });
  if (keys_by_name.empty()) return {};

  std::map<int64_t, int64_t> of_a = ByKey(a.CountsAround(in_a), keys.a);
  std::map<int64_t, int64_t> of_b = ByKey(b.CountsAround(in_b), keys.b);
  std::vector<Move> moves;
  for (const auto& [qualname, list] : keys_by_name) {
    const auto from =
        std::ranges::find_if(list, [&](int64_t key) { return of_a[key] > of_b[key]; });
    const auto to = std::ranges::find_if(list, [&](int64_t key) { return of_a[key] < of_b[key]; });
    if (from == list.end() || to == list.end()) continue;
    moves.push_back({qualname, keys.places[static_cast<size_t>(*from)].file,
                     keys.places[static_cast<size_t>(*to)].file});
  }
  return moves;
}

std::vector<std::string> UnequalCounts(const Side& a, const Stream& in_a, const Side& b,
                                       const Stream& in_b, const FunctionKeys& keys) {
  std::map<int64_t, int64_t> of_a = ByKey(a.CountsAround(in_a), keys.a);
  std::map<int64_t, int64_t> of_b = ByKey(b.CountsAround(in_b), keys.b);
  std::vector<std::string> unequal;
  for (int64_t key = 0; key < std::ssize(keys.places); ++key) {
    if (of_a[key] == of_b[key]) continue;
    unequal.push_back(absl::StrCat(keys.places[static_cast<size_t>(key)].qualname, " (", of_a[key],
                                   " in A, ", of_b[key], " in B)"));
  }
  return unequal;
}

InitialiserComparison CompareInitialisers(const Side& a, const Stream& in_a, const Side& b,
                                          const Stream& in_b) {
  const auto of_a = HashesBySite(a, in_a);
  const auto of_b = HashesBySite(b, in_b);
  InitialiserComparison comparison;
  for (const auto& [site, mine] : of_a) {
    const auto theirs = of_b.find(site);
    if (theirs == of_b.end()) continue;
    ++comparison.compared;
    if (!std::ranges::includes(mine, theirs->second) &&
        !std::ranges::includes(theirs->second, mine)) {
      comparison.differing.push_back(site);
    }
  }
  comparison.on_one_side = std::ssize(of_a) + std::ssize(of_b) - 2 * comparison.compared;
  return comparison;
}

}  // namespace sensorium::query
