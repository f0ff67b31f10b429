// The runtime has a point for each copy of a function, and for each condition of a macro. The trace
// has one for each place of a function, numbered as they come, which keeps the sets short.
#include "tools/cmake-sensorium/convert/rows/way_tables.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/base/digest.h"
#include "query/trace/ways.h"

namespace sensorium::convert {
namespace {

class WayNumbers {
 public:
  WayNumbers(EventLog& log, Digest& digest) : log_(log), digest_(digest) {}

  // Leaves out the words that the spool does not describe.
  void Append(std::span<const uint32_t> words, trace::Ways& ways) {
    for (const uint32_t word : words) {
      const auto [known, is_new] = by_word_.try_emplace(word);
      if (is_new) known->second = WayOf(word);
      if (known->second != 0) ways.push_back(known->second);
    }
  }

 private:
  uint32_t WayOf(uint32_t word) {
    if ((word & abi::kIsEntry) != 0)
      return 2 * IdOf({0, word & ~abi::kIsEntry, 0, 0, abi::PointKind::kEntry, 0});
    const auto point = log_.contents.points.find(word / 2);
    const uint32_t id = point == log_.contents.points.end() ? 0 : IdOf(point->second);
    return id == 0 ? 0 : (2 * id) + (word % 2);
  }

  uint32_t IdOf(const abi::PointRecord& point) {
    const FunctionPlan* function = log_.contents.plans.function(point.function);
    if (function == nullptr || point.kind > abi::PointKind::kArm) return 0;
    const uint32_t line = point.kind == abi::PointKind::kEntry ? function->code->line : point.line;
    const auto [known, is_new] =
        ids_.try_emplace({function->code->id, point.kind, line, point.column}, ids_.size() + 1);
    if (is_new) {
      digest_.Add(absl::StrCat(function->code->file, ":", line, ":", point.column, ":",
                               static_cast<int>(point.kind)));
      log_.writer.AddPoint(
          {known->second, function->code->id, EnumName(point.kind), line, point.column});
    }
    return known->second;
  }

  EventLog& log_;
  Digest& digest_;
  absl::flat_hash_map<uint32_t, uint32_t> by_word_;
  absl::flat_hash_map<std::tuple<int64_t, abi::PointKind, uint32_t, uint16_t>, uint32_t> ids_;
};

struct CaseWays {
  trace::Ways before;  // Its first failure.
  trace::Ways after;
};

void DropRepeats(trace::Ways& ways) {
  absl::flat_hash_set<uint32_t> seen;
  std::erase_if(ways, [&](uint32_t way) { return !seen.insert(way).second; });
}

}  // namespace

std::string WriteWays(EventLog& log) {
  Digest digest;
  WayNumbers numbers(log, digest);
  std::map<uint32_t, CaseWays> cases;
  // The first thread comes last, since a failure is usually there.
  for (size_t thread = log.contents.threads.size(); thread-- > 0;) {
    const ThreadOutline& outline = log.process.outline.threads[thread];
    const std::span<const uint32_t> words = log.contents.threads[thread].ways;
    for (size_t index = 0; index < outline.segments.size(); ++index) {
      const abi::Segment& segment = outline.segments[index];
      const bool is_last = index + 1 == outline.segments.size();
      const size_t end = std::min<size_t>(
          words.size(), is_last ? SIZE_MAX : outline.segments[index + 1].ways_at_start / 4);
      const size_t start = std::min<size_t>(segment.ways_at_start / 4, end);
      const auto failure = log.first_failures.find(segment.case_index);
      uint64_t bytes_before = UINT64_MAX;
      if (failure != log.first_failures.end()) {
        const auto [thread_id, bytes] = failure->second;
        bytes_before = thread_id == outline.state.id ? bytes : segment.ways_at_failure;
      }
      const size_t cut = std::clamp<size_t>(bytes_before / 4, start, end);
      numbers.Append(words.subspan(start, cut - start), cases[segment.case_index].before);
      numbers.Append(words.subspan(cut, end - cut), cases[segment.case_index].after);
    }
  }
  for (auto& [index, ways] : cases) {
    std::string order;
    const auto unit = log.process.cut.find(index);
    if (log.first_failures.contains(index) ||
        (index == 0 ? log.process.failed : unit != log.process.cut.end() && unit->second.failing)) {
      DropRepeats(ways.before);
      order = trace::SpellWayList(ways.before);
    }
    ways.before.insert(ways.before.end(), ways.after.begin(), ways.after.end());
    const std::string taken = trace::SpellWaySet(ways.before);
    log.writer.AddWays({index == 0 ? trace::OptionalInt() : index, taken,
                        order.empty() ? trace::OptionalText() : order});
    digest.Add(absl::StrCat(index, ":", taken));
  }
  for (const auto& [index, one] : log.process.outline.cases)
    digest.Add(absl::StrCat(index, ":", static_cast<int>(one.state.verdict)));
  return digest.Hex();
}

}  // namespace sensorium::convert
