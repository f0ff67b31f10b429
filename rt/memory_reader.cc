#include "rt/memory_reader.h"

#include <cerrno>

#include "rt/lasting_memory.h"
#include "rt/valgrind.h"

namespace sensorium::rt {
namespace {

[[noreturn]] void LeaveRead(void** recovery) { __builtin_longjmp(recovery, 1); }

// The quicker call reads a signal set from the address before it rejects the invalid `how`.
// Valgrind answers that one itself.
bool IsPageReadable(uint64_t address) {
  constexpr int kInvalidHow = -1;
  if (IsUnderValgrind())
    return Syscall(SYS_madvise, address, arch::kPageSize, MADV_POPULATE_READ) == 0;
  return Syscall(SYS_rt_sigprocmask, kInvalidHow, address, 0, arch::kKernelSignalSetSize) ==
         -EINVAL;
}

}  // namespace

void MemoryReader::Begin() {
  if (++generation_ >> (63 - kPageBits) == 0) return;
  generation_ = 1;
  Zero(readable_, sizeof readable_);
}

bool MemoryReader::AskKernel(uint64_t page) {
  if (page == 0 || page >> kPageBits != 0 ||
      (!IsLastingMemory(page * arch::kPageSize) && !IsPageReadable(page * arch::kPageSize))) {
    return false;
  }
  Slot(page) = Stamp(page);
  return true;
}

size_t MemoryReader::Text(uint64_t address, char* to, size_t limit) {
  size_t length = 0;
  for (; length < limit && Readable(address + length, 1); ++length) {
    to[length] = *Pointer<const char>(address + length);
    if (to[length] == '\0') break;
  }
  return length;
}

__attribute__((noinline)) bool MemoryReader::Guard(void (*read)(void*), void* context) {
  void* recovery[5];
  if (__builtin_setjmp(recovery) != 0) return false;
  recovery_ = recovery;
  InOrder();
  read(context);
  InOrder();
  recovery_ = nullptr;
  return true;
}

bool MemoryReader::Recover(ucontext_t& context) {
  void** recovery = Suspend();
  if (recovery == nullptr) return false;
  // The fault may have been the end of the stack, so go back to where Guard stood.
  arch::ReturnIntoCall(context, LeaveRead, recovery);
  return true;
}

void** MemoryReader::Suspend() {
  void** recovery = recovery_;
  recovery_ = nullptr;
  return recovery;
}

}  // namespace sensorium::rt
