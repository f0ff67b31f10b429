#include "query/base/colour.h"

#include <unistd.h>

#include "query/base/process.h"

namespace sensorium {

bool IsCapableTerminal(int fd) { return isatty(fd) != 0 && GetEnvironment("TERM") != "dumb"; }

bool WantsColour(int fd) { return IsCapableTerminal(fd) && GetEnvironment("NO_COLOR").empty(); }

std::string Painted(Colour colour, std::string_view text) {
  return "\x1b[" + std::to_string(static_cast<int>(colour)) + "m" + std::string(text) + "\x1b[0m";
}

}  // namespace sensorium
