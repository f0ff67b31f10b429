// What must hold of every trace, whatever program made it.
#ifndef TEST_RUNNER_TRACE_INVARIANTS_H_
#define TEST_RUNNER_TRACE_INVARIANTS_H_

#include <filesystem>
#include <string>
#include <vector>

namespace sensorium::test {

std::vector<std::string> BrokenInvariants(const std::filesystem::path& trace);

}  // namespace sensorium::test

#endif  // TEST_RUNNER_TRACE_INVARIANTS_H_
