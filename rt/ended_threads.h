// Takes back what a thread held, once it can make no more calls.
//
// No code of the runtime runs after the last of a thread's key destructors, so the thread cannot do
// that itself. It joins a list when it starts to exit, and is finished by another that finds that
// the kernel no longer knows it. Until then its state is in place, like that of a blocked thread.
//
// Each finished thread keeps a page or two. When those add up to a share of --max-bytes, new
// threads are shared: each goes on with the record of a shared one that has ended.
#pragma once

#include "rt/thread.h"

namespace sensorium::rt {

void ResetEndedThreads();
void NoteThreadExit(Recorder& recorder);
void FinishEndedThreads();

bool AreNewThreadsShared();
// Null if no shared thread has ended.
Recorder* TakeSharedRecorder();

}  // namespace sensorium::rt
