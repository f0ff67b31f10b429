// Applies redaction rule v2 to every table of a finished trace.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/trace/redact/capture_redactor.h"
#include "query/trace/redact/redaction.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

struct StoredRedaction {
  std::vector<std::string> variables;  // Newly withheld, or deleted.
  int64_t values = 0;                  // Newly withheld.
  bool changes = false;                // Perhaps only by its stamp.
};

// Under Mode::kRead it only finds out. An error is a reason to leave the trace as it is.
absl::StatusOr<StoredRedaction> RedactStoredTrace(Database& trace, Database::Mode mode,
                                                  const Redactor& redactor,
                                                  RedactionDialect dialect);

// Withholds secrets that became known after the converter had written this trace with that store's
// key. A trace that holds none is only read, and of its rows only those that may hold one are
// parsed.
absl::Status WithholdCopies(const std::filesystem::path& trace,
                            std::shared_ptr<const KnownSecrets> secrets,
                            const std::filesystem::path& store_root);

}  // namespace sensorium::trace
