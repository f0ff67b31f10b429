// The function's outline gives the conditions around the line, and the jumps that pass over it.
// Each case has the set of ways that its conditions went, and a focus adds every evaluation.
//
// The conditions are taken from the outermost in, up to the first that never let the line run.
// Before each come those that led to a jump past it. If the line ran, the evaluations shown are
// those before its last run; otherwise those of the call that came nearest.
#include "query/model/origin/line_reasons.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/shell_words.h"
#include "query/model/case_ways.h"
#include "query/model/failed_tests.h"
#include "query/model/origin/branch_outline.h"
#include "query/model/tables/scans.h"
#include "rt/abi/focus_spec.h"

namespace sensorium::query {
namespace {

using OutlineEntry = BranchOutline::Entry;

absl::StatusOr<std::string> FindRecordedFile(Recording& recording, const std::string& name) {
  constexpr size_t kFilesListed = 5;
  std::set<std::string> all;
  std::set<std::string> found;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    const std::string short_path = ShortPath(recording, code.file);
    if (short_path == name) return code.file;
    all.insert(short_path);
    if (abi::focus_spec::SelectsFile(name.c_str(), name.c_str() + name.size(), code.file.c_str()))
      found.insert(code.file);
  }
  if (found.size() == 1) return *found.begin();
  const std::vector<std::string> listed =
      found.empty() ? ClosestNames(name, {all.begin(), all.end()}, kFilesListed)
                    : std::vector(found.begin(), found.end());
  return absl::InvalidArgumentError(
      absl::StrCat("'", name,
                   found.empty() ? "' has no function that was called; the closest files are: "
                                 : "' fits several files: ",
                   text::ShortList(listed, kFilesListed)));
}

class LineJudge {
 public:
  LineJudge(Recording& recording, const Statements& statements, const Scope& scope,
            const BranchOutline& outline, LineReasons& reasons)
      : reader_(recording.reader()),
        statements_(statements),
        scope_(scope),
        outline_(outline),
        reasons_(reasons),
        facts_(outline.entries.size()) {
    ReadWays(CaseWays(recording));
    ReadRows();
  }

  void Judge() {
    using enum LineReasons::Verdict;
    if (!was_called_) {
      reasons_.verdict = kNotCalled;
      return;
    }
    const bool is_allowed = AddConditions();
    const bool has_all_rows = has_own_statement_ &&
                              !statements_.GapsOf(reasons_.code_ids, scope_.task_name()).Any() &&
                              !statements_.GapsOf(reasons_.code_ids).window;
    reasons_.verdict = reasons_.runs > 0             ? kRan
                       : is_blocked_ || has_all_rows ? kNotRun
                       : is_allowed                  ? kAllowed
                                                     : kUnknown;
    AddEvaluations();
  }

 private:
  struct Facts {
    bool went[2] = {};
    bool is_known = true;  // So a way that is not listed was not taken.
    int64_t last_row[2] = {};
  };

  void ReadWays(const CaseWays& ways) {
    std::map<BranchOutline::Position, std::set<bool>> leaves;
    std::set<int64_t> arms;
    for (const auto& [task, taken] : ways.taken()) {
      for (const uint32_t way : scope_.HasTask(task) ? taken : trace::Ways()) {
        const BranchPoint* point = ways.PointOf(way);
        if (point == nullptr || !reasons_.code_ids.contains(point->code_id)) continue;
        was_called_ = true;
        if (point->kind == abi::PointKind::kArm) arms.insert(point->line);
        if (point->kind == abi::PointKind::kCondition)
          leaves[{point->line, point->column}].insert(CaseWays::WasTrue(way));
      }
    }
    for (size_t index = 0; index < facts_.size(); ++index) {
      const OutlineEntry& entry = outline_.entries[index];
      Facts& facts = facts_[index];
      if (entry.kind == OutlineEntry::Kind::kArm) {
        const auto inside = [&](const OutlineEntry& arm) {
          return std::ranges::any_of(arms, [&](int64_t line) { return arm.lines[1].Has(line); });
        };
        facts.went[1] = inside(entry);
        facts.went[0] = std::ranges::any_of(outline_.entries, [&](const OutlineEntry& other) {
          return &other != &entry && other.kind == entry.kind && other.line == entry.line &&
                 inside(other);
        });
      }
      for (size_t leaf = 0; leaf < entry.leaves.size(); ++leaf) {
        const auto first = leaves.lower_bound(entry.leaves[leaf].start);
        const auto end = leaf + 1 < entry.leaves.size()
                             ? leaves.lower_bound(
                                   std::max(entry.leaves[leaf + 1].start, entry.leaves[leaf].start))
                             : leaves.upper_bound(std::max(entry.end, entry.leaves[leaf].start));
        if (first == end) continue;
        // One that holds other conditions, as in its arguments, cannot be told from them.
        facts.is_known &= std::next(first) == end;
        for (const bool outcome : std::next(first) == end ? first->second : std::set<bool>())
          facts.went[outcome ? 1 : 0] |= entry.leaves[leaf].settles[outcome ? 1 : 0];
      }
    }
  }

  // Conditions that share a line are in the same order in the outline and among the statements.
  std::map<int64_t, std::vector<size_t>> EntriesBySite() const {
    std::map<int64_t, std::vector<size_t>> by_site;
    std::map<std::pair<int64_t, int64_t>, size_t> earlier;
    for (const auto& [site, statement] : statements_.all()) {
      if (!reasons_.code_ids.contains(statement.code_id) || statement.kind != "condition") continue;
      const size_t nth = earlier[{statement.code_id, statement.line}]++;
      for (size_t index = 0, seen = 0; index < facts_.size(); ++index) {
        const OutlineEntry& entry = outline_.entries[index];
        if (entry.line != statement.line || entry.kind == OutlineEntry::Kind::kJump) continue;
        if (entry.kind == OutlineEntry::Kind::kArm || seen++ == nth) by_site[site].push_back(index);
      }
    }
    return by_site;
  }

  // Of `if (a) b;` it is the `b` that is asked about.
  std::set<int64_t> SitesOfLine() const {
    std::set<int64_t> sites[2];
    for (const auto& [site, statement] : statements_.all()) {
      if (reasons_.code_ids.contains(statement.code_id) && statement.line == reasons_.line)
        sites[statement.kind == "condition" ? 1 : 0].insert(site);
    }
    const std::vector<BranchOutline::Way> ways = outline_.WaysTo(reasons_.line);
    const bool guards_itself =
        !ways.empty() && outline_.entries[ways.back().entry].line == reasons_.line;
    return sites[sites[0].empty() && !guards_itself ? 1 : 0];
  }

  void ReadRows() {
    const std::set<int64_t> own_sites = SitesOfLine();
    entries_by_site_ = EntriesBySite();
    has_own_statement_ = !own_sites.empty();
    if (!has_own_statement_ && entries_by_site_.empty()) return;
    for (EventScan rows(reader_, {.first_id = scope_.first_event_id(),
                                  .last_id = scope_.last_event_id(),
                                  .kinds = {trace::EventKind::kLine, trace::EventKind::kReturn},
                                  .code_ids = reasons_.code_ids});
         rows.Next();) {
      if (!scope_.HasEvent(rows.thread_id(), rows.id())) continue;
      const trace::Payload row = rows.Decode();
      if (own_sites.contains(row.site.value_or(0))) {
        ++reasons_.runs;
        reasons_.last_run = rows.id();
      }
      const auto entries = entries_by_site_.find(row.site.value_or(0));
      if (entries == entries_by_site_.end()) continue;
      for (const size_t index : entries->second) {
        Facts& facts = facts_[index];
        const int outcome = row.condition.value_or(facts.went[1]) ? 1 : 0;
        facts.went[outcome] = facts.is_known = true;
        facts.last_row[outcome] = rows.id();
      }
    }
  }

  void Add(BranchOutline::Way way, trace::OptionalInt jump_line) {
    if (std::ranges::count(shown_, way.entry) > 0) return;
    const OutlineEntry& entry = outline_.entries[way.entry];
    const Facts& facts = facts_[way.entry];
    shown_.push_back(way.entry);
    reasons_.conditions.push_back({entry.line, entry.kind == OutlineEntry::Kind::kArm, way.outcome,
                                   facts.went[1], facts.went[0], jump_line, std::nullopt});
  }

  bool Went(BranchOutline::Way way, bool outcome) const {
    return facts_[way.entry].went[outcome ? 1 : 0];
  }

  // Those of the jumps that start in these lines, as far as they were evaluated.
  void AddJumps(int64_t after_line, int64_t before_line) {
    for (const OutlineEntry& jump : outline_.entries) {
      if (jump.kind != OutlineEntry::Kind::kJump || !jump.lines[1].Has(reasons_.line) ||
          jump.line < after_line || jump.line >= before_line)
        continue;
      // A jump in one branch does not pass over the other.
      const std::vector<BranchOutline::Way> ways = outline_.WaysTo(jump.guard);
      const auto is_other_branch = [&](BranchOutline::Way way) {
        const OutlineEntry& entry = outline_.entries[way.entry];
        return entry.lines[way.outcome ? 0 : 1].Has(reasons_.line) ||
               (entry.kind == OutlineEntry::Kind::kArm && !entry.lines[1].Has(reasons_.line) &&
                jump.lines[1].last != outline_.last_line);
      };
      if (std::ranges::any_of(ways, is_other_branch)) continue;
      bool was_always_taken = true;
      for (const BranchOutline::Way way : ways) {
        if (std::ranges::count(shown_, way.entry) > 0 &&
            outline_.entries[way.entry].lines[way.outcome ? 1 : 0].Has(reasons_.line))
          continue;
        was_always_taken &=
            Went(way, way.outcome) && !Went(way, !way.outcome) && facts_[way.entry].is_known;
        if (Went(way, true) || Went(way, false)) Add({way.entry, !way.outcome}, jump.line);
        if (!Went(way, way.outcome)) break;
      }
      is_blocked_ |= was_always_taken && reasons_.runs == 0;
      if (is_blocked_) return;
    }
  }

  // Returns whether each was seen to let the line run.
  bool AddConditions() {
    int64_t reached = 0;
    bool is_allowed = true;
    for (const BranchOutline::Way way : outline_.WaysTo(reasons_.line)) {
      const int64_t line = outline_.entries[way.entry].line;
      AddJumps(std::exchange(reached, line), line);
      if (is_blocked_) return false;
      Add(way, std::nullopt);
      is_allowed &= Went(way, way.outcome);
      is_blocked_ = reasons_.runs == 0 && !Went(way, way.outcome) && Went(way, !way.outcome) &&
                    facts_[way.entry].is_known;
      if (is_blocked_) return false;
    }
    AddJumps(reached, reasons_.line);
    return is_allowed && !is_blocked_;
  }

  void AddEvaluations() {
    int64_t anchor = reasons_.last_run.value_or(0);
    for (size_t index = shown_.size(); anchor == 0 && index-- > 0;)
      anchor = std::ranges::max(facts_[shown_[index]].last_row);
    const std::optional<trace::Event> event = reader_.FindEvent(anchor);
    if (!event || !event->frame_id) return;
    size_t missing = shown_.size();
    for (EventScan rows(reader_, {.last_id = anchor,
                                  .inside_frame = event->frame_id,
                                  .kinds = {trace::EventKind::kLine},
                                  .newest_first = true});
         missing > 0 && rows.Next();) {
      const trace::Event row = rows.Read();
      const auto entries = entries_by_site_.find(row.payload.site.value_or(0));
      for (size_t index = 0; entries != entries_by_site_.end() && index < shown_.size(); ++index) {
        std::optional<ValueStep>& evaluation = reasons_.conditions[index].evaluation;
        if (evaluation || std::ranges::count(entries->second, shown_[index]) == 0) continue;
        ValueStep step = {.event = row, .qualname = reasons_.function, .line = row.line};
        SetCondition(row.payload, step);
        evaluation = std::move(step);
        --missing;
      }
    }
  }

  trace::Reader& reader_;
  const Statements& statements_;
  const Scope& scope_;
  const BranchOutline& outline_;
  LineReasons& reasons_;
  std::vector<Facts> facts_;
  std::map<int64_t, std::vector<size_t>> entries_by_site_;
  std::vector<size_t> shown_;  // The entry of each of the conditions.
  bool was_called_ = false;
  bool has_own_statement_ = false;
  bool is_blocked_ = false;
};

}  // namespace

absl::StatusOr<LineReasons> FindLineReasons(Recording& recording, const Statements& statements,
                                            const Scope& scope, const std::string& file,
                                            int64_t line) {
  SENSORIUM_ASSIGN(const std::string path, FindRecordedFile(recording, file));
  LineReasons reasons;
  reasons.file = ShortPath(recording, path);
  reasons.line = line;
  const std::map<int64_t, BranchOutline> outlines = ReadBranchOutlines(recording);
  // A lambda's lines lie within its function's.
  const BranchOutline* innermost = nullptr;
  int64_t first_line = 0;
  for (const auto& [code_id, outline] : outlines) {
    const trace::Code& code = recording.reader().CodeOf(code_id);
    if (code.file != path || line < code.first_line || line > outline.last_line ||
        code.first_line < first_line)
      continue;
    if (std::exchange(first_line, code.first_line) != code.first_line) reasons.code_ids.clear();
    reasons.code_ids.insert(code_id);
    reasons.function = code.qualname;
    innermost = &outline;
  }
  if (innermost == nullptr) {
    if (!outlines.empty()) reasons.verdict = LineReasons::Verdict::kNotCalled;
  } else if (innermost->has_entries) {
    LineJudge(recording, statements, scope, *innermost, reasons).Judge();
  } else {
    reasons.lacks_outline = true;
  }
  return reasons;
}

}  // namespace sensorium::query
