// What must hold of every trace, whatever program made it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sensorium::test {

std::vector<std::string> BrokenInvariants(const std::filesystem::path& trace);

}  // namespace sensorium::test
