// Logs what focused functions, and the library code that they call, read and write.
//
// Steps gather in a buffer, which becomes one row of the focus before any other row is written and
// before any call that may leave the logged code. So a row's steps belong to one frame. A call of
// code that logs nothing is judged by its arguments: what they point at is read before it and again
// after it.
#pragma once

#include <cstdint>

#include "rt/abi/accesses.h"

namespace sensorium::rt {

struct Recorder;

// What an argument pointed at before the call.
struct Loan {
  uint64_t address;
  uint64_t string;  // The string object whose text it is, or 0.
  uint32_t size;
  uint32_t kept;  // How many of its bytes are here.
  bool is_unbuilt;
  char bytes[abi::kMostLoggedBytes];
};

struct AccessLog {
  uint32_t used;
  uint32_t serial;        // Of the last row. One is skipped where steps were lost.
  uint64_t frame_number;  // Of the frame that the steps are in.
  uint32_t loan_count;
  const abi::AccessStep* borrower;  // The kCall that has the loans, once it has been reached.
  Loan loans[2 * abi::kMostLoans];
  char bytes[4096];
};

// Inside a Probe, if there are steps in the buffer.
void WriteAccesses(Recorder& recorder);

}  // namespace sensorium::rt
