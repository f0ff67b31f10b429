#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/model/language/raise.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A test case that failed; or the process, for what failed outside any case.
struct FailedTest {
  std::optional<trace::Task> task;
  // What ended it if something did, or else its first failed assertion. Paths are relative to the
  // source directory.
  trace::Failure failure;
  std::vector<trace::Failure> others = {};
  // Where the test is a frame, as for another recorder: its name and that frame.
  std::optional<std::string> name = {};
  trace::OptionalInt frame_id = {};
};

// In the order they happened. None for a child whose death was what its parent's test asked for.
std::vector<FailedTest> FindFailedTests(Recording& recording);

// How many tests ran, whatever came of them.
int64_t CountTests(Recording& recording);

// Stands for the end of a case, or of the process, that left no failure of its own.
trace::Failure EndOf(Recording& recording, const trace::Task* task);

// The exception that a failure reports: one that reached std::terminate or the test framework.
std::optional<lang::Raise> RaiseBehind(Recording& recording, const trace::Failure& failure);

// Why finding no failure does not show that the run passed, if it does not.
std::optional<std::string> DoubtAboutVerdict(Recording& recording);

// Relative to the source directory, if it lies there.
std::string ShortPath(Recording& recording, const std::string& path);

}  // namespace sensorium::query
