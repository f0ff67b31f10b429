// The hash of the steps that the journal does not take: their checkpoints, and the stretches that
// are hashed apart because timing decides who runs them.
#pragma once

#include <cstdint>

#include "rt/thread.h"

namespace sensorium::rt {

// Each goes just before the change to the stack, and leaves the hash so far in `recorder.before`.
// The first two return whether the step is apart.
bool StepIntoCall(Recorder& recorder, const abi::Site& site);
bool StepInFrame(Recorder& recorder, abi::RowKind kind);
void StepOutOfCall(Recorder& recorder, const abi::Frame& frame);

// With no `site`, for a signal handler, whose hash is thrown away.
void BeginApart(Recorder& recorder, const char* site);
void EndApart(Recorder& recorder, const char* site);
// For stretches that an exception or a longjmp has left: those begun in a frame this deep or
// deeper.
void EndApartFrom(Recorder& recorder, uint32_t depth);

}  // namespace sensorium::rt
