// The start and end of recording in a process.
#pragma once

#include "rt/abi/spool.h"
#include "rt/thread.h"

namespace sensorium::rt {

// False in a vfork child, which shares the recorded process's memory.
bool IsRecordedProcess();
uint64_t ArgumentsHash();
// False if nothing is recorded or the end is already on record.
bool RecordProcessEnd(abi::ProcessEnd end, int code);
void RecordExit(int status);
// Starts recording into the spool just mapped. A forked child passes its old Thread.
Recorder* StartRecording(bool in_forked_child, abi::Thread* inherited);

// The variables that switch recording on, as NAME=value; the second may be null.
extern const char* g_recording_variables[2];

}  // namespace sensorium::rt
