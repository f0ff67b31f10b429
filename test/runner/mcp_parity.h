
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace sensorium::test {

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

// Puts each question in the store's invocation log again, on the command line and through
// `sensorium mcp`, and describes those that get different answers.
std::vector<std::string> McpDisagreements(const std::filesystem::path& store,
                                          const std::function<Outcome(const std::string&)>& shell);

}  // namespace sensorium::test
