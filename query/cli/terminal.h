// What is done to an answer's text only for a person at a terminal.

#pragma once

#include <string>

namespace sensorium::cli {

// Adds colour, and spells the places of `source_dir` so that they open from the current directory.
std::string ForReader(int fd, const std::string& text, const std::string& source_dir = "");

}  // namespace sensorium::cli
