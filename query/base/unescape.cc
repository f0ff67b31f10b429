#include "query/base/unescape.h"

#include <charconv>
#include <utility>

#include "query/base/utf8.h"

namespace sensorium::text {
namespace {

constexpr std::string_view kEscapeLetters = "abfnrtv\\'\"`?";
constexpr std::string_view kEscapedCharacters = "\a\b\f\n\r\t\v\\'\"`?";
constexpr uint32_t kLastCharacter = 0x10ffff;

// Takes at least `fewest` and at most `most` digits from the start of `rest`.
std::optional<uint32_t> TakeDigits(std::string_view& rest, int base, size_t fewest, size_t most) {
  const std::string_view digits = rest.substr(0, most);
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  const auto taken = static_cast<size_t>(end - digits.begin());
  if (error != std::errc() || taken < fewest || code > kLastCharacter) return std::nullopt;
  rest.remove_prefix(taken);
  return code;
}

std::optional<uint32_t> TakeCode(std::string_view& rest) {
  const char letter = rest.front();
  if (letter != 'x' && letter != 'u' && letter != 'U') return TakeDigits(rest, 8, 1, 3);
  rest.remove_prefix(1);
  if (letter == 'x') return TakeDigits(rest, 16, 1, 2);
  if (letter == 'U') return TakeDigits(rest, 16, 8, 8);
  if (!rest.starts_with('{')) return TakeDigits(rest, 16, 4, 4);
  rest.remove_prefix(1);
  const std::optional<uint32_t> code = TakeDigits(rest, 16, 1, 6);
  if (!rest.starts_with('}')) return std::nullopt;
  rest.remove_prefix(1);
  return code;
}

// `rest` starts after the backslash.
bool AppendEscape(std::string_view& rest, HexEscape hex, std::string& out) {
  if (rest.empty()) return false;
  if (const size_t at = kEscapeLetters.find(rest.front()); at != std::string_view::npos) {
    out += kEscapedCharacters[at];
    rest.remove_prefix(1);
    return true;
  }
  const bool is_byte = hex == HexEscape::kByte && rest.front() != 'u' && rest.front() != 'U';
  const std::optional<uint32_t> code = TakeCode(rest);
  if (!code || (is_byte && *code > UINT8_MAX)) return false;
  if (is_byte) {
    out += static_cast<char>(*code);
  } else {
    AppendCharacter(*code, out);
  }
  return true;
}

}  // namespace

std::optional<std::string> Unescaped(std::string_view text, HexEscape hex) {
  std::string out;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    out += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (!AppendEscape(text, hex, out)) return std::nullopt;
  }
  return out.append(text);
}

std::optional<Quoted> TakeQuoted(std::string_view source, HexEscape hex) {
  size_t end = 1;
  while (end < source.size() && source[end] != source.front()) end += source[end] == '\\' ? 2 : 1;
  if (end >= source.size()) return std::nullopt;
  std::optional<std::string> text = Unescaped(source.substr(1, end - 1), hex);
  if (!text) return std::nullopt;
  return Quoted{*std::move(text), end + 1};
}

std::optional<int64_t> SoleCharacter(std::string_view text) {
  if (text.size() == 1) return static_cast<signed char>(text.front());
  const Character first = text.empty() ? Character() : FirstCharacter(text);
  return first.IsValid() && first.bytes == text.size() ? first.code : std::nullopt;
}

}  // namespace sensorium::text
