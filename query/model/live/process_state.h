// How a process and its threads stood when their trace was made.

#pragma once

#include <cstdint>
#include <map>

#include "query/base/enum_names.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct ProcessState {
  enum class State : uint8_t { kRunning, kEnded, kReplaced, kCutShort };

  static ProcessState From(const trace::RunMeta& meta);

  State state = State::kEnded;
  Process process;
};
SENSORIUM_ENUM_NAMES(ProcessState::State, {kRunning, "running"}, {kEnded, "ended"},
                     {kReplaced, "replaced"}, {kCutShort, "cut_short"});

// Where each thread with open frames stands at the end of the trace, as failures of kind kSnapshot.
std::map<int64_t, trace::Failure> PlacesOfThreads(Recording& recording);

}  // namespace sensorium::query
