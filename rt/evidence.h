// Saves what led to a failure.
#pragma once

#include <cstdint>

#include "rt/abi/spool.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Copies out the open frames, the ring and each function's last call, and has the other threads do
// the same.
void RecordCaseFailure(Recorder& recorder, abi::FailureKind kind, const char* file, uint32_t line,
                       const char* text);
// Whether there is still room for the evidence of a case's first failure, or of a later one.
bool ClaimEvidence(bool is_first);
enum class SignEvidence : uint8_t { kNone, kNearest, kWhole };
// Returns the sequence of its row.
uint64_t StoreSign(Recorder& recorder, const char* file, uint32_t line, const char* text,
                   SignEvidence evidence);
// Records that the process is about to die, unless its end is already on record. The converter
// reads the thread's ring where it lies.
void RecordSignalEnding(const HandledFault& fault);
// For a fault in the innermost frame. The first is for one whose handler ends the process. The
// second returns the sequence of its row.
void RecordFatalFault(Recorder& recorder, const HandledFault& fault);
uint64_t RecordCaughtFault(Recorder& recorder, const HandledFault& fault, abi::FailureKind kind,
                           bool with_evidence);
// Unlike the others it would start after the runtime, and find the spool where it wants its shadow.
void StartMemorySanitizer();
// Has a sanitizer, if there is one, report its fatal errors here.
void WatchSanitizers();
void ResetEvidence();

}  // namespace sensorium::rt
