#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"

namespace sensorium::text {

inline bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }
// Of a name in any language, which may also have `$` and characters beyond ASCII.
inline bool IsNameByte(char c) { return IsWordCharacter(c) || c == '$' || (c & 0x80) != 0; }

// The runs of letters, digits and underscores.
std::vector<std::string> Words(std::string_view text);

// Only the letters and digits, in lower case.
std::string Squeezed(std::string_view text);

// Without the escape sequences that set a terminal's colours.
std::string WithoutColours(std::string_view text);

}  // namespace sensorium::text
