#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "query/commands/runs/runs.h"
#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kLongestCommand = 200;

std::string CommandText(const std::vector<std::string>& argv) {
  std::string command = text::ShellCommand(argv);
  return command.size() > kLongestCommand ? command.substr(0, kLongestCommand) + "..." : command;
}

std::string RefocusFlags(const Refocus& refocus) {
  std::string flags = absl::StrCat("refocus-of:", refocus.original, ",verdict:", refocus.verdict);
  if (refocus.licence) {
    absl::StrAppend(&flags, "(", *refocus.licence,
                    refocus.points ? absl::StrCat(":", *refocus.points, ",see-info)")
                                   : ",points-not-recorded)");
  }
  return flags;
}

std::string EntryText(const RunEntry& entry) {
  if (entry.problem) return absl::StrCat(entry.id, "  not readable: ", *entry.problem);
  const Process& process = entry.process;
  std::string row = absl::StrCat(
      entry.id, "  exit:", ExitText(process), "  events:", entry.events, "  ",
      entry.subject.value_or("cmd: " + (process.argv.empty() ? "?" : CommandText(process.argv))));
  std::vector<std::string> flags;
  if (entry.incomplete) flags.emplace_back("INCOMPLETE");
  if (entry.snapshot_of) flags.push_back("snapshot-of:" + *entry.snapshot_of);
  if (entry.refocus) flags.push_back(RefocusFlags(*entry.refocus));
  if (!flags.empty()) absl::StrAppend(&row, "  [", absl::StrJoin(flags, ","), "]");
  if (process.parent_run) {
    row += "  child";
  } else if (process.ctest_test) {
    absl::StrAppend(&row, "  test: ", *process.ctest_test, " (",
                    process.ctest_verdict.value_or("no verdict"), ")");
  }
  if (process.mpi_rank) absl::StrAppend(&row, "  rank ", *process.mpi_rank);
  return row;
}

}  // namespace

std::string ToText(const RunsAnswer& answer) {
  AnswerText page;
  if (answer.traces_in_store == 0) {
    page.Line("no traces recorded");
  } else if (answer.groups.empty()) {
    page.Line("no failure is on record among ", answer.traces_in_store, " trace(s)");
  }
  for (const RunGroup& group : answer.groups) {
    if (group.invocation) {
      page.Line("invocation ", *group.invocation, ": ", CommandText(group.command),
                group.ending ? "  exit:" + ExitAndBasis(*group.ending) : "");
    }
    for (const RunEntry& entry : group.entries) {
      page.Line(group.invocation ? "  " : "", EntryText(entry));
    }
    if (group.omitted > 0) {
      page.Line(
          "  ... ", group.omitted, " more",
          group.omitted_failures > 0 ? absl::StrCat(" (", group.omitted_failures, " failed)") : "",
          "; continue with: ", answer.unabridged);
    }
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
