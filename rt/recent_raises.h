// A thread's last raises and catches, with their stacks. Any of them may turn out to fail a test,
// however many came from its line before.
//
// They go in the two streams of the thread's excerpt in turn. Each stream starts with the frames
// then open, and has the end of every frame that it names, so the older can be emptied.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "rt/abi/spool.h"
#include "rt/storage.h"
#include "rt/thread.h"

namespace sensorium::rt {

// `exception` is the body of its kException record; `is_lost`, that no other stream took the row.
void AddRecentRaise(Recorder& recorder, const abi::Row& row, bool is_lost,
                    std::initializer_list<Bytes> exception);
void AddRecentHandlerEnd(Recorder& recorder, const abi::HandlerEndRecord& end);
// For a frame that is marked kInRecentRaises.
void AddRecentEnd(Recorder& recorder, const abi::Frame& frame, uint64_t result);
// The next raise goes to a stream that has none of the open frames.
void RestartRecentRaises(Recorder& recorder);

}  // namespace sensorium::rt
