#include "query/commands/redact/redact.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

using Outcome = RedactedRun::Outcome;

constexpr int64_t kPrivateMode = 0600;

std::string OutcomeText(const RedactedRun& run) {
  if (run.outcome == Outcome::kRefused) return "REFUSED: " + run.refusal;
  if (run.outcome == Outcome::kSkipped) return "in flight (incomplete), skipped";
  const std::string mode =
      absl::StrFormat("mode %o%s", run.old_mode, run.old_mode == kPrivateMode ? "" : " -> 600");
  if (run.outcome != Outcome::kRewritten) return "nothing to redact; " + mode;
  return absl::StrCat("env ", run.variables.size(), " redacted",
                      run.variables.empty() ? "" : " (" + absl::StrJoin(run.variables, ", ") + ")",
                      "; values ", run.values, "; ", mode);
}

}  // namespace

std::string ToText(const RedactAnswer& answer) {
  AnswerText page;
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

}  // namespace sensorium::query
