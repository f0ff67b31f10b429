#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/list.h"
#include "query/commands/doctor/doctor.h"
#include "query/format/budgeted_text.h"
#include "query/format/failure_words.h"
#include "query/format/leak_report.h"
#include "query/format/raises.h"
#include "query/format/rows.h"
#include "query/format/value_path.h"

namespace sensorium::query {
namespace {

using Kind = trace::Failure::Kind;

// The priority of a list's best row, and what each later one adds. So the lists take turns, and no
// one of them uses up the budget.
struct Priority {
  int Of(size_t rank) const {
    return first + (step * static_cast<int>(std::min<size_t>(rank, 100'000)));
  }

  int first;
  int step;
};

constexpr Priority kFailureText = {0, 2};
constexpr Priority kStack = {1, 6};
constexpr Priority kFailedChildren = {4, 5};
constexpr Priority kWaits = {0, 1};
constexpr Priority kSuspects = {2, 1};
constexpr Priority kSuspectsCalls = {5, 3};
constexpr Priority kClueCalls = {7, 4};
constexpr Priority kCommands = {9, 10};
constexpr Priority kDirectCalls = {10, 7};
constexpr Priority kDropped = {11, 12};
constexpr Priority kOtherThreads = {11, 3};
constexpr Priority kDeeperCalls = {12, 4};
constexpr Priority kLastWords = {8, 8};
constexpr Priority kOtherFailures = {14, 7};
constexpr Priority kSanitizerReport = {15, 3};
constexpr Priority kHighlights = {18, 10};
constexpr Priority kOutput = {22, 8};
constexpr int kOrigin = -1;
constexpr int kAdvice = 2;
constexpr int kMoreLeaks = 5;
constexpr int kValuePath = 2;
constexpr int kBanner = 13;

constexpr size_t kLongestName = 160;
constexpr size_t kLongestLine = 240;
constexpr size_t kLongestSource = 140;
constexpr size_t kMostLinesOffered = 200;
constexpr size_t kNamesListed = 4;
constexpr size_t kFramesOfAChild = 2;

constexpr RowStyle kInnermostStyle = {
    8, {.small = 100, .room = 200, .text = 200, .drops_every_scope = true, .is_budgeted = true}};
constexpr RowStyle kClueStyle = {8,
                                 {.small = 60,
                                  .room = 80,
                                  .text = 200,
                                  .changes = 200,
                                  .drops_every_scope = true,
                                  .is_budgeted = true}};
constexpr RowStyle kPlainStyle = {6,
                                  {.small = 70,
                                   .room = 90,
                                   .text = 80,
                                   .changes = 80,
                                   .drops_every_scope = true,
                                   .is_budgeted = true}};

std::string CountsText(const std::vector<CallCount>& counts) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const CallCount& count : counts) {
    items.push_back(absl::StrCat(
        text::Clipped(count.qualname, kLongestName / 2), " ×", count.calls,
        count.most_elsewhere > 0 ? absl::StrCat(" (at most ", count.most_elsewhere, ")") : ""));
  }
  return text::ShortList(items, kNamesListed);
}

bool IsWithheld(const trace::Value& value) {
  return value.withheld || std::ranges::any_of(value.parts, IsWithheld);
}

bool HasWithheld(const Activation& call) {
  if (std::ranges::any_of(call.call.bindings, IsWithheld)) return true;
  return call.result && (std::ranges::any_of(call.result->bindings, IsWithheld) ||
                         (call.result->result && IsWithheld(*call.result->result)));
}

bool ShowsEntryValues(const StackFrame& frame) {
  return frame.is_from_entry && !frame.activation.call.bindings.empty();
}

// Then the heading says it once.
bool HasOnlyEntryValues(const std::vector<StackFrame>& stack) {
  return std::ranges::any_of(stack, ShowsEntryValues) &&
         std::ranges::all_of(stack, &StackFrame::is_from_entry);
}

const char* EntryRemark(const std::vector<StackFrame>& stack) {
  return HasOnlyEntryValues(stack) ? " (values as at each call's entry):" : ":";
}

class DoctorWriter {
 public:
  DoctorWriter(const DoctorAnswer& answer, BudgetedText& sheet)
      : answer_(answer), sheet_(sheet), page_(sheet.page()), abridger_(answer.run) {}

  void Write() {
    RunHeader header = answer_.run;
    if (header.truncation && !header.is_about_whole_case && !sheet_.Offer(kBanner, "note"))
      header.truncation.reset();
    WriteRunHeader(header, page_);
    if (!answer_.origin.empty() && sheet_.Offer(kOrigin, "note")) page_.Line(answer_.origin);
    if (!answer_.finding.empty()) page_.Line(answer_.finding);
    if (answer_.diagnosis) {
      const Diagnosis& found = *answer_.diagnosis;
      if (answer_.finding.empty()) WriteFailure(found);
      WriteHowItIsKnown(found);
      if (answer_.fault) WriteFault(*answer_.fault, found);
      WriteWaits(found);
      if (found.leaks) WriteLeaks(*found.leaks, kMoreLeaks, sheet_);
      WriteSuspects();
      WriteValuePath(answer_.run, answer_.value_path, kValuePath, sheet_);
      WriteStacks(found);
      WriteCalls(found);
      WriteDropped(found);
      WriteOutput(found);
      WriteHighlights(found.highlights);
      if (answer_.comparison) WriteComparison(*answer_.comparison);
    }
    WriteOtherFailures();
    if (shows_withheld_)
      page_.Line(
          "to see a value withheld for its name, record with that name in SENSORIUM_REDACT_ALLOW");
    sheet_.Heading("next:");
    for (size_t i = 0; i < answer_.next_commands.size(); ++i) {
      if (sheet_.Offer(kCommands.Of(i), "command")) page_.Line("  ", answer_.next_commands[i]);
    }
  }

 private:
  // The bar marks the program's own words, which can then pass for none of ours.
  void Quote(const std::vector<std::string>& lines, Priority priority, const char* noun,
             bool last_is_best = false) {
    const size_t offered = std::min(lines.size(), kMostLinesOffered);
    sheet_.PassOver(lines.size() - offered, noun);
    for (size_t i = 0; i < offered; ++i) {
      if (sheet_.Offer(priority.Of(last_is_best ? offered - 1 - i : i), noun)) {
        page_.Line("  | ", text::Clipped(lines[i], kLongestLine));
      }
    }
  }

  std::string RowOf(const lang::Raise& raise) const {
    std::string row;
    FormatEventRow(abridger_.language(), raise.origin, raise.qualname, Detail::kBrief, row);
    return row;
  }

  // Returns the row of `call`, noting whether it shows a value withheld by name.
  std::string Noted(const Activation& call, std::string row) {
    shows_withheld_ |= absl::StrContains(row, "<redacted") && HasWithheld(call);
    return row;
  }

  void WriteFailure(const Diagnosis& found) {
    const trace::Failure& failure = found.test.failure;
    const Process& process = answer_.process;
    page_.Line(failure.kind == Kind::kSnapshot ? "SNAPSHOT " : "FAILED ",
               text::Clipped(TestName(found.test, process), kLongestName), ": ",
               FailureHeadline(failure, process),
               found.thread ? " on thread " + *found.thread : "");
    if (IsFailedCheck(failure)) {
      Quote(absl::StrSplit(failure.text, '\n', absl::SkipWhitespace()), kFailureText,
            "assertion line");
    }
    if (found.raise && sheet_.Offer(kFailureText.first, "note")) {
      page_.Line(failure.kind == Kind::kFatal ? "uncaught: " : "thrown: ", RowOf(*found.raise));
    }
    if (found.first_raise && sheet_.Offer(kFailureText.first, "note")) {
      page_.Line("first thrown: ", RowOf(*found.first_raise),
                 found.first_raise_thread ? "  [on thread " + *found.first_raise_thread + "]" : "");
    }
    if (failure.kind == Kind::kFatal && absl::StrContains(failure.text, "-use-after-") &&
        sheet_.Offer(kAdvice, "note")) {
      page_.Line("the dead object's fields below are what its memory held, not its last values");
    }
    if (process.parent_run && sheet_.Offer(kBanner, "note"))
      page_.Line("its parent is run ", *process.parent_run);
    for (size_t i = 0; const trace::Failure& other : found.test.others) {
      if (other.kind == Kind::kAssertion && sheet_.Offer(kOtherFailures.Of(i++), "other failure")) {
        page_.Line(failure.kind == Kind::kSnapshot ? "failed before that: " : "also: ",
                   FailureInOneLine(other, process));
      }
    }
  }

  void WriteHowItIsKnown(const Diagnosis& found) {
    using Unknown = Diagnosis::Unknown;
    if (answer_.process.untraced) {
      page_.Line("it ran no traced code, so only its output is on record");
    } else if (found.unknown == Unknown::kCase) {
      page_.Line("cannot tell which test case failed, so no case's calls are shown");
    } else if (found.unknown == Unknown::kProcess) {
      page_.Line("cannot tell which of the test's ", answer_.processes_of_test,
                 " processes went wrong, so no process's calls are shown");
    } else if (found.unknown == Unknown::kMoment && sheet_.Offer(kAdvice, "note")) {
      page_.Line(answer_.processes_of_test > 1
                     ? absl::StrCat("of the test's ", answer_.processes_of_test,
                                    " processes, its report is inferred to be about this one")
                     : "no test cases were recorded, so the process is the unit and the failing "
                       "moment may be missing");
    }
    if (!answer_.cases_inferred_from.empty() && sheet_.Offer(kAdvice, "note")) {
      page_.Line("cases inferred from ", absl::StrJoin(answer_.cases_inferred_from, " and "),
                 "; --test-fn overrides");
    }
    if (found.unknown != Unknown::kNothing && !answer_.has_output && sheet_.Offer(kBanner, "note"))
      page_.Line("its output was not recorded");
  }

  void WriteFault(const Fault& fault, const Diagnosis& found) {
    if (!sheet_.Offer(kFailureText.first, "note")) return;
    if (fault.source) page_.Line("    ", text::Clipped(*fault.source, kLongestSource));
    std::vector<trace::Value> operands;
    for (const trace::Value& operand : fault.operands) {
      operands.push_back(
          Abridger(answer_.run)
              .Shorten(operand, found.stack.front().activation.qualname, kPlainStyle.density));
    }
    if (fault.address) page_.Line("  it accessed address ", *fault.address);
    if (operands.empty()) return;
    page_.Line("  with ", FormatBindings(abridger_.language(), operands),
               fault.operands_from_entry ? "  [values at entry]" : "");
  }

  void WriteWaits(const Diagnosis& found) {
    if (found.wait && sheet_.Offer(kFailureText.first, "note")) page_.Line("thread ", *found.wait);
    for (size_t nth = 0; const ThreadStack& thread : found.other_threads) {
      if (thread.wait && sheet_.Offer(kWaits.Of(nth++), "thread"))
        page_.Line("thread ", thread.name, " ", *thread.wait);
    }
  }

  void WriteSuspect(const ShownSuspect& shown, size_t rank) {
    const trace::Suspect& suspect = shown.suspect;
    page_.Line("  ", rank + 1, ". ", text::Clipped(suspect.function, kLongestName), " at ",
               suspect.file, ":", suspect.line);
    if (shown.source) page_.Line("       ", text::Clipped(*shown.source, kLongestSource));
    if (shown.experiment) page_.Line("     ", *shown.experiment);
    if (!suspect.evidence.empty()) page_.Line("     ", absl::StrJoin(suspect.evidence, "; "));
    if (suspect.cure && suspect.cure->command) page_.Line("     ", *suspect.cure->command);
    if (!shown.call || IsOnStack(*shown.call) || !sheet_.Offer(kSuspectsCalls.Of(rank), "call"))
      return;
    page_.Line("     ", Noted(*shown.call, FormatActivation(*shown.call, kPlainStyle, abridger_)));
  }

  bool IsOnStack(const Activation& call) const {
    return answer_.diagnosis && answer_.diagnosis->window.shown_elsewhere.contains(call.frame.id);
  }

  void WriteSuspects() {
    const std::optional<trace::Explanation>& explanation = answer_.explanation;
    for (const std::string& finding : explanation ? explanation->findings : trace::Texts()) {
      if (sheet_.Offer(kFailureText.first, "note")) page_.Line(finding);
    }
    sheet_.Heading("suspects (ranked by evidence; not a verdict):");
    for (size_t rank = 0; rank < std::min(answer_.suspects.size(), kSuspectsInText); ++rank) {
      if (!sheet_.Offer(kSuspects.Of(rank), "suspect")) break;
      WriteSuspect(answer_.suspects[rank], rank);
    }
    sheet_.Heading("");
    if (!explanation || !sheet_.Offer(kAdvice, "note")) return;
    page_.Line("experiments on run ", explanation->run, ": ", explanation->made, " made, ",
               explanation->passed, " changes passed, ", explanation->inconclusive,
               " inconclusive, ", explanation->untried, " untried");
  }

  void WriteFrame(const StackFrame& frame, const RowStyle& style, const char* indent,
                  Abridger& abridger, bool tells_entry = true) {
    const Activation& activation = frame.activation;
    page_.Line(indent, "f", activation.frame.id, " ",
               Noted(activation, FormatCall(activation.qualname, activation.call, style, abridger)),
               " at ", frame.file, LineAfterFile(frame.line, frame.has_only_last_line),
               tells_entry && ShowsEntryValues(frame) ? "  [values at entry]" : "");
    for (const std::vector<std::string>& names : frame.aliases) {
      page_.Line(indent, "  ", absl::StrJoin(names, " and "), " are one object");
    }
    if (const Fold& fold = frame.callers_folded; fold.frames > 0) {
      page_.Line(indent, "... ", fold.frames, " frames folded",
                 fold.is_sampled ? "; at both ends: " : ": ",
                 text::ShortList(fold.functions, kNamesListed));
    }
  }

  void WriteStacks(const Diagnosis& found) {
    sheet_.Heading(absl::StrCat(found.stack_is_of_raise ? "stack at the throw" : "stack",
                                ", innermost first", EntryRemark(found.stack)));
    RowStyle innermost = kInnermostStyle;
    innermost.density.keeps_nulls = found.test.failure.kind == Kind::kFatal && !found.raise;
    for (size_t i = 0; i < found.stack.size(); ++i) {
      // The first few come quickly, and then the outermost, which says what was being done.
      const size_t rank = i + 1 == found.stack.size() ? std::min<size_t>(i, 2) : i;
      if (sheet_.Offer(kStack.Of(rank) / (rank < 8 ? 2 : 1), "frame"))
        WriteFrame(found.stack[i], i == 0 ? innermost : kPlainStyle, "  ", abridger_,
                   !HasOnlyEntryValues(found.stack));
    }
    for (size_t nth = 0; const ThreadStack& thread : found.other_threads) {
      sheet_.Heading(
          absl::StrCat("thread ", thread.name, " at the same moment", EntryRemark(thread.stack)));
      for (size_t i = 0; i < thread.stack.size(); ++i) {
        if (sheet_.Offer(kOtherThreads.Of(nth + (3 * i)), "frame"))
          WriteFrame(thread.stack[i], kPlainStyle, "  ", abridger_,
                     !HasOnlyEntryValues(thread.stack));
      }
      ++nth;
    }
  }

  void WriteCallList(const std::string& title, const std::vector<EarlierCall>& calls,
                     Priority priority) {
    const bool has_clues = std::ranges::any_of(calls, &EarlierCall::holds_clue);
    sheet_.Heading(
        absl::StrCat(title, has_clues ? " (* has a value that the failure mentions):" : ":"));
    std::set<int64_t> counted;
    for (const EarlierCall& call : calls) {
      if (!sheet_.Offer((call.holds_clue ? kClueCalls : priority).Of(call.rank), "call")) continue;
      const bool tells_count =
          call.calls > 1 && counted.insert(call.activation.frame.code_id).second;
      page_.Line(call.holds_clue ? "* " : "  ",
                 Noted(call.activation,
                       FormatActivation(call.activation, call.holds_clue ? kClueStyle : kPlainStyle,
                                        abridger_)),
                 tells_count ? absl::StrCat("  [called ", call.calls, " times]") : "",
                 call.other_thread ? "  [on thread " + *call.other_thread + "]" : "");
    }
  }

  void WriteCalls(const Diagnosis& found) {
    const LeadUp& lead_up = found.lead_up;
    WriteCallList(
        absl::StrCat("calls by ", text::Clipped(lead_up.test_frame.value_or(""), kLongestName)),
        lead_up.direct, kDirectCalls);
    std::vector<EarlierCall> deeper = lead_up.deeper;
    std::erase_if(deeper, [&](const EarlierCall& call) {
      return !call.other_thread && !call.holds_clue &&
             std::ranges::any_of(answer_.suspects | std::views::take(kSuspectsInText),
                                 [&](const ShownSuspect& shown) {
                                   return shown.call &&
                                          shown.call->frame.id == call.activation.frame.id;
                                 });
    });
    WriteCallList(
        answer_.suspects.empty() ? "last calls deeper down" : "more calls of the suspects", deeper,
        kDeeperCalls);
    WriteCallList("still running on other threads", lead_up.running, kDeeperCalls);
    sheet_.HoldBack(lead_up.calls_past_most, "call");
    sheet_.PassOver(lead_up.calls_not_listed, "earlier or repeated call");
    sheet_.Heading("");
    const std::optional<std::string>& command = answer_.rerecord_command;
    if (answer_.other_threads_calls_not_stored > 0) {
      if (!sheet_.Offer(kAdvice, "command")) return;
      page_.Line(answer_.other_threads_calls_not_stored,
                 " call(s) on other threads were counted, not stored",
                 command ? "; store them with: " + *command : "");
    } else if (command && sheet_.Offer(kBanner, "command")) {
      page_.Line("[untimed] calls lack values; store them with: ", *command);
    }
  }

  void WriteDropped(const Diagnosis& found) {
    sheet_.Heading("exceptions and errors on the way:");
    for (size_t i = 0; i < found.dropped.size(); ++i) {
      if (sheet_.Offer(kDropped.Of(i), "raise"))
        WriteRaiseGroup(abridger_.language(), found.dropped[i], false, page_);
    }
  }

  void WriteOutput(const Diagnosis& found) {
    // A program that stops often says why with its last words.
    const bool is_explained =
        found.test.failure.kind == Kind::kAssertion || !found.sanitizer_report.empty();
    sheet_.Heading("last output:");
    Quote(found.last_output, is_explained ? kOutput : kLastWords, "output line",
          /*last_is_best=*/true);
    sheet_.Heading("from the sanitizer's report:");
    Quote(found.sanitizer_report, kSanitizerReport, "output line");
  }

  void WriteHighlights(const Highlights& highlights) {
    sheet_.Heading(highlights.cases_compared == 0
                       ? "highlights (facts, not causes; ranked by count):"
                       : absl::StrCat("highlights against ", highlights.cases_compared,
                                      highlights.compared_cases_passed ? " passing" : " other",
                                      " case(s) (facts, not causes; ranked by count or ratio):"));
    const std::vector<CallCount> none;  // The suspects say that better.
    const std::pair<std::string, const std::vector<CallCount>&> lists[] = {
        {"none of them called", answer_.suspects.empty() ? highlights.only_here : none},
        {absl::StrCat("called at least ", Highlights::kOutlyingFactor, " times as often as in any"),
         highlights.outlying},
        {"most called", highlights.busiest}};
    for (size_t rank = 0; const auto& [label, counts] : lists) {
      if (!counts.empty() && sheet_.Offer(kHighlights.Of(rank++), "highlight"))
        page_.Line("  ", label, ": ", CountsText(counts));
    }
  }

  void WriteComparison(const Comparison& comparison) {
    sheet_.Heading("");
    if (!sheet_.Offer(kHighlights.first, "highlight")) return;
    const std::string passed = "when it passed, in run " + comparison.passing_run;
    const std::string calls =
        comparison.call_here
            ? absl::StrCat(text::Clipped(*comparison.call_here, kLongestName), " here, ",
                           text::Clipped(comparison.call_there.value_or(""), kLongestName),
                           " there")
            : "";
    if (!comparison.step) {
      page_.Line("up to the failure it called the same functions as ", passed);
    } else if (comparison.step == comparison.latest_step && !calls.empty()) {
      page_.Line("first difference from ", passed, ": ", calls);
    } else {
      page_.Line("first difference from ", passed, ": among calls that were not stored, from step ",
                 *comparison.step,
                 comparison.latest_step ? absl::StrCat(" to ", *comparison.latest_step) : " on",
                 calls.empty() ? "" : ", which is ", calls);
    }
    if (comparison.command && sheet_.Offer(kHighlights.Of(1), "command")) {
      page_.Line("  ", *comparison.command);
    }
  }

  void WriteOtherFailures() {
    sheet_.Heading(answer_.run.snapshot_of ? "failed before the snapshot:"
                   : answer_.diagnosis     ? "also failed:"
                                           : "recorded along with it, these failed:");
    for (size_t i = 0; const OtherFailure& other : answer_.others) {
      const bool is_child = other.process.parent_run == answer_.run.id;
      if (!sheet_.Offer((is_child ? kFailedChildren : kOtherFailures).Of(i++), "other failure"))
        continue;
      page_.Line("  ", text::Clipped(TestName(other.test, other.process), kLongestName), ": ",
                 FailureHeadline(other.test.failure, other.process),
                 other.run == answer_.run.id ? "" : "  [in " + other.run + "]");
      for (size_t depth = 0; depth < std::min(other.stack.size(), kFramesOfAChild); ++depth) {
        Abridger of_child(abridger_.language());  // Its objects are numbered apart.
        WriteFrame(other.stack[depth], kPlainStyle, "    ", of_child);
      }
    }
    sheet_.PassOver(answer_.others_not_listed, "further failure");
  }

  const DoctorAnswer& answer_;
  BudgetedText& sheet_;
  AnswerText& page_;
  Abridger abridger_;
  bool shows_withheld_ = false;
};

}  // namespace

std::string ToText(const DoctorAnswer& answer) {
  return BudgetedText::Fit(answer.budget,
                           [&](BudgetedText& sheet) { DoctorWriter(answer, sheet).Write(); });
}

}  // namespace sensorium::query
