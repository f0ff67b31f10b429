// Test cases, and the segments that they cut each thread into.
#pragma once

#include "rt/abi/plan.h"
#include "rt/abi/spool.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Begins a new spool outside any case. False if there is no room.
bool StartCases();
// Moves the thread to the process's present case, in a new segment if that has changed.
void FollowCase(Recorder& recorder);
void CloseSegment(Recorder& recorder);
void EndCase(Recorder& recorder, abi::Verdict verdict);

// For a function on this thread that was taken for a case and is none: what it has done so far goes
// to what lies between cases.
void DissolveCase(Recorder& recorder);

// Whether a listener reports this process's cases and failures, so that none are inferred.
bool HasFramework();
bool IsTestFunction(const abi::Function& function);
// False if a case is already running.
bool BeginTestFunction(Recorder& recorder, const abi::Function& function, abi::CaseSource source);

}  // namespace sensorium::rt
