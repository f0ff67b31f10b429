// The source line of a faulting instruction, from llvm-symbolizer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/cmake-sensorium/convert/spool/plans.h"

namespace sensorium::convert {

// The innermost line at that address which can be `function`'s own. 0 if the address is in other
// code, such as libc's. Nothing if that cannot be told, as when the binary has been linked again
// since the process started.
std::optional<uint32_t> FaultLine(const std::string& symbolizer, const std::string& binary,
                                  uint64_t offset, const Code& function,
                                  uint64_t start_realtime_ns);

}  // namespace sensorium::convert
