// Colour for people. It adds nothing to what the text says, so the text is the same without it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sensorium {

// The values are the terminal's.
enum class Colour : uint8_t { kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33, kCyan = 36 };

// Whether `fd` is a terminal that takes escape sequences.
bool IsCapableTerminal(int fd);
// That, and NO_COLOR is unset or empty.
bool WantsColour(int fd);

std::string Painted(Colour colour, std::string_view text);

}  // namespace sensorium
