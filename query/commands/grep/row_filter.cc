#include "query/commands/grep/row_filter.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using trace::Mentions;

// Every word that rows.cc and value_text.cc add to an event's row.
constexpr std::string_view kOwnWords =
    "CALL RETURN RAISE HANDLED YIELD RESUME LINE raise handled awaiting thrown out unbound locals "
    "unreadable type redacted destroyed freed untimed indirect inherited true false nan inf in "
    "after a gap";

bool IsLetter(char c) { return absl::ascii_isalpha(c) || c == '_'; }

// A character's code becomes the character, and a unit may follow `nan`.
bool MayBeRespelled(std::string_view json) {
  return !text::IsPlainAscii(json) || json.find('\\') != std::string_view::npos ||
         Mentions(json, R"("char")") || Mentions(json, R"("unit")");
}

bool DigitsHold(int64_t number, std::string_view run) {
  const absl::AlphaNum digits(number);
  return Mentions({digits.data(), digits.size()}, run);
}

}  // namespace

RowFilter::RowFilter(const lang::Language& language, std::string_view pattern) {
  const lang::Spelling& spelling = language.spelling();
  std::string own(kOwnWords);
  for (const std::string_view word :
       {spelling.yes, spelling.no, spelling.null, spelling.no_result}) {
    own.append(" ").append(word);
  }
  while (!pattern.empty()) {
    const auto* end = std::ranges::find_if_not(
        pattern,
        IsLetter(pattern.front()) ? IsLetter : [](char c) { return absl::ascii_isdigit(c); });
    const std::string_view run(pattern.begin(), end);
    if (!run.empty() && !Mentions(own, run)) runs_.emplace_back(run);
    pattern.remove_prefix(std::max<size_t>(run.size(), 1));
  }
  std::ranges::sort(runs_, std::greater(), &std::string::size);
}

bool RowFilter::MayMatch(int64_t id, int64_t line, std::string_view qualname,
                         std::string_view json) const {
  const auto is_found = [&](const std::string& run) {
    return Mentions(json, run) || Mentions(qualname, run) ||
           (!IsLetter(run.front()) && (DigitsHold(id, run) || DigitsHold(line, run)));
  };
  return std::ranges::all_of(runs_, is_found) || MayBeRespelled(json) ||
         !text::IsPlainAscii(qualname);
}

}  // namespace sensorium::query
