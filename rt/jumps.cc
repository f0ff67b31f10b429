// setjmp stamps its buffer with the number of the innermost open call, and longjmp closes the
// frames above that call just before it jumps. The stamp lies in the buffer's padding, so it needs
// no table and goes along when a harness copies the buffer. Only the low half of the number fits,
// which is enough to tell the open frames apart; a stamp that names none of them closes nothing.
#include "rt/jumps.h"

#undef _FORTIFY_SOURCE  // It would rename libc's longjmp.
#include <setjmp.h>

#include <cstddef>

#include "rt/faults.h"
#include "rt/journal.h"
#include "rt/libc_functions.h"
#include "rt/stack.h"
#include "rt/steps.h"
#include "rt/system.h"
#include "rt/thread.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): what a fortified program calls.
extern "C" void __longjmp_chk(jmp_buf buffer, int value);

SENSORIUM_LIBC(__sigsetjmp)
SENSORIUM_LIBC(siglongjmp)
SENSORIUM_LIBC(__longjmp_chk)

namespace sensorium::rt {

int Sigsetjmp(jmp_buf buffer, int saves_mask) SENSORIUM_REPLACES(__sigsetjmp);
int Setjmp(jmp_buf buffer) SENSORIUM_REPLACES(setjmp);
int SetjmpWithoutMask(jmp_buf buffer) SENSORIUM_REPLACES(_setjmp);
void Siglongjmp(jmp_buf buffer, int value) SENSORIUM_REPLACES(siglongjmp);
void Longjmp(jmp_buf buffer, int value) SENSORIUM_REPLACES(longjmp);
void LongjmpWithoutMask(jmp_buf buffer, int value) SENSORIUM_REPLACES(_longjmp);
void CheckedLongjmp(jmp_buf buffer, int value) SENSORIUM_REPLACES(__longjmp_chk);

// Returns the function that is to fill the rest of the buffer.
void* StampBuffer(jmp_buf buffer) __asm__("sensorium_stamp_buffer");

namespace {

constexpr uint32_t kNoStamp = 0;
constexpr size_t kStampOffset = offsetof(__jmp_buf_tag, __mask_was_saved) + sizeof(int);
static_assert(kStampOffset + sizeof(uint32_t) == offsetof(__jmp_buf_tag, __saved_mask));

uint32_t& StampIn(jmp_buf buffer) { return *Pointer<uint32_t>(Address(buffer) + kStampOffset); }

// Offset, so that a buffer which this file never saw does not name the bottom of the stack.
uint32_t StampOf(uint64_t number) { return static_cast<uint32_t>(number) + 0x9e3779b9; }

uint32_t PresentStamp() {
  if (Epoch() == 0 || t_local.gate == kBusyGate) return kNoStamp;
  if (t_local.recorder == nullptr) return StampOf(0);
  // A jump that stays inside a fault's handler has not left it.
  return IsHandlingFault(*t_local.recorder) ? kNoStamp : StampOf(InnermostFrame()->call.number);
}

void LeaveFor(jmp_buf buffer) {
  if (auto* const watch = g_jump_watcher) watch(buffer);
  const uint32_t stamp = StampIn(buffer);
  if (stamp == kNoStamp || t_local.recorder == nullptr) return;
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  const abi::Frame* landing = recorder->thread->top;
  while (landing != nullptr && StampOf(landing->call.number) != stamp) landing = landing->parent;
  if (landing == nullptr) return;
  const uint32_t depth = landing->call.depth;
  recorder->memory.Suspend();
  if (IsHandlingFault(*recorder)) JumpOutOfFault(*recorder, depth);
  CloseFramesDeeperThan(*recorder, depth, abi::Ending::kLongjmp, 0);
  EndApartFrom(*recorder, depth);
}

}  // namespace

void FindJumpFunctions() {
  Libc___sigsetjmp();
  Libc_siglongjmp();
  Libc___longjmp_chk();
}

__attribute__((used)) void* StampBuffer(jmp_buf buffer) {
  StampIn(buffer) = PresentStamp();
  t_last_jump_buffer = buffer;
  return reinterpret_cast<void*>(Libc___sigsetjmp());
}

// libc must find its caller's stack and return address as they were, so these jump and never call
// it.
__attribute__((naked)) int Sigsetjmp(jmp_buf /*buffer*/, int /*saves_mask*/) {
  SENSORIUM_JUMP_TO_CHOSEN_BODY("sensorium_sigsetjmp", "sensorium_stamp_buffer");
}

__attribute__((naked)) int Setjmp(jmp_buf /*buffer*/) {
  SENSORIUM_JUMP_WITH_SECOND_ARGUMENT_BODY("sensorium_sigsetjmp", 1);
}

__attribute__((naked)) int SetjmpWithoutMask(jmp_buf /*buffer*/) {
  SENSORIUM_JUMP_WITH_SECOND_ARGUMENT_BODY("sensorium_sigsetjmp", 0);
}

// In glibc the three are one function, which restores the mask if the buffer has one.
void Siglongjmp(jmp_buf buffer, int value) {
  LeaveFor(buffer);
  Libc_siglongjmp()(buffer, value);
}

void Longjmp(jmp_buf buffer, int value) { Siglongjmp(buffer, value); }
void LongjmpWithoutMask(jmp_buf buffer, int value) { Siglongjmp(buffer, value); }

void CheckedLongjmp(jmp_buf buffer, int value) {
  LeaveFor(buffer);
  Libc___longjmp_chk()(buffer, value);
}

}  // namespace sensorium::rt
