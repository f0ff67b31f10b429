// The shadow stack, off the counted path: opening and closing frames, and deciding what is stored.
#pragma once

#include <cstdint>

#include "rt/abi/probes.h"
#include "rt/counting.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Each returns null if there is no room.
abi::Frame* PushCall(Recorder& recorder, abi::Site* site, const Words& words);
abi::Frame* OpenResumption(Recorder& recorder, abi::Site* site, const abi::Suspension& state,
                           uint32_t line, uint8_t flags);

// `result` is the result's word, an exception's serial, or for a yield the text awaited.
void CloseInnermost(Recorder& recorder, abi::Ending ending, uint64_t result);
void CloseFramesDeeperThan(Recorder& recorder, uint32_t depth, abi::Ending ending, uint64_t result);
// Closes the frames that were left above this one without an exit. False, and a counted loss, if it
// is not open on this thread, as happens between fibers.
bool MakeInnermost(Recorder& recorder, abi::Activation activation, abi::Ending ending,
                   uint64_t result);

}  // namespace sensorium::rt
