#include "query/base/escape.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/base/shell_words.h"
#include "query/base/utf8.h"

namespace sensorium::text {
namespace {

bool IsHarmless(const Character& character) {
  const uint32_t code = character.code.value_or(0);
  const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool breaks_or_reorders_lines =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return character.IsValid() && !control && !breaks_or_reorders_lines;
}

enum class WideEscape : uint8_t { kCodePoint, kBytes };

// Appends the first character of `text`, or its escape, and moves past it.
void MoveCharacter(std::string_view& text, WideEscape wide, std::string& out) {
  const Character character = FirstCharacter(text);
  const std::string_view bytes = text.substr(0, character.bytes);
  text.remove_prefix(character.bytes);
  if (IsHarmless(character)) {
    out += bytes;
  } else if (bytes == "\n") {
    out += "\\n";
  } else if (bytes == "\t") {
    out += "\\t";
  } else if (bytes == "\r") {
    out += "\\r";
  } else if (character.code && bytes.size() > 1 && wide == WideEscape::kCodePoint) {
    absl::StrAppendFormat(&out, "\\u%04x", *character.code);
  } else {
    for (const char byte : bytes)
      absl::StrAppendFormat(&out, "\\x%02x", static_cast<uint8_t>(byte));
  }
}

void AppendLiteral(std::string_view text, char quote, bool is_escaped, WideEscape wide,
                   std::string& out) {
  out += quote;
  const auto needs_care = [quote](char c) {
    return !absl::ascii_isprint(c) || c == quote || c == '\\';
  };
  while (!text.empty()) {
    const size_t plain = std::ranges::find_if(text, needs_care) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    if (text.front() == quote || (text.front() == '\\' && !is_escaped)) out += '\\';
    MoveCharacter(text, wide, out);
  }
  out += quote;
}

}  // namespace

bool IsPlainAscii(std::string_view text) {
  uint8_t odd = 0;  // With no early exit, the compiler takes many bytes at a step.
  for (const char c : text) odd |= static_cast<uint8_t>(static_cast<uint8_t>(c - ' ') > '~' - ' ');
  return odd == 0;
}

bool IsPrintable(std::string_view text) {
  if (IsPlainAscii(text)) return true;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    if (!IsHarmless(character)) return false;
    text.remove_prefix(character.bytes);
  }
  return true;
}

std::string Printable(std::string_view text) {
  if (IsPrintable(text)) return std::string(text);
  std::string out;
  while (!text.empty()) MoveCharacter(text, WideEscape::kCodePoint, out);
  return out;
}

void AppendQuoted(std::string_view text, char quote, bool is_escaped, std::string& out) {
  AppendLiteral(text, quote, is_escaped, WideEscape::kCodePoint, out);
}

std::string Clipped(std::string_view text, size_t most) {
  std::string printable = Printable(text);
  if (printable.size() <= most) return printable;
  return std::string(Utf8Prefix(printable, most)) + "...";
}

std::string ShellWord(std::string_view word) {
  if (IsPrintable(word)) return QuoteWord(word, WordReader::kShell);
  std::string out = "$";
  AppendLiteral(word, '\'', /*is_escaped=*/false, WideEscape::kBytes, out);
  return out;
}

std::string ShellCommand(const std::vector<std::string>& argv) {
  return absl::StrJoin(argv, " ",
                       [](std::string* out, const std::string& word) { *out += ShellWord(word); });
}

}  // namespace sensorium::text
