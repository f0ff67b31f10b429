#include "query/commands/gc/gc.h"

#include "absl/strings/str_format.h"
#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

std::string SizeText(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " bytes");
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMGT";
  for (; size >= 1024 && units.size() > 1; units.remove_prefix(1)) size /= 1024;
  return absl::StrFormat("%.1f%c", size, units.front());
}

}  // namespace

std::string ToText(const GcAnswer& answer) {
  const char* verb = answer.dry_run ? "would delete " : "deleted ";
  AnswerText page;
  int64_t traces = 0;
  int64_t bytes = 0;
  for (const CollectedRun& run : answer.collected) {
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

}  // namespace sensorium::query
