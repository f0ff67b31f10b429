#include "query/base/words.h"

namespace sensorium::text {

std::vector<std::string> Words(std::string_view text) {
  std::vector<std::string> words;
  bool is_inside = false;
  for (const char c : text) {
    if (IsWordCharacter(c)) (is_inside ? words.back() : words.emplace_back()) += c;
    is_inside = IsWordCharacter(c);
  }
  return words;
}

std::string Squeezed(std::string_view text) {
  std::string squeezed;
  for (const char c : text) {
    if (absl::ascii_isalnum(c)) squeezed += absl::ascii_tolower(c);
  }
  return squeezed;
}

std::string WithoutColours(std::string_view text) {
  std::string plain;
  for (size_t at = text.find("\x1b["); at != std::string_view::npos; at = text.find("\x1b[")) {
    const size_t end = text.find_first_not_of("0123456789;", at + 2);
    const bool sets_colour = end != std::string_view::npos && text[end] == 'm';
    plain += text.substr(0, sets_colour ? at : at + 2);
    text.remove_prefix(sets_colour ? end + 1 : at + 2);
  }
  return plain += text;
}

}  // namespace sensorium::text
