// The kinds of failure that the invocation log tells apart. A status carries its kind with it.

#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"

namespace sensorium::trace {

absl::Status TraceLookupError(const std::string& message);  // No trace at all, or several.
absl::Status NoSuchTrace(const std::string& message);
absl::Status InvocationLookupError(const std::string& message);
absl::Status RefError(const std::string& message);  // A malformed event or frame id.
absl::Status TraceFormatError(const std::string& message);

// The name of the function above that made `status`, if one did.
std::optional<std::string> ErrorKind(const absl::Status& status);

}  // namespace sensorium::trace
