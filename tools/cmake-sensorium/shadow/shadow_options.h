// What a command says about its shadow tree.
#pragma once

#include <string>
#include <vector>

#include "query/base/files.h"
#include "tools/cmake-sensorium/shadow/cmake_cache.h"

namespace sensorium::driver {

struct ShadowOptions {
  CMakeCache definitions;     // -D
  std::string configuration;  // --config
  double timeout_scale = 4;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> text_views;
  std::vector<std::string> focus;
  std::string window;
  fs::path store;  // It may lie in the source directory, and is not one of the sources.
};

}  // namespace sensorium::driver
