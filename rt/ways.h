// Notes which way each condition goes in each case.
#pragma once

#include <cstdint>

#include "rt/abi/points.h"
#include "rt/thread.h"

namespace sensorium::rt {

// From now on each way is new again. Raise the epoch first, so that a thread that sees this also
// follows to the new case.
void BeginGeneration();
// A forked child's spool describes none of its parent's points.
void ForgetDescribedPoints();
void NoteWay(Recorder& recorder, uint32_t word);

}  // namespace sensorium::rt
