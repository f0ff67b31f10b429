#include "query/base/check.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace sensorium {

const bool kChecksInvariants = []() noexcept {
  const char* setting = std::getenv("SENSORIUM_CHECK_INVARIANTS");
  return setting != nullptr && std::string_view(setting) == "1";
}();

void AbortForInvariant(const char* file, int line, const char* condition) {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
  std::abort();
}

}  // namespace sensorium
