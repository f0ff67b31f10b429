#include "query/model/origin/branch_outline.h"

#include <algorithm>

#include "query/base/json_reader.h"

namespace sensorium::query {
namespace {

BranchOutline::Entry ReadEntry(const JsonNode& node, size_t index) {
  constexpr size_t kFirstLeaf = 8;
  const auto number = [&](size_t at) { return node.At(at).Int().value_or(0); };
  BranchOutline::Entry entry;
  entry.kind = static_cast<BranchOutline::Entry::Kind>(std::clamp<int64_t>(number(0), 0, 2));
  if (const auto guard = static_cast<size_t>(number(1) / 2); guard >= 1 && guard <= index)
    entry.guard = {guard - 1, number(1) % 2 != 0};
  entry.lines[1] = {number(2), number(3)};
  entry.line = number(4);
  if (entry.kind != BranchOutline::Entry::Kind::kCondition) return entry;
  entry.lines[0] = {number(4), number(5)};
  entry.end = {number(6), number(7)};
  entry.line = number(kFirstLeaf);
  for (size_t at = kFirstLeaf; at + 2 < node.children; at += 3) {
    entry.leaves.push_back(
        {{number(at), number(at + 1)}, {(number(at + 2) & 2) != 0, (number(at + 2) & 1) != 0}});
  }
  return entry;
}

}  // namespace

std::vector<BranchOutline::Way> BranchOutline::WaysTo(std::optional<Way> way) const {
  std::vector<Way> ways;
  for (; way; way = entries[way->entry].guard) ways.insert(ways.begin(), *way);
  return ways;
}

// `} else {` ends the one and starts the other, and is taken to be the other.
std::vector<BranchOutline::Way> BranchOutline::WaysTo(int64_t line) const {
  std::optional<Way> innermost;
  for (size_t index = 0; index < entries.size(); ++index) {
    const Entry& entry = entries[index];
    if (entry.kind == Entry::Kind::kJump) continue;
    if (entry.lines[1].Has(line)) innermost = {index, true};
    if (entry.lines[0].Has(line) && entry.lines[1].first != line) innermost = {index, false};
  }
  return WaysTo(innermost);
}

// A jump has no row of its own. But it is the last thing in its arm, so it ran if the first
// statement entered that arm or lay in it, and the second does not.
std::optional<int64_t> BranchOutline::JumpBetween(int64_t line, std::optional<bool> outcome,
                                                  int64_t next_line) const {
  const auto is_condition_here = [&](const Entry& entry) {
    return entry.kind == Entry::Kind::kCondition && entry.line == line;
  };
  for (const Entry& jump : entries) {
    if (jump.kind != Entry::Kind::kJump || !jump.guard) continue;
    const Entry& guard = entries[jump.guard->entry];
    const Lines arm = {std::max(guard.lines[jump.guard->outcome ? 1 : 0].first, guard.end.line + 1),
                       jump.line};
    const bool has_entered = outcome == jump.guard->outcome && is_condition_here(guard) &&
                             std::ranges::count_if(entries, is_condition_here) == 1;
    if (!has_entered && !arm.Has(line)) continue;
    // A `return` is a jump too, and is then the second statement.
    return arm.Has(next_line) || next_line == jump.line ? std::nullopt : std::optional(jump.line);
  }
  return std::nullopt;
}

std::map<int64_t, BranchOutline> ReadBranchOutlines(Recording& recording) {
  std::map<int64_t, BranchOutline> outlines;
  JsonReader json;
  for (const trace::FunctionRow& row : recording.reader().All<trace::FunctionRow>()) {
    BranchOutline& outline = outlines[row.code_id];
    const JsonNode& stored = json.Parse(row.branches);
    outline.has_entries = stored.IsArray();
    outline.last_line = stored.Int().value_or(0);
    for (const JsonNode& node : stored) {
      if (node.IsArray()) {
        outline.entries.push_back(ReadEntry(node, outline.entries.size()));
      } else {
        outline.last_line = node.Int().value_or(0);
      }
    }
  }
  return outlines;
}

}  // namespace sensorium::query
