// What a thread waited for when its process was killed, or was read while it ran.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "query/model/recording.h"

namespace sensorium::query {

// Words that follow the thread's name: `waits for the mutex Account#2.lock at 0x7ffd10, held by
// thread main/#2; a deadlock: main/#1 -> main/#2 -> main/#1`. Nothing if it was not recorded.
std::optional<std::string> WaitOf(Recording& recording, int64_t thread_id);

}  // namespace sensorium::query
