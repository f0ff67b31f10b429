// Failures in a trace that holds no verdicts. There a test is a frame, and it failed if it was
// unwound.

#pragma once

#include <optional>
#include <vector>

#include "query/model/failed_tests.h"

namespace sensorium::query {

std::vector<FailedTest> FindUnwoundTests(Recording& recording);
int64_t CountTestFrames(Recording& recording);

// For a process that failed by its uncaught exception or its exit status.
std::optional<FailedTest> FailureOfProcess(Recording& recording);

// The RAISE that such a failure began with, if that is on record.
std::optional<lang::Raise> RaiseThatUnwound(Recording& recording, const trace::Failure& failure);

}  // namespace sensorium::query
