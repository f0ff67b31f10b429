// The runtime's share of the address space, which the program's limits and locks are not to count.
//
// The kernel's RLIMIT_AS is kept at the program's plus that share. The program reads back its own
// figure, and what it execs gets that figure too.
#pragma once

#include <sys/resource.h>

#include <cstddef>
#include <cstdint>

#include "rt/arch/x86_64.h"

namespace sensorium::rt {

constexpr uint64_t PageFloor(uint64_t bytes) { return bytes / arch::kPageSize * arch::kPageSize; }

// Zeroed private memory, or null.
void* MapOwn(size_t size);
void UnmapOwn(void* start, size_t size);

// For other mappings. The bytes are added before the mapping is made, and its range afterwards.
void AddOwnBytes(int64_t bytes);
void AddThreadStackBytes(uint64_t bytes);
void SetOwnRange(uint64_t start, uint64_t end);
// 0 if the address is the program's.
uint64_t EndOfOwnRange(uint64_t address);

// Where the hard limit was set before the program started, the runtime has to share it.
uint64_t MostOwnBytes();

void ReadAddressLimit();
rlimit ProgramsAddressLimit();
// Returns 0 or minus the error number.
long SetProgramsAddressLimit(const rlimit& limit);
void PassOnAddressLimit();
void ApplyAddressLimit();

// After mlockall(MCL_FUTURE).
extern bool g_locks_new_memory;

}  // namespace sensorium::rt
