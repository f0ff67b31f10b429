// The patterns of redaction rule v2: texts that have the shape of a credential, and the reports in
// which test frameworks print values.

#ifndef QUERY_TRACE_REDACT_SECRET_PATTERNS_H_
#define QUERY_TRACE_REDACT_SECRET_PATTERNS_H_

#include <string_view>
#include <vector>

#include "query/base/text_spans.h"

namespace sensorium::trace {

struct AssertionReport {
  std::string_view text;             // Its expressions and their values.
  std::string_view unquoted_values;  // Such as `a == b`, where a framework prints text bare.
};

struct PatternMatches {
  Spans secrets;
  std::vector<AssertionReport> assertions;
};

// Ordinary text costs one table look-up a byte. Thread-safe.
PatternMatches MatchSecretPatterns(std::string_view text);

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_REDACT_SECRET_PATTERNS_H_
