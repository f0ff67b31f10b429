// The patterns of redaction rule v2: texts that have the shape of a credential, and the reports in
// which test frameworks print values.

#pragma once

#include <string_view>
#include <vector>

#include "query/trace/redact/text_spans.h"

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
