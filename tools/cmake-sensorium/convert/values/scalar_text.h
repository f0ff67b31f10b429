// Numbers and small library values, spelled as C++ spells them.
#pragma once

#include <string>
#include <string_view>

#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

// A JSON number with the fewest digits that read back exactly, or `nan`, `inf` or `-inf`.
std::string NumberText(const DecodedValue& scalar);
// Empty if none fits.
std::string_view EnumeratorName(const DecodedValue& scalar);
std::string ErrorCodeText(const DecodedValue& error_code);
std::string StatusCodeText(const DecodedValue& status);
// The name itself if it cannot be demangled.
std::string DemangledType(std::string_view mangled);

}  // namespace sensorium::convert
