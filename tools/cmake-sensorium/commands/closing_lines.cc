#include "tools/cmake-sensorium/commands/closing_lines.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace sensorium::driver {
namespace {

using convert::TraceSummary;

constexpr size_t kFailuresShown = 10;
constexpr size_t kCasesShown = 3;
constexpr size_t kWarningsShown = 3;
constexpr uint64_t kGigabyte = uint64_t{1} << 30;

std::string Count(uint64_t number, const char* noun) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return absl::StrCat(digits, " ", noun, number == 1 ? "" : "s");
}

std::string Size(uint64_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1024;
  return kilobytes < 1024 ? absl::StrFormat("%.0f KB", kilobytes)
                          : absl::StrFormat("%.1f MB", kilobytes / 1024);
}

// Names come from the recorded program, which must not be able to drive the terminal.
std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

std::vector<std::string> Shortened(std::vector<std::string> items, size_t limit, const char* noun) {
  if (items.size() <= limit) return items;
  const size_t more = items.size() - limit;
  items.resize(limit);
  items.push_back("and " + Count(more, noun));
  return items;
}

std::string Totals(const std::vector<TraceSummary>& traces) {
  TraceSummary sum;
  for (const TraceSummary& trace : traces) {
    sum.calls += trace.calls;
    sum.events += trace.events;
    sum.bytes += trace.bytes;
  }
  const auto incomplete = std::ranges::count_if(traces, &TraceSummary::incomplete);
  return absl::StrCat(Count(traces.size(), "trace"),
                      incomplete == 0 ? "" : absl::StrCat(" (", incomplete, " incomplete)"), ": ",
                      Count(sum.calls, "call"), " counted, ", Count(sum.events, "event"),
                      " stored, ", Size(sum.bytes));
}

std::string Failure(const TraceSummary& trace) {
  std::string line = absl::StrCat("failed: ", trace.run_id, " ",
                                  trace.test_name.empty() ? trace.program : trace.test_name,
                                  trace.from_build ? ", run by the build" : "");
  if (trace.mpi_rank) absl::StrAppend(&line, ", rank ", *trace.mpi_rank);
  if (!trace.failure.empty()) absl::StrAppend(&line, " (", trace.failure, ")");
  if (!trace.failed_cases.empty()) {
    absl::StrAppend(&line, ": ",
                    absl::StrJoin(Shortened(trace.failed_cases, kCasesShown, "more case"), ", "));
  }
  if (trace.is_from_rerun) line += "; stored from a second, protected run";
  if (trace.lacks_failed_case) line += "; not stored whole, which takes --retain cases";
  return Printable(line);
}

std::string NextCommand(const std::vector<TraceSummary>& traces) {
  const auto failed = std::ranges::find_if(traces, &TraceSummary::failed);
  if (failed != traces.end()) {
    // Under a harness that forks for each test, the case is a child's.
    const auto with_case = std::find_if(failed, traces.end(), [&](const TraceSummary& trace) {
      return trace.failed && trace.test_name == failed->test_name && !trace.failed_cases.empty();
    });
    return "sensorium doctor " + (with_case != traces.end() ? with_case : failed)->run_id;
  }
  return traces.size() > 1 ? "sensorium runs" : "sensorium tree " + traces.front().run_id;
}

}  // namespace

std::vector<std::string> ClosingLines(const convert::ConversionReport& report) {
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  std::set<std::string> warned;
  if (report.processes_dropped > 0) {
    warnings.push_back(absl::StrCat("warning: ", Count(report.processes_dropped, "trace"),
                                    " of passing processes left out for lack of room; raise "
                                    "--max-bytes, or free some disk space"));
  }
  for (const TraceSummary& trace : report.traces) {
    if (trace.failed) failures.push_back(Failure(trace));
    for (const std::string& warning : trace.warnings) {
      if (!warned.insert(warning).second) continue;
      warnings.push_back(Printable(absl::StrCat("warning: ", trace.run_id, ": ", warning)));
    }
  }
  errors.reserve(report.errors.size());
  for (const absl::Status& error : report.errors) {
    errors.push_back(absl::StrCat("error: ", error.message()));
  }

  std::vector<std::string> lines;
  if (!report.traces.empty()) lines.push_back(Totals(report.traces));
  for (const auto& group : {Shortened(failures, kFailuresShown, "more failure"),
                            Shortened(warnings, kWarningsShown, "more warning"),
                            Shortened(errors, kWarningsShown, "more error")}) {
    lines.insert(lines.end(), group.begin(), group.end());
  }
  if (!report.traces.empty()) lines.push_back("next: " + NextCommand(report.traces));
  return lines;
}

std::optional<std::string> LargeStoreLine(uint64_t bytes) {
  if (bytes <= kGigabyte) return std::nullopt;
  return absl::StrFormat(
      "the store holds %.1f GB; shrink it with `sensorium gc --max-bytes 1G`, or set store-limit "
      "in sensorium.toml",
      static_cast<double>(bytes) / kGigabyte);
}

std::vector<std::string> StoreLimitLines(const std::string& answer) {
  std::vector<std::string> lines;
  for (const absl::string_view line : absl::StrSplit(answer, '\n', absl::SkipEmpty())) {
    if (!absl::StrContains(line, "(--max-bytes ") && !absl::StartsWith(line, "deleted 0 "))
      lines.push_back(absl::StrCat("store limit: ", line));
  }
  return Shortened(lines, kWarningsShown, "more line");
}

}  // namespace sensorium::driver
