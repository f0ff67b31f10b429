#include "rt/lasting_memory.h"

#include <link.h>

#include <iterator>
#include <span>

#include "rt/libc_functions.h"
#include "rt/own_stack.h"
#include "rt/proc_stat.h"
#include "rt/system.h"

SENSORIUM_UNFAKED(dl_iterate_phdr)

#pragma GCC visibility push(default)
extern "C" {
extern char* g_heap_end __asm__("__curbrk");
extern char* g_main_stack_end __asm__("__libc_stack_end");
}
#pragma GCC visibility pop

namespace sensorium::rt {

int Protect(void* address, size_t size, int access) SENSORIUM_REPLACES(mprotect);

namespace {

struct Range {
  uint64_t start;
  uint64_t end;
};

uint64_t g_heap_start;  // 0 while every page must be asked about.
bool g_has_sealed_pages;
Range g_loaded[32];  // The program's own come first.
uint32_t g_loaded_count;

void AddSegments(uint64_t base, std::span<const Elf64_Phdr> segments) {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) continue;
    const uint64_t start = (base + segment.p_vaddr) / arch::kPageSize * arch::kPageSize;
    const uint64_t end = base + segment.p_vaddr + segment.p_memsz;
    if (g_loaded_count > 0 && start >= g_loaded[g_loaded_count - 1].start &&
        start < g_loaded[g_loaded_count - 1].end + arch::kPageSize) {
      g_loaded[g_loaded_count - 1].end = end;
    } else if (g_loaded_count < std::size(g_loaded)) {
      g_loaded[g_loaded_count++] = {start, end};
    }
  }
}

}  // namespace

int Protect(void* address, size_t size, int access) {
  if ((access & PROT_READ) == 0) g_has_sealed_pages = true;
  return AsLibcResult(Syscall(SYS_mprotect, address, size, access));
}

void FindLastingMemory() {
  constexpr int kHeapStartField = 47;
  g_heap_start = StatField(Syscall(SYS_getpid), kHeapStartField);
  if (g_heap_start == 0) g_heap_start = Syscall(SYS_brk, 0);
  Libc_dl_iterate_phdr()(
      [](dl_phdr_info* object, size_t, void*) {
        AddSegments(object->dlpi_addr, {object->dlpi_phdr, object->dlpi_phnum});
        return 0;
      },
      nullptr);
}

bool IsLastingMemory(uint64_t address) {
  // The kernel maps nothing else this close under the main thread's stack.
  constexpr uint64_t kStackGap = 64 << 20;
  if (g_heap_start == 0 || g_has_sealed_pages) return false;
  const uint64_t here = ProgramStackEnd() / arch::kPageSize * arch::kPageSize;
  const uint64_t stack_end = Address(g_main_stack_end);
  if ((address >= g_heap_start && address < Address(g_heap_end)) ||
      (stack_end - here < kStackGap && address >= here && address < stack_end)) {
    return true;
  }
  for (const Range& range : std::span(g_loaded, g_loaded_count)) {
    if (address >= range.start && address < range.end) return true;
  }
  return false;
}

}  // namespace sensorium::rt
