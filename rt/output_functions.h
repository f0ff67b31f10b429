// Stands in for libc's functions that print, through which iostreams print as well.
#ifndef RT_OUTPUT_FUNCTIONS_H_
#define RT_OUTPUT_FUNCTIONS_H_

namespace sensorium::rt {

void FindOutputFunctions();

}  // namespace sensorium::rt

#endif  // RT_OUTPUT_FUNCTIONS_H_
