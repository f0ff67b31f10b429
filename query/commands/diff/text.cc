#include <map>
#include <span>
#include <vector>

#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/commands/diff/diff.h"
#include "query/format/rows.h"
#include "query/model/language/value_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostListed = 12;
constexpr size_t kMostStreamsNamed = 4;
constexpr size_t kMostCallChanges = 5;

std::string In(const std::string& stream) { return stream.empty() ? "" : " in " + stream; }

std::string Where(const Divergence& found) {
  if (found.IsExact()) return absl::StrCat("at causal step ", found.step, In(found.stream));
  if (!found.latest_step) {
    return absl::StrCat("at or after causal step ", found.step, In(found.stream));
  }
  return absl::StrCat("between causal steps ", found.step, " and ", *found.latest_step,
                      In(found.stream));
}

std::string WhatIsEqual(const RunComparison& comparison) {
  std::vector<std::string> parts;
  if (comparison.tasks.equal > 0) {
    parts.push_back(absl::StrCat(comparison.tasks.equal, " task stream(s)"));
  }
  if (comparison.threads.equal > 0) {
    parts.push_back(absl::StrCat(comparison.threads.equal, " other thread(s)"));
  }
  return absl::StrCat("the same ", comparison.steps, " causal step(s)",
                      comparison.hashes_all_calls ? ", stored or not" : "",
                      parts.empty() ? "" : ", with ", absl::StrJoin(parts, " and "));
}

std::string Headline(const RunComparison& comparison) {
  if (comparison.verdict == CompareVerdict::kRefused) return " -- nothing was compared";
  if (comparison.verdict == CompareVerdict::kMatch) {
    return absl::StrCat(comparison.relied_on_moves ? " modulo location" : "", " -- ",
                        WhatIsEqual(comparison));
  }
  if (!comparison.divergences.empty()) return " " + Where(comparison.divergences.front());
  for (const auto& [tally, kind] :
       {std::pair(&comparison.tasks, "tasks"), std::pair(&comparison.threads, "threads")}) {
    if (tally->Differs()) return absl::StrCat(" -- the ", kind, " differ");
  }
  if (!comparison.calls_in_other_files.empty()) return " -- the same names, in other files";
  if (!comparison.initialisers.differing.empty()) return " in an initialiser";
  return " in values only -- " + WhatIsEqual(comparison);
}

void WriteDivergence(const Divergence& found, AnswerText& page) {
  if (!found.IsExact()) {
    page.Line("  the first difference lies among steps that were counted, not stored");
  }
  for (const ShownStep& step : found.common) page.Line("  common  ", step.Text());
  if (found.a.step || found.b.step || found.a.ended || found.b.ended) {
    if (!found.IsExact()) page.Line("  step ", found.latest_step.value_or(0), " does differ:");
    page.Line("  A:      ", found.a.Text());
    page.Line("  B:      ", found.b.Text());
  }
  for (const CountDifference& count : found.counts) {
    page.Line("  calls of ", count.qualname, count.file.empty() ? "" : "  (" + count.file + ")",
              ": ", count.calls_in_a, " in A, ", count.calls_in_b, " in B");
  }
  if (const int64_t more = found.functions_with_other_counts - std::ssize(found.counts); more > 0) {
    page.Line("  and ", more, " more function(s) with other counts");
  }
  if (found.a.drill_command) page.Line("drill into A: ", *found.a.drill_command);
  if (found.b.drill_command) page.Line("drill into B: ", *found.b.drill_command);
  if (found.a.rerecord_command) page.Line("store A whole with: ", *found.a.rerecord_command);
  if (found.b.rerecord_command) page.Line("store B whole with: ", *found.b.rerecord_command);
}

void WriteSurplus(const char* kind, const StreamTally& tally, AnswerText& page) {
  if (!tally.Differs()) return;
  page.Line(kind, ", by name and hash: ", tally.equal, " the same",
            tally.other_calls.empty()
                ? ""
                : absl::StrCat(", ", tally.other_calls.size(), " with other calls"));
  for (const auto& [names, side] :
       {std::pair(&tally.only_in_a, "A"), std::pair(&tally.only_in_b, "B")}) {
    if (!names->empty()) page.Line("  only in ", side, ": ", text::ShortList(*names, kMostListed));
  }
}

template <typename Item, typename Describe>
void WriteSome(const char* label, const std::vector<Item>& items, const Describe& describe,
               AnswerText& page) {
  for (size_t i = 0; i < std::min(items.size(), kMostListed); ++i) {
    page.Line("  ", label, ": ", describe(items[i]));
  }
  if (items.size() > kMostListed) page.Line("  +", items.size() - kMostListed, " more ", label);
}

std::string MoveText(const Move& move) {
  return absl::StrCat(move.qualname, "  ", move.from, " -> ", move.to);
}

void WriteMoves(const Moves& moves, AnswerText& page) {
  const auto place = [](const FunctionPlace& function) {
    return absl::StrCat(function.qualname, "  ", function.file);
  };
  const bool none = moves.moved.empty() && moves.removed.empty() && moves.added.empty() &&
                    moves.unpaired.empty() && moves.module_bodies_dropped == 0;
  page.Line("moves:", none ? " none" : "");
  WriteSome("moved", moves.moved, MoveText, page);
  WriteSome("removed", moves.removed, place, page);
  WriteSome("added", moves.added, place, page);
  WriteSome("unpaired", moves.unpaired, place, page);
  if (moves.module_bodies_dropped > 0) {
    page.Line("  left out: the <module> steps of ", moves.module_bodies_dropped,
              " file(s) that only one side has");
  }
}

void WriteValues(const ValueComparison& values, const lang::Language& language, AnswerText& page) {
  if (const auto& first = values.first) {
    page.Line("values: first differ at causal step ", first->step, In(first->stream));
    for (const auto& [side, label] : {std::pair(&first->a, "A"), std::pair(&first->b, "B")}) {
      std::string value = side->value ? "=" : " unchanged";
      if (side->value) AppendValue(language, *side->value, Detail::kBrief, value);
      page.Line("  ", label, ":      ", side->step.Text(), "  ", first->place, value);
    }
    page.Line("drill into A: ", first->a.drill_command);
    page.Line("drill into B: ", first->b.drill_command);
  } else {
    page.Line("values: no argument or result differs, addresses aside, in the ",
              values.steps_compared, " common step(s) that both stored");
  }
  if (values.steps_with_missing_values > 0) {
    page.Line("  ", values.steps_with_missing_values, " step(s) lacked some value on one side");
  }
  if (values.first_taken_for_address) {
    page.Line("  ", values.taken_for_addresses,
              " integer(s) or text(s) do differ, but look like addresses; the first is ",
              *values.first_taken_for_address);
  }
  if (values.calls_not_stored == 0) return;
  page.Line("  the values of ", values.calls_not_stored,
            " call(s) were not stored, so not compared");
  if (values.rerecord_a) page.Line("store A whole with: ", *values.rerecord_a);
  if (values.rerecord_b) page.Line("store B whole with: ", *values.rerecord_b);
}

void WriteVerdictChanges(const std::vector<VerdictChange>& changes, AnswerText& page) {
  constexpr size_t kMostOfOneKind = 20;
  if (changes.empty()) return;
  page.Line("changed from A to B:");
  // Many fixed cases must not hide one that broke.
  std::map<std::string, std::vector<std::string>> by_kind;
  for (const VerdictChange& change : changes)
    by_kind[change.a + " -> " + change.b].push_back(change.task.value_or("the process"));
  for (const auto& [kind, names] : by_kind) {
    for (size_t i = 0; i < std::min(names.size(), kMostOfOneKind); ++i)
      page.Line("  ", names[i], ": ", kind);
    if (names.size() > kMostOfOneKind)
      page.Line("  +", names.size() - kMostOfOneKind, " more: ", kind);
  }
}

void WriteResultDifference(const ResultDifference& difference, const lang::Language& language,
                           AnswerText& page) {
  constexpr RowStyle kStyle = {.density = {.small = 60, .room = 80, .text = 80, .changes = 100}};
  for (const auto& [call, label] : {std::pair(&difference.a, "A"), {&difference.b, "B"}}) {
    Abridger abridger(language);
    page.Line("    ", label, ": ", FormatActivation(*call, kStyle, abridger));
  }
  if (!difference.place) return;
  const auto text_of = [&](const std::optional<trace::Value>& value) {
    std::string text = value ? "" : "unchanged";
    if (value) AppendValue(language, *value, Detail::kBrief, text);
    return text;
  };
  const std::string in_a = text_of(difference.place->a);
  const std::string in_b = text_of(difference.place->b);
  // The rows say it, unless they may have cut it.
  if (difference.place->place == "result" &&
      std::max(in_a.size(), in_b.size()) <= kStyle.density.small)
    return;
  page.Line("      ", difference.place->place, ": ", in_a, " in A, ", in_b, " in B");
}

void WriteStreamNames(const char* what, const std::vector<std::string>& names, AnswerText& page) {
  if (!names.empty())
    page.Line("  ", what, " (", names.size(), "): ", text::ShortList(names, kMostStreamsNamed));
}

void WriteResults(const ResultComparison& results, const lang::Language& language,
                  AnswerText& page) {
  if (results.shown.empty()) {
    page.Line("results: none differs, addresses aside, among the stored calls that both made");
  } else {
    page.Line("results that differ, in order; the first of each function:");
  }
  for (const StreamResults& stream : results.shown) {
    page.Line("  in ", stream.stream, ":");
    for (const ResultDifference& difference : stream.differences)
      WriteResultDifference(difference, language, page);
    if (stream.has_more) page.Line("    ... and more");
  }
  WriteStreamNames("other results too", results.other_results, page);
  WriteStreamNames("the same results, from other calls", results.same_results, page);
  WriteStreamNames("compared only in part, for calls that were not stored", results.not_whole,
                   page);
  if (results.rerecord_a) page.Line("store A whole with: ", *results.rerecord_a);
  if (results.rerecord_b) page.Line("store B whole with: ", *results.rerecord_b);
  if (results.calls.empty()) return;
  page.Line("calls that were added, removed or moved:");
  const size_t shown = std::min(results.calls.size(), kMostCallChanges);
  for (const CallChange& change : std::span(results.calls).first(shown)) {
    std::vector<std::string> parts;
    if (change.cases > 0)
      parts.push_back(absl::StrCat(change.calls_in_a, " in A, ", change.calls_in_b, " in B, over ",
                                   change.cases, " case(s)"));
    if (change.moved_in > 0)
      parts.push_back(absl::StrCat("moved in ", change.moved_in, " stream(s)"));
    page.Line("  ", change.qualname, ": ", absl::StrJoin(parts, "; "));
  }
  if (const int64_t more = results.functions_with_other_calls - static_cast<int64_t>(shown);
      more > 0)
    page.Line("  +", more, " more function(s)");
}

void WriteInitialisers(const InitialiserComparison& initialisers, AnswerText& page) {
  if (initialisers.compared + initialisers.on_one_side == 0) return;
  page.Line("initialisers: ", initialisers.compared, " ran on both sides and were compared; ",
            initialisers.on_one_side, " ran on one, and were not");
  WriteSome("other calls under", initialisers.differing, std::identity(), page);
}

void WriteSide(const char* label, const ComparedRun& side, AnswerText& page) {
  WriteRunHeader(side.run, page);
  page.Line("  is ", label, ", ",
            side.task ? "task " + *side.task
                      : absl::StrCat("main thread ", side.main_thread,
                                     side.main_thread_is_inferred ? " (INFERRED)" : " (recorded)"));
}

}  // namespace

void WriteComparison(const char* label, const RunComparison& comparison,
                     const lang::Language& language, AnswerText& page) {
  WriteVerdictChanges(comparison.verdict_changes, page);
  const bool leads_with_results = !comparison.verdict_changes.empty();
  if (comparison.results && leads_with_results) WriteResults(*comparison.results, language, page);
  page.Line(label, VerdictWord(comparison.verdict), Headline(comparison));
  for (const std::string& reason : comparison.refusals) page.Line("  - ", reason);
  if (comparison.verdict != CompareVerdict::kRefused) {
    for (const Divergence& found : comparison.divergences) {
      if (&found != &comparison.divergences.front()) page.Line("they also part ", Where(found));
      WriteDivergence(found, page);
    }
    WriteSurplus("tasks", comparison.tasks, page);
    WriteSurplus("threads", comparison.threads, page);
    if (comparison.results && !leads_with_results)
      WriteResults(*comparison.results, language, page);
    if (!comparison.calls_in_other_files.empty()) {
      page.Line("functions called in other files; diff --ignore-moves overlooks a plain move:");
      WriteSome("file", comparison.calls_in_other_files, MoveText, page);
    }
    WriteInitialisers(comparison.initialisers, page);
    if (comparison.moves) WriteMoves(*comparison.moves, page);
    if (comparison.values) WriteValues(*comparison.values, language, page);
  }
  for (const std::string& note : comparison.notes) page.Line("note: ", note);
}

std::string ToText(const DiffAnswer& answer) {
  AnswerText page;
  WriteSide("A", answer.a, page);
  WriteSide("B", answer.b, page);
  WriteComparison("verdict: ", answer.comparison, *answer.a.run.language, page);
  if (answer.comparison.verdict == CompareVerdict::kMatch) {
    page.Line("not compared: ",
              answer.comparison.values    ? ""
              : answer.comparison.results ? "arguments, "
                                          : "values, ",
              answer.comparison.hashes_all_calls ? "signal handlers, " : "",
              "timing, and LINE, YIELD and RESUME rows",
              answer.a.task ? "; nothing is claimed of the rest of the run" : "");
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
