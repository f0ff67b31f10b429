#include "query/base/escape.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace sensorium::text {
namespace {

struct Character {
  size_t bytes = 1;
  std::optional<uint32_t> code;  // Absent for a byte that begins no valid UTF-8 sequence.
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return {1, lead};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const size_t bytes = 2 + static_cast<size_t>(lead >= 0xe0) + static_cast<size_t>(lead >= 0xf0);
  if (text.size() < bytes) return {};
  uint32_t code = lead & (0x7fU >> bytes);
  for (const char c : text.substr(1, bytes - 1)) {
    if ((c & 0xc0) != 0x80) return {};
    code = (code << 6) | (c & 0x3f);
  }
  const bool overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  if (overlong || code > 0x10ffff) return {};
  return {bytes, code};
}

bool IsHarmless(const Character& character) {
  if (!character.code) return false;
  const uint32_t code = *character.code;
  const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool breaks_or_reorders_lines =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return !control && !surrogate && !breaks_or_reorders_lines;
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

bool NeedsNoQuotes(char c) {
  return absl::ascii_isalnum(c) || std::string_view("_@%+=:,./-").find(c) != std::string_view::npos;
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

std::string_view Prefix(std::string_view text, size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xc0) == 0x80) --most;
  return text.substr(0, most);
}

std::string Clipped(std::string_view text, size_t most) {
  std::string printable = Printable(text);
  if (printable.size() <= most) return printable;
  return std::string(Prefix(printable, most)) + "...";
}

std::string ShellWord(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, NeedsNoQuotes)) return std::string(word);
  if (IsPrintable(word)) {
    return "'" + absl::StrReplaceAll(std::string(word), {{"'", R"('\'')"}}) + "'";
  }
  std::string out = "$";
  AppendLiteral(word, '\'', /*is_escaped=*/false, WideEscape::kBytes, out);
  return out;
}

std::string ShellCommand(const std::vector<std::string>& argv) {
  return absl::StrJoin(argv, " ",
                       [](std::string* out, const std::string& word) { *out += ShellWord(word); });
}

}  // namespace sensorium::text
