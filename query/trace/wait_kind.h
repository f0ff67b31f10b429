// What a thread was doing, as the kernel told. The launcher notes it too.
#pragma once

#include <cstdint>

#include "query/base/enum_names.h"

namespace sensorium::trace {

enum class WaitKind : uint8_t {
  kRunning,
  kMutex,
  kRwlock,
  kCondition,
  kSemaphore,
  kFuture,
  kFutex,  // Of none of the kinds above.
  kJoin,
  kSleep,
  kRead,
  kWrite,
  kAccept,
  kConnect,
  kFileLock,
  kPoll,
  kOpen,
  kChild,
  kSignal,
  kSystemCall,
};
SENSORIUM_ENUM_NAMES(WaitKind, {kRunning, "running"}, {kMutex, "mutex"}, {kRwlock, "rwlock"},
                     {kCondition, "condition"}, {kSemaphore, "semaphore"}, {kFuture, "future"},
                     {kFutex, "futex"}, {kJoin, "join"}, {kSleep, "sleep"}, {kRead, "read"},
                     {kWrite, "write"}, {kAccept, "accept"}, {kConnect, "connect"},
                     {kFileLock, "file_lock"}, {kPoll, "poll"}, {kOpen, "open"}, {kChild, "child"},
                     {kSignal, "signal"}, {kSystemCall, "system_call"});

}  // namespace sensorium::trace
