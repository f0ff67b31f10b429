// The licence's check of what the two runs printed.

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/base/utf8.h"
#include "query/commands/refocus/licence.h"
#include "query/model/checkouts.h"
#include "query/model/program_output.h"
#include "query/trace/redact/text_spans.h"
#include "re2/re2.h"
#include "rt/abi/frameworks.h"

namespace sensorium::query {
namespace {

constexpr size_t kShownOfLine = 60;

using Output = std::map<std::string, std::string>;  // By stream.

// Takes out what no two runs share: a framework's clock and seed, addresses, and the checkout.
std::string Steadied(std::string text, const trace::RunMeta& meta) {
  for (const abi::Framework& framework : abi::kFrameworks) {
    if (framework.varying_number == nullptr) continue;
    RE2::GlobalReplace(&text, RE2(absl::StrCat("(?m)", framework.varying_number), RE2::Latin1),
                       R"(\1N\2)");
  }
  // Where Linux and the sanitizers put a program's memory: in hexadecimal, in decimal, and among
  // the bytes of an object that GoogleTest prints. A sanitizer also prints the process's id.
  static const RE2 kAddress(R"((?i)\b((0x)?0*[5-7][0-9a-f]{11}|(9[3-9]|1[0-4]\d)\d{12}|)"
                            R"(([0-9a-f]{2}[- ]){5}[5-7][0-9a-f] 00-00)\b|==\d+==)",
                            RE2::Latin1);
  RE2::GlobalReplace(&text, kAddress, "<address>");
  return WithoutCheckout(std::move(text), meta);
}

bool HasMarker(const std::string& text) { return absl::StrContains(text, trace::kRedactedMarker); }

std::optional<std::string> FirstDifference(const std::string& before, const std::string& after) {
  const std::vector<std::string> old_lines = absl::StrSplit(before, '\n');
  const std::vector<std::string> new_lines = absl::StrSplit(after, '\n');
  const auto [old_line, new_line] =
      std::ranges::mismatch(old_lines, new_lines, trace::MayBeSameText);
  if (old_line == old_lines.end() && new_line == new_lines.end()) return std::nullopt;
  std::string where = absl::StrCat("line ", old_line - old_lines.begin() + 1);
  // This goes into the rerun's trace, and the original's line may hold what that withholds.
  if (HasMarker(after)) return where;
  const bool has_both = old_line != old_lines.end() && new_line != new_lines.end();
  // Of long lines, the part where they differ.
  size_t skipped = 0;
  if (has_both) {
    const auto common =
        static_cast<size_t>(std::ranges::mismatch(*old_line, *new_line).in1 - old_line->begin());
    if (common >= kShownOfLine - 3) skipped = Utf8Prefix(*old_line, common - 20).size();
  }
  const auto show = [&](auto line, const std::vector<std::string>& lines) -> std::string {
    if (line == lines.end()) return "nothing";
    return absl::StrCat(
        "'", text::Clipped((skipped > 0 ? "..." : "") + line->substr(skipped), kShownOfLine), "'");
  };
  return absl::StrCat(where, ": ", show(old_line, old_lines), " in the original, ",
                      show(new_line, new_lines), " in the rerun");
}

}  // namespace

void CheckOutput(Recording& original, Recording& rerun, const std::optional<std::string>& task,
                 Licence& licence) {
  if (!original.meta().Has(trace::Capability::kOutput) ||
      !rerun.meta().Has(trace::Capability::kOutput)) {
    licence.unverifiable.emplace_back("output: this process's own was not captured");
    return;
  }
  Output before = original.reader().OutputByStream();
  Output after = rerun.reader().OutputByStream();
  if (!before.empty() && !after.empty() && before.contains("merged") != after.contains("merged")) {
    licence.unverifiable.emplace_back("output: only one run had stdout and stderr apart");
    return;
  }
  if (task) {
    if (original.meta().output_timing != "exact" || rerun.meta().output_timing != "exact") {
      licence.unverifiable.emplace_back("output: the case's own cannot be told from the others'");
      return;
    }
    before = OutputOfCase(original, *task);
    after = OutputOfCase(rerun, *task);
  }
  const auto withholds = [](const auto& stream) { return HasMarker(stream.second); };
  bool same = true;
  bool steadied = false;
  for (const auto& [stream, label] : {std::pair("stdout", "stdout"),
                                      {"stderr", "stderr"},
                                      {"merged", "the output (stdout and stderr)"}}) {
    if (before[stream] == after[stream]) continue;
    const std::string old_text = Steadied(before[stream], original.meta());
    const std::string new_text = Steadied(after[stream], rerun.meta());
    steadied |= old_text != before[stream] || new_text != after[stream];
    const std::optional<std::string> difference = FirstDifference(old_text, new_text);
    if (!difference) continue;
    same = false;
    licence.reasons.push_back(
        absl::StrCat(label, task ? " of the case" : "", " differs at ", *difference));
  }
  if (std::ranges::any_of(before, withholds) || std::ranges::any_of(after, withholds))
    licence.unverifiable.emplace_back("output: the parts that are withheld as secrets");
  if (original.meta().HasLoss(trace::Loss::kOutputBytes) ||
      rerun.meta().HasLoss(trace::Loss::kOutputBytes)) {
    licence.unverifiable.emplace_back("output: its middle was too long to keep");
  }
  if (same) {
    licence.verified.push_back(
        absl::StrCat("the same captured output", task ? " from the case" : "",
                     steadied ? ", but for addresses, timings, seeds and paths" : ""));
  }
}

}  // namespace sensorium::query
