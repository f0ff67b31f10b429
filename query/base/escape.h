// Keeps recorded text from acting as anything but text.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sensorium::text {

// Whether it has only the characters from space to `~`.
bool IsPlainAscii(std::string_view text);

// Whether the text is free of control characters, line and direction marks, and bad UTF-8.
bool IsPrintable(std::string_view text);

// Spells those as `\n`, `\x1b` or `\u202e` and leaves the rest, backslashes included.
std::string Printable(std::string_view text);

// Appends a quoted literal. If the text `is_escaped`, its backslashes already begin escapes.
void AppendQuoted(std::string_view text, char quote, bool is_escaped, std::string& out);

// Printable, and ending in `...` if that took more than `most` bytes.
std::string Clipped(std::string_view text, size_t most);

// One printable shell word that stands for exactly these bytes. It is for people; QuoteWord is for
// programs.
std::string ShellWord(std::string_view word);
std::string ShellCommand(const std::vector<std::string>& argv);

}  // namespace sensorium::text
