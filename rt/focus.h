// Which calls and statements a --focus, a --window and a --case select, and how long their rows
// are kept.
//
// A thread writes those rows in chunks, each of which can be read without the others. The first
// chunks of a process stay, as do those just before a failure. Of the rest, the oldest make way.
#pragma once

#include "rt/abi/probes.h"
#include "rt/thread.h"

namespace sensorium::rt {

void ResetFocus();

// Notes in a function's new tally whether it is focused, or the window.
void SelectFunction(abi::Site& site, abi::Tally& tally);

// For a frame just pushed. Returns whether its own rows belong in the focus.
bool EnterFocus(Recorder& recorder, abi::Frame& frame);
// Inside the --window and the --case, where those are given.
bool IsInWindow(const Recorder& recorder);

// Readies a chunk that holds `frame` and its ancestors. False if there is no room.
bool PrepareFocusChunk(Recorder& recorder, abi::Frame& frame);
bool AppendToFocus(Recorder& recorder, abi::RecordKind kind, std::initializer_list<Bytes> parts);
bool AppendAccessesToFocus(Recorder& recorder, Bytes row, Bytes steps);
// For a failure that has just happened on this thread.
void KeepRecentFocus(Recorder& recorder);

}  // namespace sensorium::rt
