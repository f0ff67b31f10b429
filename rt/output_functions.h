// Stands in for libc's functions that print, through which iostreams print as well.
#pragma once

namespace sensorium::rt {

void FindOutputFunctions();

}  // namespace sensorium::rt
