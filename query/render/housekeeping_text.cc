#include "query/render/housekeeping_text.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/render/page.h"

namespace sensorium::render {
namespace {

using query::RedactedRun;
using Outcome = RedactedRun::Outcome;

constexpr int64_t kPrivateFile = 0600;

std::string SizeText(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " bytes");
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMGT";
  for (; size >= 1024 && units.size() > 1; units.remove_prefix(1)) size /= 1024;
  return absl::StrFormat("%.1f%c", size, units.front());
}

std::string OutcomeText(const RedactedRun& run) {
  if (run.outcome == Outcome::kRefused) return "REFUSED: " + run.refusal;
  if (run.outcome == Outcome::kSkipped) return "in flight (incomplete), skipped";
  const std::string mode =
      absl::StrFormat("mode %o%s", run.old_mode, run.old_mode == kPrivateFile ? "" : " -> 600");
  if (run.outcome != Outcome::kRewritten) return "nothing to redact; " + mode;
  return absl::StrCat("env ", run.variables.size(), " redacted",
                      run.variables.empty() ? "" : " (" + absl::StrJoin(run.variables, ", ") + ")",
                      "; values ", run.values, "; ", mode);
}

}  // namespace

std::string ToText(const query::RedactAnswer& answer) {
  Page page;
  for (const RedactedRun& run : answer.runs) page.Line("run ", run.id, ": ", OutcomeText(run));
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(answer.runs, outcome, &RedactedRun::outcome);
  };
  page.Line("redacted ", count(Outcome::kRewritten) + count(Outcome::kModeChanged), " of ",
            answer.runs.size(), " traces (", count(Outcome::kClean), " already clean, ",
            count(Outcome::kSkipped), " skipped, ", count(Outcome::kRefused),
            " refused); spools are not reached, and `cmake-sensorium clean` deletes those");
  if (answer.files_swept > 0)
    page.Line("swept ", answer.files_swept, " temporary file(s) of dead processes");
  if (answer.directory_refusal) {
    page.Line("traces/: REFUSED: ", *answer.directory_refusal);
  } else if (answer.old_directory_mode) {
    page.Line(absl::StrFormat("traces/: mode %o -> 700", *answer.old_directory_mode));
  }
  return std::move(page).Text();
}

std::string ToText(const query::GcAnswer& answer) {
  const char* verb = answer.dry_run ? "would delete " : "deleted ";
  Page page;
  int64_t traces = 0;
  int64_t bytes = 0;
  for (const query::CollectedRun& run : answer.collected) {
    if (run.problem) {
      page.Line("could not delete ", run.id, ": ", *run.problem);
      continue;
    }
    page.Line(verb, run.id, "  ", SizeText(run.bytes), "  (", run.rule, ")");
    ++traces;
    bytes += run.bytes;
  }
  page.Line(verb, traces, " trace(s), ", SizeText(bytes), "; keeping ", answer.kept, " (",
            answer.pinned, " pinned), ", SizeText(answer.kept_bytes));
  if (answer.is_still_too_large) {
    page.Line(
        "that is still above --max-bytes, since the newest and the pinned traces are never "
        "deleted");
  }
  return std::move(page).Text();
}

std::string ToText(const query::PinAnswer& answer) {
  Page page;
  page.Line(answer.is_pinned ? "pinned " : "unpinned ", answer.run,
            answer.is_pinned && answer.was_pinned ? " (it already was)" : "");
  return std::move(page).Text();
}

}  // namespace sensorium::render
