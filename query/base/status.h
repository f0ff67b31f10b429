// The driver's own failures: each says what went wrong and what to do about it.
#ifndef QUERY_BASE_STATUS_H_
#define QUERY_BASE_STATUS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace sensorium {

inline constexpr int kDriverFailure = 2;

inline absl::Status Problem(std::string_view cause, std::string_view remedy) {
  return absl::FailedPreconditionError(std::string(cause).append("\n  ").append(remedy));
}

}  // namespace sensorium

#define SENSORIUM_TRY(expression)                                              \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#endif  // QUERY_BASE_STATUS_H_
