// How ctest judges a test that has ended.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/protection/protection.h"

namespace sensorium::experiment {

struct PassRule {
  // `listing` is what `ctest --show-only=json-v1` prints. Without one, status 0 is a pass.
  static PassRule Of(std::string_view listing, const std::string& test_name);

  bool Passes(const ProtectedEnd& end) const;

  std::vector<std::string> required;  // Patterns, of which the output must have one.
  std::vector<std::string> forbidden;
  bool will_fail = false;
};

}  // namespace sensorium::experiment
