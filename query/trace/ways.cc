#include "query/trace/ways.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace sensorium::trace {
namespace {

constexpr std::string_view kWayDigits = "0123456789abcdef";

}  // namespace

std::string SpellWaySet(const Ways& ways) {
  std::string text;
  for (const uint32_t way : ways) {
    if (text.size() <= way / 4) text.resize((way / 4) + 1);
    text[way / 4] = static_cast<char>(text[way / 4] | 1 << (way % 4));
  }
  for (char& digit : text) digit = kWayDigits[digit];
  return text;
}

Ways ReadWaySet(std::string_view text) {
  Ways ways;
  for (uint32_t index = 0; index < text.size(); ++index) {
    const size_t bits = text[index] == '0' ? 0 : kWayDigits.find(text[index]);
    for (uint32_t bit = 0; bit < 4 && bits != std::string_view::npos; ++bit) {
      if ((bits >> bit & 1) != 0) ways.push_back((4 * index) + bit);
    }
  }
  return ways;
}

std::string SpellWayList(const Ways& ways) {
  return absl::StrCat("[", absl::StrJoin(ways, ","), "]");
}

Ways ReadWayList(std::string_view text) {
  Ways ways;
  for (const absl::string_view number :
       absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar("[,]"))) {
    if (uint32_t way = 0; absl::SimpleAtoi(number, &way)) ways.push_back(way);
  }
  return ways;
}

}  // namespace sensorium::trace
