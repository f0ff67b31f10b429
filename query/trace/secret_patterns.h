// The content half of redaction rule v1: texts that have the shape of a credential.

#ifndef QUERY_TRACE_SECRET_PATTERNS_H_
#define QUERY_TRACE_SECRET_PATTERNS_H_

#include <optional>
#include <string>
#include <string_view>

namespace sensorium::trace {

// The text with `marker` in place of each secret, or nothing if that equals the text. Ordinary text
// costs one table look-up a byte. Thread-safe.
std::optional<std::string> ReplaceSecretPatterns(std::string_view text, std::string_view marker);

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_SECRET_PATTERNS_H_
