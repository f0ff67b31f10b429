#include "query/format/answer_text.h"

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "query/base/list.h"

namespace sensorium::query {
namespace {

constexpr size_t kSkippedFilesNamed = 3;
constexpr size_t kMembersNamed = 8;
constexpr size_t kLongestCommand = 200;

constexpr std::pair<std::string_view, const char*> kLimitMeanings[] = {
    {"case_events", "the events stored for one test case"},
    {"allowance", "the allowance for passing cases"},
    {"failing_cases", "the number of failing cases stored"},
    {"max_bytes", "--max-bytes"},
    {"disk_full", "a full disk"},
};

std::string DescribeLimit(const std::string& limit) {
  for (const auto& [name, meaning] : kLimitMeanings) {
    if (name == limit) return absl::StrCat(limit, " (", meaning, ")");
  }
  return limit;
}

std::string UnseenText(const UnseenValue& unseen) {
  using Reason = UnseenValue::Reason;
  return absl::StrCat("it may be in a value that was ",
                      unseen.reason == Reason::kClipped    ? "clipped"
                      : unseen.reason == Reason::kWithheld ? "withheld"
                      : unseen.reason == Reason::kGuessed  ? "read by a guess (marked ?)"
                                                           : "beyond the capture",
                      ", such as ", unseen.place, " at e", unseen.event_id, " ", unseen.qualname);
}

void WriteTruncation(const Truncation& truncation, AnswerText& page) {
  const auto limits = Mapped(truncation.limits_hit, DescribeLimit);
  page.Line(
      "TRUNCATED: ", truncation.calls_elided ? absl::StrCat(*truncation.calls_elided) : "some",
      " call(s) of this run were counted, not stored",
      limits.empty() ? "" : "; cap: ", absl::StrJoin(limits, ", "),
      truncation.gaps_count_resumptions ? "; a gap counts each resumption of a coroutine as a call"
                                        : "");
}

}  // namespace

void WriteRunHeader(const RunHeader& run, AnswerText& page, bool with_path) {
  page.Line("run ", run.id, with_path ? "  trace: " + run.path : "");
  if (!run.passed_over.empty()) {
    page.Line("warning: `last` passed over newer files that are not readable traces: ",
              text::ShortList(run.passed_over, kSkippedFilesNamed));
  }
  if (run.later_command) {
    page.Line("OLDER: this run is from an earlier command; the newest, `", *run.later_command,
              "`, left no trace");
  }
  if (run.snapshot_of) {
    page.Line("INCOMPLETE: a snapshot, taken while run ", *run.snapshot_of, " was still running");
  } else if (run.incomplete) {
    page.Line("INCOMPLETE: the recording did not finish; what happened after its end is unknown");
  }
  if (run.nesting_is_doubtful) {
    page.Line(
        "OUT OF ORDER: calls did not nest, as with fibers; a caller or stack shown may be "
        "wrong, and a result missing");
  }
  if (run.is_from_second_run) {
    page.Line(
        "RERUN: values and times are from a second run, which made the same calls and failed in "
        "the same way");
  }
  if (run.truncation && !run.is_about_whole_case) WriteTruncation(*run.truncation, page);
}

void WriteAskedRunsHeader(const AskedRuns& asked, AnswerText& page) {
  if (asked.invocation) {
    std::vector<std::string> incomplete;
    std::vector<std::string> truncated;
    for (const RunHeader& run : asked.runs) {
      if (run.incomplete) incomplete.push_back(run.id);
      if (run.truncation && !run.is_about_whole_case) truncated.push_back(run.id);
    }
    page.Line("invocation ", *asked.invocation,
              asked.refusal ? "" : absl::StrCat(": ", asked.runs.size(), " process(es)"),
              asked.command.empty()
                  ? ""
                  : "  " + text::Clipped(text::ShellCommand(asked.command), kLongestCommand));
    if (!incomplete.empty()) {
      page.Line("INCOMPLETE: these recordings did not finish: ",
                text::ShortList(incomplete, kMembersNamed));
    }
    if (!truncated.empty()) {
      page.Line("TRUNCATED: these have calls that were counted, not stored: ",
                text::ShortList(truncated, kMembersNamed));
    }
  } else {
    WriteRunHeader(asked.runs.front(), page);
  }
  if (asked.refusal) page.Line("REFUSED: ", *asked.refusal);
}

void WriteShortfall(const Shortfall& shortfall, AnswerText& page) {
  std::vector<std::string> lacks;
  if (shortfall.calls_left_out > 0) {
    lacks.push_back(absl::StrCat(shortfall.calls_left_out, " call(s) were counted, not stored"));
  }
  if (shortfall.partial_rows > 0) {
    lacks.push_back(absl::StrCat(shortfall.partial_rows, " row(s) lack some of their values"));
  }
  for (const auto& [name, count] : shortfall.losses)
    lacks.push_back(absl::StrCat(count, " lost as ", name));
  if (shortfall.unfinished) lacks.emplace_back("the recording ended early");
  if (shortfall.is_older) lacks.emplace_back("the newest command is not in it");
  if (shortfall.untraced) lacks.emplace_back("it ran no traced code");
  if (shortfall.unseen) lacks.push_back(UnseenText(*shortfall.unseen));
  page.Line("this scope is not whole", lacks.empty() ? "" : ": ", absl::StrJoin(lacks, "; "));
  if (shortfall.remedy) {
    page.Line("record it again with: ", *shortfall.remedy);
  } else if (shortfall.remedy_for_one_function) {
    page.Line("it is too large to store whole; store the calls of one function with: ",
              *shortfall.remedy_for_one_function);
  } else if (shortfall.is_too_large) {
    page.Line("it is too large to store whole; ask about a smaller test case, or fewer functions");
  }
}

std::string FocusAdvice(const std::optional<std::string>& command) {
  return command ? "record its lines with: " + *command
                 : "record again with --focus and the name of a function";
}

std::string ExitText(const Process& process) {
  if (process.exit_status_basis == "unwitnessed") return "unwitnessed";
  if (process.exit_signal) return absl::StrCat("signal ", *process.exit_signal);
  if (process.signal_name) return "signal " + *process.signal_name;
  return OrUnknown(process.exit_status);
}

std::string ExitAndBasis(const Process& process) {
  const std::string basis = process.exit_status_basis.value_or("unwitnessed");
  return ExitText(process) + (basis == "unwitnessed" ? "" : " (" + basis + ")");
}

void WriteLosses(const trace::RunMeta& meta, AnswerText& page) {
  for (const trace::Loss& loss : meta.losses) {
    const std::string detail = loss.detail.value_or("");
    page.Line("loss: ", loss.name, " x", OrUnknown(loss.count), detail.empty() ? "" : ": ", detail);
  }
}

std::string SiteText(const trace::Code& code) {
  return absl::StrCat(std::filesystem::path(code.file).filename().string(), ":", code.qualname);
}

}  // namespace sensorium::query
