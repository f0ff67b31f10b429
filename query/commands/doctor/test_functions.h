// Guesses, from the recorded names and counts, which functions are a home-made harness's tests.

#ifndef QUERY_COMMANDS_DOCTOR_TEST_FUNCTIONS_H_
#define QUERY_COMMANDS_DOCTOR_TEST_FUNCTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct TestFunction {
  std::string name;
  trace::OptionalInt frame_id = {};
  trace::OptionalInt task_id = {};  // If the recording already made a case of it.
};

struct TestFunctions {
  std::vector<std::string> globs;  // For --test-fn. None if they are cases already.
  std::vector<TestFunction> functions;
};

// Those that --test-fn made cases of. Failing that, the family of names that fits best: tests run
// once each, make calls of their own, and usually say "test".
TestFunctions FindTestFunctions(Recording& recording);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DOCTOR_TEST_FUNCTIONS_H_
