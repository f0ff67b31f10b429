// How the driver tells the runtime what to record: two variables, and one file that every process
// of an invocation maps.
#pragma once

#include <cstdint>

#include "rt/abi/retention.h"

namespace sensorium::abi {

// The directory that spools go in. Without it nothing is recorded.
inline constexpr char kSpoolVariable[] = "SENSORIUM_SPOOL";
// The path of the control file. Without it a process has the default settings to itself.
inline constexpr char kControlVariable[] = "SENSORIUM_CONTROL";

inline constexpr char kControlFileName[] = "control";
inline constexpr uint64_t kControlMagic = 0x314c5443'534e4553;  // "SENSCTL1"

struct FailedCase {
  // Its ClassHash. For the calls outside any case, that of the process's NUL-ended arguments.
  uint64_t name_hash;
  CaseRoom room;
  uint8_t unused[7];
};

struct Control {
  uint64_t magic;
  uint64_t max_bytes;
  uint64_t spool_bytes;  // In use by all processes together; changed atomically.
  uint32_t retain_all;
  uint32_t processes_without_spool;  // Changed atomically.
  char case_name[1024];
  char test_fns[3040];  // Globs, each ended by a NUL; an empty one ends the list.
  char window[1024];
  char focus[11256];  // Specs, listed like `test_fns`.
  // The part of `spool_bytes` that is not for cases or kept rows. Changed atomically.
  int64_t undroppable_bytes;
  // A process that starts with more undroppable bytes in use waits for the driver, which drops
  // passing processes or raises this. 0 if no driver does.
  int64_t crowded_at;
  uint64_t processes_dropped;
  // How many processes are inside the case named above. Changed atomically.
  uint64_t selected_cases_running;
  // Whether a failure can be run again, so that a large suite need not store every case.
  uint64_t reruns_failures;
  uint64_t stored_weight;                  // Of the segments that are over. Changed atomically.
  FailedCase failed_cases[kFailingCases];  // In such a rerun.
};

}  // namespace sensorium::abi
