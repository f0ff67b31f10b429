// One scan lists every stop at a breakpoint when it is set, so that running to it in either
// direction is a search in that list.
#include "query/model/replay/breakpoint.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/model/sites.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

// Where no function's end is known, the last that starts before the line is taken.
std::set<int64_t> FunctionsAt(Recording& recording, const Stepper& stepper, const std::string& file,
                              int64_t line) {
  std::map<int64_t, std::set<int64_t>> by_first_line;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    const BranchOutline* outline = stepper.OutlineOf(id);
    const bool has_ended =
        outline != nullptr && outline->last_line > 0 && outline->last_line < line;
    if (code.file == file && code.first_line <= line && !has_ended)
      by_first_line[code.first_line].insert(id);
  }
  std::set<int64_t> innermost;
  // A lambda shares its first line with the statement that it is in.
  for (auto& [first_line, ids] : std::views::reverse(by_first_line)) {
    innermost.merge(ids);
    if (first_line < line) break;
  }
  return innermost;
}

class LineSiteFinder {
 public:
  LineSiteFinder(Recording& recording, const Statements& statements, Stepper& stepper,
                 BreakpointSites& sites)
      : reader_(recording.reader()), statements_(statements), stepper_(stepper), sites_(sites) {}

  // To the first line from there on at which a function with statements can stop.
  void MoveToStatement() {
    std::set<int64_t> lines;
    for (const SourceStatement& statement : statements_.all() | std::views::values) {
      if (sites_.code_ids.contains(statement.code_id)) lines.insert(statement.line);
    }
    if (lines.empty()) return;
    const std::set<int64_t> with_rows = lines;
    for (const int64_t code_id : sites_.code_ids) {
      const BranchOutline* outline = stepper_.OutlineOf(code_id);
      if (outline == nullptr) continue;
      lines.insert(outline->last_line);
      for (const BranchOutline::Entry& entry : outline->entries) {
        if (entry.kind == BranchOutline::Entry::Kind::kJump) lines.insert(entry.line);
      }
    }
    const auto next = lines.lower_bound(sites_.line);
    if (next == lines.end()) return;
    sites_.line = *next;
    sites_.is_recorded = true;
    may_be_jump_ = !with_rows.contains(sites_.line);
  }

  void AddOwnRows() {
    std::unordered_map<int64_t, int64_t> last_rows;  // Of each frame that is open.
    for (EventScan scan(reader_, {.first_id = stepper_.range().first,
                                  .last_id = stepper_.range().last,
                                  .code_ids = sites_.code_ids});
         scan.Next();) {
      if (scan.kind() == trace::EventKind::kCall) {
        if (const auto opened = scan.OpenedFrame()) last_rows[opened->id] = scan.id();
        if (reader_.CodeOf(scan.code_id().value_or(0)).first_line == sites_.line)
          Try({scan.id(), Stop::Phase::kAfter});
        continue;
      }
      const auto last = last_rows.find(scan.frame_id().value_or(0));
      if (last == last_rows.end()) continue;
      const Stop before = {last->second, Stop::Phase::kAfter};
      if (scan.kind() == trace::EventKind::kLine) {
        if (scan.line() == sites_.line) sites_.stops.push_back(before);
        if (may_be_jump_ && scan.line() <= sites_.line) Try({scan.id(), Stop::Phase::kJump});
      } else if (sites_.is_recorded) {
        Try(before);
      } else if (scan.kind() == trace::EventKind::kRaise) {
        Try({scan.id(), Stop::Phase::kBefore});
      }
      last->second = scan.id();
      if (scan.kind() == trace::EventKind::kReturn) last_rows.erase(last);
    }
    for (const int64_t last : last_rows | std::views::values) Try({last, Stop::Phase::kAfter});
  }

  // Decoding every CALL would take several times as long as this search of its text.
  void AddCalls() {
    const std::string mark = absl::StrCat("\"at\":", sites_.line);
    for (EventScan scan(reader_, {.first_id = stepper_.range().first,
                                  .last_id = stepper_.range().last,
                                  .kinds = {trace::EventKind::kCall},
                                  .columns = EventFilter::kBrief});
         scan.Next();) {
      const std::string_view json = scan.Json();
      if (json.find(mark) != std::string_view::npos) Try({scan.id(), Stop::Phase::kBefore});
    }
  }

 private:
  void Try(const Stop& stop) {
    const std::optional<Moment> moment = stepper_.At(stop);
    if (moment && moment->line == sites_.line && sites_.code_ids.contains(moment->frame.code_id))
      sites_.stops.push_back(stop);
  }

  trace::Reader& reader_;
  const Statements& statements_;
  Stepper& stepper_;
  BreakpointSites& sites_;
  bool may_be_jump_ = false;
};

void PutInOrder(std::vector<Stop>& stops) {
  std::ranges::sort(stops);
  stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
}

}  // namespace

BreakpointSites SitesOfLine(Recording& recording, const Statements& statements, Stepper& stepper,
                            const std::string& file, int64_t line) {
  BreakpointSites sites = {{}, FunctionsAt(recording, stepper, file, line), line};
  if (sites.code_ids.empty()) return sites;
  LineSiteFinder finder(recording, statements, stepper, sites);
  finder.MoveToStatement();
  finder.AddOwnRows();
  if (!sites.is_recorded) finder.AddCalls();
  PutInOrder(sites.stops);
  const bool lacks_rows = statements.GapsOf(sites.code_ids).unstored_rows > 0;
  sites.is_recorded = !sites.stops.empty() || (sites.is_recorded && !lacks_rows);
  return sites;
}

BreakpointSites SitesOfFunction(Recording& recording, Stepper& stepper, const std::string& spec) {
  BreakpointSites sites = {{}, SelectSites(recording, spec)};
  trace::Reader& reader = recording.reader();
  const int64_t first = reader.FirstFrameFrom(stepper.range().first);
  const int64_t last = reader.FirstFrameFrom(stepper.range().last + 1) - 1;
  for (const int64_t code_id : sites.code_ids) {
    for (FrameScan frame(reader, {.code_id = code_id, .first_id = first, .last_id = last});
         frame.Next();)
      sites.stops.push_back({frame.call_event_id(), Stop::Phase::kAfter});
  }
  PutInOrder(sites.stops);
  sites.is_recorded = !sites.stops.empty();
  return sites;
}

// Variables are quick to read only forwards, so the way back is gone in stretches.
std::optional<Stop> FindHit(const std::vector<Stop>& stops, const Stop& from, const Stop& limit,
                            absl::FunctionRef<bool(const Stop&)> holds) {
  if (from < limit) {
    const auto end = std::ranges::upper_bound(stops, limit);
    const auto hit = std::find_if(std::ranges::upper_bound(stops, from), end, holds);
    return hit != end ? std::optional(*hit) : std::nullopt;
  }
  constexpr ptrdiff_t kLongestStretch = 4096;
  const auto first = std::ranges::lower_bound(stops, limit);
  auto end = std::ranges::lower_bound(stops, from);
  std::optional<Stop> hit;
  for (ptrdiff_t length = 1; !hit && end > first; length = std::min(2 * length, kLongestStretch)) {
    const auto start = end - std::min(length, end - first);
    for (auto stop = start; stop != end; ++stop) {
      if (holds(*stop)) hit = *stop;
    }
    end = start;
  }
  return hit;
}

}  // namespace sensorium::query
