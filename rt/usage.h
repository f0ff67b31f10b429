#pragma once

namespace sensorium::rt {

// Notes the CPU time and peak memory of the process, and the CPU time of each thread that is left.
void RecordUsage();

}  // namespace sensorium::rt
