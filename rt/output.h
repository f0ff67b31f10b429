// Gives what the program prints its place among the calls.
//
// The launcher's log has the bytes that came out, but a buffer may have held them for any time. So
// each piece is also copied here as it is printed, and the converter finds it in that log.
#pragma once

#include <sys/uio.h>

#include <cstdarg>
#include <cstdio>

#include "rt/libc_functions.h"
#include "rt/storage.h"
#include "rt/thread.h"

SENSORIUM_UNFAKED(vsnprintf)

namespace sensorium::rt {

void ResetOutput();

// Each follows the call that printed, and does nothing unless that was to descriptor 1 or 2.
void NotePrinted(const FILE* stream, Bytes text);
void NoteWritten(int descriptor, const iovec* parts, size_t size);
// With a null stream, the descriptor was written to. `error` is what errno was before the call.
void NoteFormatted(const FILE* stream, int descriptor, int error, const char* format,
                   va_list arguments);

// libstdc++'s `cout`, once it is not synced with stdio, fills its buffer without any call that the
// runtime could stand in for. So each slow probe looks at it.
extern const void* g_unsynced_buffer __attribute__((visibility("hidden")));
void TakeUnsyncedOutput(Recorder& recorder);

}  // namespace sensorium::rt
