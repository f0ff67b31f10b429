// The entries of a thread's journal that the runtime had yet to settle (rt/abi/journal.h).
#pragma once

#include <vector>

#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {

struct UnsettledCalls {
  // Also brings the thread's calls and hashes up to date.
  static UnsettledCalls Settle(SpoolFile& file, abi::Thread& thread);

  std::vector<abi::CountEntry> counts;  // Beyond the tallies.
  std::vector<abi::Call> open;          // Inside the innermost frame, outermost first.
};

}  // namespace sensorium::convert
