// The text of a failed check that no framework reported.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/spool/output_pieces.h"

namespace sensorium::convert {

// Among those that were believed. Null if it was not.
const abi::Sign* FindSign(const SpoolOutline& outline, uint32_t thread, uint64_t sequence);

// Whether the case itself left a sign, and not only its runner.
bool HasOwnSign(const SpoolOutline& outline, uint32_t case_index);

// What was printed in the sign's branch. If nothing was: the branch's `literal`, and what the
// runner said of the case. It is not redacted.
std::string ComplaintOf(const abi::Sign& sign, std::string_view literal,
                        const SpoolOutline& outline, const std::vector<OutputPiece>& output);

}  // namespace sensorium::convert
