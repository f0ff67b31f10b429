// The runtime's side of a thread's journal (rt/abi/journal.h).
#pragma once

#include <cstdint>

#include "rt/abi/journal.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Brings the thread's counts, hashes, frames and line up to date. The gate must be held.
void Settle(Recorder& recorder);
// Before the gate is given back: lets the probes write entries, or with `may_count` false not.
void ResumeJournal(Recorder& recorder, bool may_count);
// Makes Tally::last exact for every function.
void KeepLastCalls(Recorder& recorder);
// At the end of a segment.
void ForgetLastCalls(Recorder& recorder);
// For a thread that has gone.
void ReleaseJournal(abi::Thread& thread);

// For code that reads the stack and holds no Probe. Null if this thread has none.
const abi::Frame* InnermostFrame();

// Null if the innermost call has only an entry. That is cheaper than settling, where only a stored
// or a focused call is of interest.
inline abi::Frame* InnermostFrameIfAny(const abi::Thread& thread) {
  const bool has_open_entry = abi::NumberOf(thread.cursor) > thread.calls &&
                              abi::DepthOf(thread.cursor) > thread.top->call.depth;
  return has_open_entry ? nullptr : thread.top;
}

}  // namespace sensorium::rt
