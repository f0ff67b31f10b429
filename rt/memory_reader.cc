#include "rt/memory_reader.h"

#include <cerrno>

#pragma GCC visibility push(default)
extern "C" {
extern char* g_heap_end __asm__("__curbrk");
extern char* g_main_stack_end __asm__("__libc_stack_end");
}
#pragma GCC visibility pop

namespace sensorium::rt {

int Protect(void* address, size_t size, int access) SENSORIUM_REPLACES(mprotect);

namespace {

uint64_t g_heap_start;  // 0 while every page must be asked about.
bool g_has_sealed_pages;

bool IsStackOrHeap(uint64_t address) {
  // The kernel maps nothing else this close under the main thread's stack.
  constexpr uint64_t kStackGap = 64 << 20;
  if (g_heap_start == 0 || g_has_sealed_pages) return false;
  const uint64_t here = Address(__builtin_frame_address(0)) / abi::kPageSize * abi::kPageSize;
  const uint64_t stack_end = Address(g_main_stack_end);
  return (address >= g_heap_start && address < Address(g_heap_end)) ||
         (stack_end - here < kStackGap && address >= here && address < stack_end);
}

[[noreturn]] void LeaveRead(void** recovery) { __builtin_longjmp(recovery, 1); }

}  // namespace

int Protect(void* address, size_t size, int access) {
  if ((access & PROT_READ) == 0) g_has_sealed_pages = true;
  const long result = Syscall(SYS_mprotect, address, size, access);
  if (result != 0) errno = static_cast<int>(-result);
  return result == 0 ? 0 : -1;
}

// Libraries may have grown the heap already; that part is asked about.
void TrustStackAndHeap() { g_heap_start = Syscall(SYS_brk, 0); }

void MemoryReader::Begin() {
  if (++generation_ >> (63 - kPageBits) == 0) return;
  generation_ = 1;
  Zero(readable_, sizeof readable_);
}

// The call reads a signal set from the address before it rejects the invalid `how`.
bool MemoryReader::AskKernel(uint64_t page) {
  constexpr int kInvalidHow = -1;
  if (page == 0 || page >> kPageBits != 0 ||
      (!IsStackOrHeap(page * abi::kPageSize) &&
       Syscall(SYS_rt_sigprocmask, kInvalidHow, page * abi::kPageSize, 0, 8) != -EINVAL)) {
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
  greg_t* registers = context.uc_mcontext.gregs;
  registers[REG_RIP] = reinterpret_cast<greg_t>(&LeaveRead);
  registers[REG_RDI] = reinterpret_cast<greg_t>(recovery);
  // The fault may have been the end of the stack, so go back to where Guard stood.
  registers[REG_RSP] = (reinterpret_cast<greg_t>(recovery[2]) & ~greg_t{15}) - 8;
  return true;
}

void** MemoryReader::Suspend() {
  void** recovery = recovery_;
  recovery_ = nullptr;
  return recovery;
}

}  // namespace sensorium::rt
