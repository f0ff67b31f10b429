// How `failures` and `doctor` name a failure.

#ifndef QUERY_RENDER_FAILURE_WORDS_H_
#define QUERY_RENDER_FAILURE_WORDS_H_

#include <string>

#include "query/analysis/failed_tests.h"
#include "query/analysis/process.h"

namespace sensorium::render {

// A --test-fn case that was left early is stored as a failed assertion too, though none is there.
bool IsFailedCheck(const trace::Failure& failure);

// The test case; or else the ctest test or the program.
std::string TestName(const query::FailedTest& test, const query::Process& process);

// `assertion at cart.cc:12`, `SIGSEGV at cart.cc:30`, `exit 1`. An assertion's text is not in it.
std::string FailureHeadline(const trace::Failure& failure, const query::Process& process);

// The headline, and the start of an assertion's text.
std::string FailureSummary(const trace::Failure& failure, const query::Process& process);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_FAILURE_WORDS_H_
