// Applies redaction rule v1 to every table of a finished trace.

#ifndef QUERY_TRACE_RETROFIT_H_
#define QUERY_TRACE_RETROFIT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/trace/capture_redactor.h"
#include "query/trace/redaction.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

struct RetrofitFindings {
  std::vector<std::string> variables;  // Newly withheld, or deleted.
  int64_t values = 0;                  // Newly withheld.
  bool changes = false;                // Perhaps only by its stamp.
};

// Under Mode::kRead it only finds out. An error is a reason to leave the trace as it is.
absl::StatusOr<RetrofitFindings> Retrofit(Database& trace, Database::Mode mode,
                                          const Redactor& redactor, RedactionDialect dialect);

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_RETROFIT_H_
