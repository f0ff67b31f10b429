// The shadow stack: opening and closing frames, and deciding what is stored.
#pragma once

#include <cstdint>

#include "rt/abi/journal.h"
#include "rt/abi/probes.h"
#include "rt/thread.h"

namespace sensorium::rt {

struct Words {
  uint64_t at[abi::kWords];
};

inline abi::Activation InnermostActivation(abi::Thread& thread) {
  return {&thread.line, abi::TokenOf(thread.top->call.number, thread.top->call.depth)};
}
inline abi::Activation UnrecordedActivation() { return {&__sensorium_unrecorded_line, 0}; }

// The frame for the calls that `parent` makes. Null if there is no room.
abi::Frame* FrameInside(Recorder& recorder, abi::Frame& parent);
// Whether the next call this deep would be kept as one of its segment's first roots.
bool KeepsRootAt(const Recorder& recorder, uint32_t depth);
// So that one which is half written has the number of a call that is still open.
void CopyFinished(abi::FinishedCall& to, const abi::FinishedCall& from);

// For a function's first call in a segment that stores nothing more. True if it needs no frame, and
// the journal can now take it.
bool StartCounting(abi::Site* site);

// Each returns false if there is no room.
bool PushCall(Recorder& recorder, abi::Site* site, const Words& words);
bool OpenResumption(Recorder& recorder, abi::Site* site, const abi::Suspension& state,
                    uint32_t line, uint8_t flags);

// `result` is the result's word, an exception's serial, or for a yield the text awaited.
void CloseInnermost(Recorder& recorder, abi::Ending ending, uint64_t result);
void CloseFramesDeeperThan(Recorder& recorder, uint32_t depth, abi::Ending ending, uint64_t result);
// Closes the frames that were left above this one without an exit, and returns it. Null, and a
// counted loss, if it is not open on this thread, as happens between fibers.
abi::Frame* MakeInnermost(Recorder& recorder, abi::Activation activation, abi::Ending ending,
                          uint64_t result);

}  // namespace sensorium::rt
