#include "rt/allocator_functions.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include <algorithm>
#include <cstddef>

#include "rt/allocations.h"
#include "rt/experiment.h"
#include "rt/experiment_changes.h"
#include "rt/libc_functions.h"

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's and the sanitizers' interface.
#pragma GCC visibility push(default)
extern "C" {
__attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(
    void (*on_malloc)(const volatile void*, size_t), void (*on_free)(const volatile void*));
// Only a sanitizer with an allocator has this.
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const volatile void*);
__attribute__((weak)) void __tsan_init();
#ifdef SENSORIUM_STATIC
// Of the allocators that take glibc's names, none takes this one.
__attribute__((weak)) int __libc_mallopt(int, int);
#endif
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

// Gives each function three names: <Name>, as the runtime defines it; Reached<Name>, what the
// program's calls go to; and Next<Name>(), the allocator's own. A static link may have a wrapper of
// the program's, or an allocator without the rarer functions, so there all that can be is weak.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SENSORIUM_OPTIONAL __attribute__((weak, visibility("default")))
#ifdef SENSORIUM_STATIC
#define SENSORIUM_ALLOCATOR_FUNCTION(Name, name, Type, weakness)                                \
  Type Name __asm__("sensorium_" #name);                                                        \
  Type Reached##Name SENSORIUM_REPLACES(name) __attribute__((weak, alias("sensorium_" #name))); \
  Type Real##Name __asm__("__real_" #name) weakness;                                            \
  static Type* Next##Name() { return Real##Name; }                                              \
  static bool Watches##Name() { return Opaque(Reached##Name) == Name; }
#else
#define SENSORIUM_ALLOCATOR_FUNCTION(Name, name, Type, weakness)                          \
  Type Name __asm__("sensorium_" #name);                                                  \
  Type Reached##Name SENSORIUM_REPLACES(name) __attribute__((alias("sensorium_" #name))); \
  static void* g_next_##name;                                                             \
  static Type* Next##Name() {                                                             \
    if (g_next_##name == nullptr) FindAllocator();                                        \
    return reinterpret_cast<Type*>(g_next_##name);                                        \
  }                                                                                       \
  static bool Watches##Name() {                                                           \
    return IsInLibc(g_next_##name = FindInLibc(#name)) &&                                 \
           FindSymbol(RTLD_DEFAULT, #name) == reinterpret_cast<void*>(Name);              \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace sensorium::rt {
namespace {

using abi::HeapChange;
using OfSize = void*(size_t);
using OfTwoSizes = void*(size_t, size_t);
using Resizer = void*(void*, size_t);
using Freer = void(void*);
using PosixAligner = int(void**, size_t, size_t);

bool g_is_glibcs;  // And every one of its functions is reached through this file.
bool g_watching_glibc;

#ifdef SENSORIUM_STATIC
template <typename T>
T* Opaque(T* function) {
  __asm__("" : "+r"(function));
  return function;
}
#else
bool IsInLibc(void* function) {
  dl_find_object libc;
  dl_find_object found;
  return _dl_find_object(const_cast<char*>(gnu_get_libc_version()), &libc) == 0 &&
         _dl_find_object(function, &found) == 0 && found.dlfo_link_map == libc.dlfo_link_map;
}
#endif

// glibc keeps a chunk's size, and whether it has a mapping of its own, in the word before it.
uint64_t ChunkWord(const void* memory) { return static_cast<const uint64_t*>(memory)[-1]; }
bool IsMapped(uint64_t chunk_word) { return (chunk_word & 2) != 0; }
uint64_t UsableBytes(uint64_t chunk_word) {
  return (chunk_word & ~uint64_t{7}) - (IsMapped(chunk_word) ? 16 : 8);
}

// The first `kept` bytes already hold something.
void* Allocated(void* memory, size_t size, size_t kept = 0) {
  if (memory == nullptr) return memory;
  if (g_experiment != nullptr && kept < size && ChangesHeap(abi::Change::kZeroFresh))
    Zero(static_cast<char*>(memory) + kept, UsableBytes(ChunkWord(memory)) - kept);
  StoresHeapChanges() ? StoreAllocation({Address(memory), size, UsableBytes(ChunkWord(memory))})
                      : NoteUnseenHeapChange();
  return memory;
}

// The row waits for `release`, which returns whether it freed the block, and aborts at a bad one.
template <typename Release>
void Freeing(void* memory, Release release) {
  if (!StoresHeapChanges()) {
    NoteUnseenHeapChange();
    release();
    return;
  }
  const uint64_t word = ChunkWord(memory);
  const HeapMoment moment = HeapMoment::Now();
  if (!release()) return;
  StoreFree({Address(memory), 0, UsableBytes(word)},
            IsMapped(word) ? HeapChange::kUnmap : HeapChange::kFree, moment);
}

void OnSanitizersAllocation(const volatile void* memory, size_t size) {
  if (memory == nullptr) return;
  StoresHeapChanges() ? StoreAllocation({Address(memory), size, 0}) : NoteUnseenHeapChange();
}

void OnSanitizersFree(const volatile void* memory) {
  if (memory == nullptr) return;
  StoresHeapChanges() ? StoreFree({Address(memory), 0, 0}, HeapChange::kFree, HeapMoment::Now())
                      : NoteUnseenHeapChange();
}

}  // namespace

SENSORIUM_ALLOCATOR_FUNCTION(Malloc, malloc, OfSize, )
SENSORIUM_ALLOCATOR_FUNCTION(Calloc, calloc, OfTwoSizes, )
SENSORIUM_ALLOCATOR_FUNCTION(Realloc, realloc, Resizer, )
SENSORIUM_ALLOCATOR_FUNCTION(Free, free, Freer, )
SENSORIUM_ALLOCATOR_FUNCTION(AlignedAlloc, aligned_alloc, OfTwoSizes, SENSORIUM_OPTIONAL)
SENSORIUM_ALLOCATOR_FUNCTION(Memalign, memalign, OfTwoSizes, SENSORIUM_OPTIONAL)
SENSORIUM_ALLOCATOR_FUNCTION(PosixMemalign, posix_memalign, PosixAligner, SENSORIUM_OPTIONAL)
SENSORIUM_ALLOCATOR_FUNCTION(Valloc, valloc, OfSize, SENSORIUM_OPTIONAL)
SENSORIUM_ALLOCATOR_FUNCTION(Pvalloc, pvalloc, OfSize, SENSORIUM_OPTIONAL)

void* Malloc(size_t size) {
  if (!g_watching_glibc) return NextMalloc()(size);
  return Allocated(NextMalloc()(size), size);
}

void* Calloc(size_t count, size_t size) {
  if (!g_watching_glibc) return NextCalloc()(count, size);
  return Allocated(NextCalloc()(count, size), count * size, count * size);
}

void* Realloc(void* memory, size_t size) {
  if (!g_watching_glibc) return NextRealloc()(memory, size);
  if (memory == nullptr) return Allocated(NextRealloc()(memory, size), size);
  const size_t kept =
      g_experiment == nullptr ? size : std::min<size_t>(size, UsableBytes(ChunkWord(memory)));
  void* resized = nullptr;
  if (g_experiment != nullptr && ChangesHeap(abi::Change::kKeepFreed)) {
    resized = NextMalloc()(size);
    if (resized != nullptr) Copy(resized, memory, kept);
    return resized;
  }
  Freeing(memory, [&] {
    resized = NextRealloc()(memory, size);
    return resized != nullptr || size == 0;
  });
  return Allocated(resized, size, kept);
}

void Free(void* memory) {
  if (!g_watching_glibc || memory == nullptr) return NextFree()(memory);
  if (g_experiment != nullptr && ChangesHeap(abi::Change::kKeepFreed)) return;
  Freeing(memory, [&] {
    NextFree()(memory);
    return true;
  });
}

void* AlignedAlloc(size_t alignment, size_t size) {
  if (!g_watching_glibc) return NextAlignedAlloc()(alignment, size);
  return Allocated(NextAlignedAlloc()(alignment, size), size);
}

void* Memalign(size_t alignment, size_t size) {
  if (!g_watching_glibc) return NextMemalign()(alignment, size);
  return Allocated(NextMemalign()(alignment, size), size);
}

int PosixMemalign(void** memory, size_t alignment, size_t size) {
  const int error = NextPosixMemalign()(memory, alignment, size);
  if (g_watching_glibc && error == 0) Allocated(*memory, size);
  return error;
}

void* Valloc(size_t size) {
  if (!g_watching_glibc) return NextValloc()(size);
  return Allocated(NextValloc()(size), size);
}

void* Pvalloc(size_t size) {
  if (!g_watching_glibc) return NextPvalloc()(size);
  return Allocated(NextPvalloc()(size), size);
}

// All are looked up at the first call of any: once the loader has an error to free, dlsym calls
// them.
void FindAllocator() {
  g_is_glibcs = true;
  for (const bool is_watched :
       {WatchesMalloc(), WatchesCalloc(), WatchesRealloc(), WatchesFree(), WatchesAlignedAlloc(),
        WatchesMemalign(), WatchesPosixMemalign(), WatchesValloc(), WatchesPvalloc()}) {
    g_is_glibcs = g_is_glibcs && is_watched;
  }
#ifdef SENSORIUM_STATIC
  g_is_glibcs = g_is_glibcs && __libc_mallopt != nullptr;
#endif
}

void WatchHeap() {
  static bool is_hooked;
  g_watching_glibc = g_is_glibcs;
  // ThreadSanitizer calls no hook for an aligned allocation.
  if (!g_is_glibcs && !is_hooked && __sanitizer_get_allocated_size != nullptr &&
      __tsan_init == nullptr) {
    is_hooked =
        __sanitizer_install_malloc_and_free_hooks(OnSanitizersAllocation, OnSanitizersFree) != 0;
  }
  if (!g_is_glibcs && !is_hooked) CountLoss(abi::kHeapNotSeen);
}

}  // namespace sensorium::rt
