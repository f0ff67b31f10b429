// Where the time of the stored calls went. A call that was only counted read no clock.

#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct CallTime {
  void Add(const CallTime& other);

  int64_t timed_calls = 0;  // At both ends.
  int64_t longest_ns = 0;   // Of those.
  // While one of its calls was seen to be open, counting recursion once. Unless every call was
  // timed, it took longer.
  int64_t total_ns = 0;
  int64_t own_ns = 0;      // In itself, and in untraced code that it called.
  int64_t counted_ns = 0;  // In itself and in calls under it that have no time.
};

struct StoredCalls {
  std::map<int64_t, CallTime> times;  // By code id.
  // By code id and the caller's, which is 0 if there was none. A call whose caller was not stored
  // is left out.
  std::map<std::pair<int64_t, int64_t>, int64_t> by_caller;
};

// Of every function in the scope's tasks.
StoredCalls MeasureStoredCalls(Recording& recording, const Scope& scope);

}  // namespace sensorium::query
