// Writes small C functions at random, which print their own variables as they go.
#pragma once

#include <string>

namespace sensorium::test {

// A program, valid as C and as C++, with one statement to a line. Each line that it prints is the
// number of the line that printed it, then `name=value` for all that is in scope there.
std::string RandomProgram(unsigned seed, int functions);

}  // namespace sensorium::test
