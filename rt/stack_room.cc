#include "rt/stack_room.h"

#include <sys/auxv.h>

#include <algorithm>

#include "rt/abi/probes.h"
#include "rt/address_space.h"
#include "rt/libc_functions.h"
#include "rt/proc_stat.h"
#include "rt/system.h"
#include "rt/valgrind.h"

SENSORIUM_UNFAKED(pthread_attr_getstack)
SENSORIUM_UNFAKED(pthread_attr_getstacksize)
SENSORIUM_UNFAKED(pthread_attr_setstacksize)
SENSORIUM_UNFAKED(pthread_attr_init)

namespace sensorium::rt {
namespace {

// For a probe's own frames, and for those that come before tail calls stop taking room.
constexpr uint64_t kSlack = 256 << 10;
constexpr uint64_t kMostAdded = uint64_t{16} << 30;
// What the kernel maps of the main stack at first.
constexpr uint64_t kFirstStackBytes = 128 << 10;

uint64_t g_stack_top;
uint64_t g_stack_bottom;

// The smallest frame, of 16 bytes, grows most: to 48 without optimisation. No more is added than
// that needs, since runaway recursion fills the stack and the trace with it.
uint64_t Growth() {
  if (&__sensorium_focused_frames != nullptr) return 24;
  return &__sensorium_optimised_frames != nullptr ? 8 : 4;
}

uint64_t AddedTo(uint64_t size) {
  const uint64_t wanted = std::min(size, kMostAdded) * (Growth() - 1) + kSlack;
  return PageFloor(std::min({wanted, kMostAdded, MostOwnBytes() / 2}));
}

// The kernel writes there, so an address that the stack cannot reach is an error and no signal.
bool SpreadMainStack(uint64_t bottom) {
  const uint64_t in_use = PageFloor(Address(__builtin_frame_address(0)) - kFirstStackBytes);
  if (in_use < bottom || in_use > g_stack_top || in_use - bottom > MostOwnBytes() / 2) return false;
  AddOwnBytes(static_cast<int64_t>(in_use - bottom));
  if (Syscall(SYS_getrlimit, RLIMIT_STACK, bottom) != 0) return false;
  SetOwnRange(bottom, in_use);
  return true;
}

}  // namespace

void GrowMainStack() {
  rlimit limit{};
  Syscall(SYS_getrlimit, RLIMIT_STACK, &limit);
  if (limit.rlim_cur == RLIM_INFINITY || IsUnderValgrind()) return;  // It makes its own stack.
  const uint64_t size = PageFloor(limit.rlim_cur);
  if (g_stack_bottom == 0) {
    // The program's path is the last thing on the stack but for a null pointer.
    const char* path = Pointer<char>(AuxiliaryValue(AT_EXECFN));
    if (path == nullptr) return;
    g_stack_top = PageFloor(Address(path) + Length(path) + arch::kPageSize);
    if (size > kMostAdded || !SpreadMainStack(g_stack_top - size)) return;
    g_stack_bottom = g_stack_top - size;
  }
  const uint64_t bottom = g_stack_top - std::min(size, kMostAdded) - AddedTo(size);
  if (bottom >= g_stack_bottom) return;
  const auto added = static_cast<int64_t>(g_stack_bottom - bottom);
  AddOwnBytes(added);
  // As a stack it gets the kernel's guard gap, and grows by itself if the limit is lifted.
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_GROWSDOWN | MAP_STACK;
  if (Map(Pointer<void>(bottom), added, kFlags | MAP_FIXED_NOREPLACE) != Pointer<void>(bottom))
    return AddOwnBytes(-added);
  SetOwnRange(bottom, g_stack_bottom);
  g_stack_bottom = bottom;
}

bool GrowThreadStack(const pthread_attr_t* attributes, pthread_attr_t& grown) {
  attributes == nullptr ? void(Libc_pthread_attr_init()(&grown))
                        : Copy(&grown, attributes, sizeof grown);
  void* lowest = nullptr;
  size_t size = 0;
  Libc_pthread_attr_getstack()(&grown, &lowest, &size);
  if (Address(lowest) + size != 0) return false;
  Libc_pthread_attr_getstacksize()(&grown, &size);  // This one knows the default.
  const uint64_t added = AddedTo(size);
  AddThreadStackBytes(added);
  return size + added > size && Libc_pthread_attr_setstacksize()(&grown, size + added) == 0;
}

}  // namespace sensorium::rt
