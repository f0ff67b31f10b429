#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/model/activation.h"
#include "query/model/recording.h"

namespace sensorium::query {

// Frames of a deep stack that are not listed.
struct Fold {
  int64_t frames = 0;
  std::vector<std::string> functions;
  bool is_sampled = false;  // Only those near its ends were looked at.
};

struct StackFrame {
  Activation activation;
  bool is_from_entry = true;  // Its arguments are, unless they were captured again at the failure.
  std::string file;
  trace::OptionalInt line;
  bool has_only_last_line = false;                // It may have gone on from `line`.
  std::vector<std::vector<std::string>> aliases;  // Each: the arguments that are one object.
  Fold callers_folded;
};

// From `frame_id` outwards, with recursion folded, in a time that does not grow with its depth.
// `failure_id` is 0 for a moment at which no failure was recorded.
std::vector<StackFrame> ReadStack(Recording& recording, int64_t frame_id, trace::OptionalInt line,
                                  int64_t failure_id);

// Empty if no traced frame was running.
std::vector<StackFrame> StackAt(Recording& recording, const trace::Failure& failure);

// The outermost frame of the test case, or else of the thread, that ran last before a failure.
trace::OptionalInt TestFrameAt(Recording& recording, const trace::Failure& failure);

}  // namespace sensorium::query
