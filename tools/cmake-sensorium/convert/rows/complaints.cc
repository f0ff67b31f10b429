#include "tools/cmake-sensorium/convert/rows/complaints.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/words.h"

namespace sensorium::convert {
namespace {

std::string PrintedAt(const abi::Sign& sign, const std::vector<OutputPiece>& output) {
  std::string printed;
  for (const OutputPiece& piece : output) {
    if (piece.thread == sign.thread && piece.record.complaint == sign.sequence)
      printed += piece.text;
  }
  return std::string(absl::StripAsciiWhitespace(text::WithoutColours(printed)));
}

}  // namespace

const abi::Sign* FindSign(const SpoolOutline& outline, uint32_t thread, uint64_t sequence) {
  const auto found = std::ranges::find_if(outline.signs, [&](const abi::Sign& sign) {
    return sign.thread == thread && sign.sequence == sequence;
  });
  return found == outline.signs.end() ? nullptr : &*found;
}

bool HasOwnSign(const SpoolOutline& outline, uint32_t case_index) {
  return std::ranges::any_of(outline.signs, [&](const abi::Sign& sign) {
    return sign.case_index == case_index && !sign.is_verdict;
  });
}

std::string ComplaintOf(const abi::Sign& sign, std::string_view literal,
                        const SpoolOutline& outline, const std::vector<OutputPiece>& output) {
  if (std::string printed = PrintedAt(sign, output); !printed.empty()) return printed;
  const auto verdict = std::ranges::find_if(outline.signs, [&](const abi::Sign& other) {
    return other.is_verdict && other.case_index == sign.case_index;
  });
  const std::string said = verdict == outline.signs.end() ? "" : PrintedAt(*verdict, output);
  const std::string own(absl::StripAsciiWhitespace(std::string(literal)));
  return absl::StrContains(said, own) ? said : absl::StrCat(own, said.empty() ? "" : "\n", said);
}

}  // namespace sensorium::convert
