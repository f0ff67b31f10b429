#include "rt/address_space.h"

#include <algorithm>
#include <cerrno>

#include "rt/abi/spool.h"
#include "rt/proc_stat.h"
#include "rt/system.h"

namespace sensorium::rt {

bool g_locks_new_memory;

namespace {

struct OwnRange {
  uint64_t start;  // 0 if the entry is free.
  uint64_t end;
};
OwnRange g_own_ranges[256];  // One that finds no room passes for the program's.

rlimit g_programs_limit = {RLIM_INFINITY, RLIM_INFINITY};
uint64_t g_own_bytes;
// Nothing tells when a thread's stack goes, so this only grows until the next limit is set.
uint64_t g_thread_stack_bytes;
uint64_t g_last_thread_stack_bytes;

rlimit KernelsLimit() {
  rlimit limit{};
  Syscall(SYS_getrlimit, RLIMIT_AS, &limit);
  return limit;
}

uint64_t Share() { return Atomic(g_own_bytes).load() + Atomic(g_thread_stack_bytes).load(); }

// A mapping that grows is not locked, where a new one would be.
void* MapUnlocked(size_t size) {
  void* seed = MapPrivate(arch::kPageSize);
  if (seed == nullptr) return nullptr;
  Syscall(SYS_munlock, seed, arch::kPageSize);
  const long grown = Syscall(SYS_mremap, seed, arch::kPageSize, size, MREMAP_MAYMOVE);
  if (grown < 0) Syscall(SYS_munmap, seed, arch::kPageSize);
  return grown < 0 ? nullptr : Pointer<void>(grown);
}

}  // namespace

void* MapOwn(size_t size) {
  AddOwnBytes(static_cast<int64_t>(size));
  void* start = g_locks_new_memory ? MapUnlocked(size) : MapPrivate(size);
  if (start == nullptr) AddOwnBytes(-static_cast<int64_t>(size));
  if (start != nullptr) SetOwnRange(Address(start), Address(start) + size);
  return start;
}

void UnmapOwn(void* start, size_t size) {
  for (OwnRange& range : g_own_ranges) {
    if (Atomic(range.start).load(std::memory_order_relaxed) != Address(start)) continue;
    range.end = 0;
    Atomic(range.start) = 0;
    break;
  }
  Syscall(SYS_munmap, start, size);
  AddOwnBytes(-static_cast<int64_t>(size));
}

void AddOwnBytes(int64_t bytes) {
  Atomic(g_own_bytes) += bytes;
  ApplyAddressLimit();
}

void AddThreadStackBytes(uint64_t bytes) {
  Atomic(g_last_thread_stack_bytes) = bytes;
  Atomic(g_thread_stack_bytes) += bytes;
  ApplyAddressLimit();
}

void SetOwnRange(uint64_t start, uint64_t end) {
  for (const uint64_t wanted : {start, uint64_t{0}}) {
    for (OwnRange& range : g_own_ranges) {
      uint64_t expected = wanted;
      if (Atomic(range.start).load(std::memory_order_relaxed) != wanted ||
          !Atomic(range.start).compare_exchange_strong(expected, start)) {
        continue;
      }
      range.end = end;
      return;
    }
  }
}

uint64_t EndOfOwnRange(uint64_t address) {
  for (const OwnRange& range : g_own_ranges) {
    if (range.start != 0 && address >= range.start && address < range.end) return range.end;
  }
  return 0;
}

uint64_t MostOwnBytes() { return KernelsLimit().rlim_max / 8; }

void ReadAddressLimit() { g_programs_limit = KernelsLimit(); }

rlimit ProgramsAddressLimit() { return g_programs_limit; }

long SetProgramsAddressLimit(const rlimit& limit) {
  constexpr int kThreadsField = 20;
  if (limit.rlim_cur > limit.rlim_max) return -EINVAL;
  if (limit.rlim_max > g_programs_limit.rlim_max && Syscall(SYS_geteuid) != 0) return -EPERM;
  // A hard limit cannot be raised again, so the kernel's is never lowered.
  if (limit.rlim_max > KernelsLimit().rlim_max || limit.rlim_cur == RLIM_INFINITY) {
    if (const long error = Syscall(SYS_setrlimit, RLIMIT_AS, &limit); error != 0) return error;
  }
  g_programs_limit = limit;
  const uint64_t threads = std::max<uint64_t>(StatField(Syscall(SYS_getpid), kThreadsField), 1);
  Atomic(g_thread_stack_bytes) = (threads - 1) * Atomic(g_last_thread_stack_bytes).load();
  ApplyAddressLimit();
  return 0;
}

void PassOnAddressLimit() {
  if (g_programs_limit.rlim_cur != RLIM_INFINITY)
    Syscall(SYS_setrlimit, RLIMIT_AS, &g_programs_limit);
}

void ApplyAddressLimit() {
  if (g_programs_limit.rlim_cur == RLIM_INFINITY) return;
  rlimit limit = KernelsLimit();
  // Another thread may have set a later figure just before this one.
  for (uint64_t share = UINT64_MAX; share != Share();) {
    share = Share();
    const uint64_t wanted = std::min(g_programs_limit.rlim_cur, limit.rlim_max);
    limit.rlim_cur = wanted + std::min(share, limit.rlim_max - wanted);
    Syscall(SYS_setrlimit, RLIMIT_AS, &limit);
  }
}

}  // namespace sensorium::rt
