// The spool file: a sparse file mapped once and handed out page by page. No function here takes a
// lock, so a signal handler that never returns cannot block another thread.
#pragma once

#include "rt/abi/control.h"
#include "rt/abi/journal.h"
#include "rt/abi/retention.h"
#include "rt/abi/spool.h"

namespace sensorium::rt {

// Both are set while recording.
extern abi::Header* g_header;
extern abi::Control* g_control;

// Maps the invocation's control file, or falls back on the default settings.
void OpenControl(const char* path);
bool OpenSpool(const char* directory);
// In a forked child: maps a new spool over the parent's, since running functions hold pointers into
// it. On failure the range is still made private.
bool ReplaceSpool();
// In a forked child that will not record: keeps its stores out of the parent's spool.
void DetachSpool();
// Makes a page that the parent had handed out usable in the new spool.
bool AdoptPage(const void* address);
// Cuts the file down to what is in use. Only for a process with one thread.
void TrimSpool();

// Returns null at the claim's limit or on a full disk. A page's bytes are not cleared.
abi::Page* TakePage(abi::Claim claim);
void ReleasePages(abi::Page* chain);
// Which of the two it was.
abi::Drop ShortageCause();
// Cleared. Null if there is no room, and the thread's calls are then only slower.
abi::Journal* TakeJournal();
void GiveBackJournal(abi::Journal* journal);
// --max-bytes, or less if the disk has less.
uint64_t MaxBytes();

void SampleClock();
void CountLoss(abi::Loss loss);
void NoteDrop(abi::Drop cause);

}  // namespace sensorium::rt
