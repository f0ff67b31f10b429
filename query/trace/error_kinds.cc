#include "query/trace/error_kinds.h"

#include "absl/strings/cord.h"

namespace sensorium::trace {
namespace {

constexpr char kKindPayload[] = "sensorium/error-kind";

absl::Status OfKind(const char* kind, absl::Status status) {
  status.SetPayload(kKindPayload, absl::Cord(kind));
  return status;
}

}  // namespace

absl::Status TraceLookupError(const std::string& message) {
  return OfKind("TraceLookupError", absl::FailedPreconditionError(message));
}

absl::Status NoSuchTrace(const std::string& message) {
  return OfKind("NoSuchTrace", absl::NotFoundError(message));
}

absl::Status InvocationLookupError(const std::string& message) {
  return OfKind("InvocationLookupError", absl::FailedPreconditionError(message));
}

absl::Status RefError(const std::string& message) {
  return OfKind("RefError", absl::InvalidArgumentError(message));
}

absl::Status TraceFormatError(const std::string& message) {
  return OfKind("TraceFormatError", absl::DataLossError(message));
}

std::optional<std::string> ErrorKind(const absl::Status& status) {
  const auto kind = status.GetPayload(kKindPayload);
  if (!kind) return std::nullopt;
  return std::string(*kind);
}

}  // namespace sensorium::trace
