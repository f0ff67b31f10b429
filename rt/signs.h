// Records the signs of failed checks in a harness that has no listener (rt/abi/checks.h).
#pragma once

#include <cstdint>

#include "rt/thread.h"

namespace sensorium::rt {

void ResetSigns();

// The innermost frame called the case that has just ended.
void NoteReturnToRunner(const Recorder& recorder, uint32_t case_index);

// A harness that has no probes shows a failed check only by what it prints for a case. The second
// comes before that text is stored, and uses the recorder's scratch space.
bool MayBeUnseenComplaint(const Recorder& recorder, Bytes text);
void RecordUnseenComplaint(Recorder& recorder);

// The sequence of the sign whose branch this thread is in, or 0.
uint64_t OpenComplaint(const Recorder& recorder);

}  // namespace sensorium::rt
