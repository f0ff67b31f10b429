// Searches a payload's JSON without parsing it, so that a command that goes through every event
// decodes only a few. A search takes a tenth to a twentieth of the instructions that decoding does.
//
// Inside a string a quote is escaped, so no recorded text can pass for a key.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sensorium::trace {

bool Mentions(std::string_view json, std::string_view piece);

// Each is false only if decoding would not find that.
bool MayBeUntimed(std::string_view json);
bool MayHoldNumber(std::string_view json, double number);
bool MayHoldObject(std::string_view json, int64_t oid);  // Or a pointer into it.
bool MayLackParts(std::string_view json);                // An object, or a value that is not whole.

struct CaptureCounts {
  int64_t captures = 0;
  int64_t truncated = 0;
};

// Nothing if the JSON holds what only decoding can count.
std::optional<CaptureCounts> CountCaptures(std::string_view json);

}  // namespace sensorium::trace
