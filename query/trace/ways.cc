#include "query/trace/ways.h"

#include <charconv>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace sensorium::trace {
namespace {

constexpr std::string_view kWayDigits = "0123456789abcdef";
constexpr size_t kFewestZerosCounted = 5;

}  // namespace

std::string SpellWaySet(const Ways& ways) {
  std::string text;
  for (const uint32_t way : ways) {
    if (text.size() <= way / 4) text.resize((way / 4) + 1);
    text[way / 4] = static_cast<char>(text[way / 4] | 1 << (way % 4));
  }
  std::string spelled;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t zeros = text.find_first_not_of('\0', at) - at;
    if (zeros >= kFewestZerosCounted) {
      absl::StrAppend(&spelled, "(", zeros, ")");
      at += zeros;
    }
    spelled += kWayDigits[text[at]];
  }
  return spelled;
}

Ways ReadWaySet(std::string_view text) {
  Ways ways;
  uint32_t index = 0;
  for (const char* at = text.begin(); at < text.end(); ++at) {
    if (*at == '(') {
      uint32_t zeros = 0;
      at = std::from_chars(at + 1, text.end(), zeros).ptr;
      index += zeros;
      continue;
    }
    const size_t bits = *at == '0' ? 0 : kWayDigits.find(*at);
    for (uint32_t bit = 0; bit < 4 && bits != std::string_view::npos; ++bit) {
      if ((bits >> bit & 1) != 0) ways.push_back((4 * index) + bit);
    }
    ++index;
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
