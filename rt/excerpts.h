// Keeps what every thread did last before a failure.
//
// No thread reads the calls of another that may be running. The one that fails moves the epoch on,
// which sends each of the others into the runtime at its next probe, with its last calls as they
// were at the failure; it then copies those into an excerpt. One that never makes another call
// leaves them in place for the converter. A thread that ends leaves an excerpt too, and the newest
// of those are held until their case passes or a failure makes them final.
#pragma once

#include <cstdint>

#include "rt/abi/spool.h"
#include "rt/thread.h"

namespace sensorium::rt {

void ResetExcerpts();
// The one that the thread is adding to. Null if there is no room.
abi::Excerpt* OpenExcerpt(Recorder& recorder);

// Both are for the thread that fails. The first copies its ring and each function's last call to
// its kept stream.
void CopyOwnRecentCalls(Recorder& recorder, uint64_t failure, uint64_t since_call = 0);
void AnnounceFailure(Recorder& recorder);
// For any thread, before it goes on.
void NoticeFailures(Recorder& recorder);
uint32_t FailuresAnnounced();

void LeaveExcerptOfEndedThread(Recorder& recorder);
void DropExcerptsOfEndedThreads(const abi::Case& passed);

}  // namespace sensorium::rt
