// How `failures` and `doctor` name a failure.

#pragma once

#include <string>

#include "query/model/failed_tests.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A --test-fn case that was left early is stored as a failed assertion too, though none is there.
bool IsFailedCheck(const trace::Failure& failure);

// The test case; or else the ctest test or the program.
std::string TestName(const FailedTest& test, const Process& process);

// `assertion at cart.cc:12`, `SIGSEGV at cart.cc:30`, `exit 1`. An assertion's text is not in it.
std::string FailureHeadline(const trace::Failure& failure, const Process& process);

// The headline, and the start of an assertion's text.
std::string FailureInOneLine(const trace::Failure& failure, const Process& process);

// `:7`, or `:7 (last recorded line)` if the program may have gone on from there.
std::string LineAfterFile(std::optional<int64_t> line, bool is_only_last);

}  // namespace sensorium::query
