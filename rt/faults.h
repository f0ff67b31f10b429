// A fault that the program's own handler was given. It is no event if the handler repairs it and
// returns. If the handler jumps away or ends the process, it is a raise in the frame that faulted.
#pragma once

#include <cstdint>

#include "rt/thread.h"

namespace sensorium::rt {

bool IsHandlingFault(const Recorder& recorder);

// The rest are for a thread that is handling one.

// Closes the handler's frames, so that the one that faulted is innermost.
HandledFault LeaveFaultHandler(Recorder& recorder, abi::Ending ending, uint64_t result);
// Raises the signal, which ends the frames deeper than `landing_depth`.
void JumpOutOfFault(Recorder& recorder, uint32_t landing_depth);

// For any thread that exits: if it does so in a fault's handler, the fault is what ended it.
void RecordFaultBeforeExit();

void ResetFaults();

}  // namespace sensorium::rt
