#pragma once

#include <cstdint>

namespace sensorium::rt {

// A number from /proc/PID/stat, counted as proc(5) counts them, from the fourth on. 0 if unknown.
uint64_t StatField(int64_t pid, int field);

// What the kernel told the program at its start, such as AT_SECURE.
uint64_t AuxiliaryValue(uint64_t type);

}  // namespace sensorium::rt
