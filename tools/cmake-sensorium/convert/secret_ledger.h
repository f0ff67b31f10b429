// Withholds from all of an invocation's traces what any one of them withholds.
//
// A secret may be recognised only after its copies were written: later in the same process, or in
// another. So each trace is written knowing just the secrets of its own environment and command
// line, and reports those that it found. At the end, the traces that were written without knowing
// them all are searched, and rewritten if they hold one. Usually there are none to search. The
// result does not depend on the order in which traces are written.
//
// The reports are also kept beside the spools, which hold the same secrets, so that `convert` can
// finish the work of a driver that was killed.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "query/trace/redact/redaction.h"
#include "query/trace/store/store.h"

namespace sensorium::convert {

class SecretLedger {
 public:
  explicit SecretLedger(const std::filesystem::path& spools) : file_(spools / "withheld.jsonl") {}

  // Takes in the reports that earlier conversions and snapshots left.
  void ReadFile();
  void RemoveFile() const;

  // Comes before the trace is put in place. Several threads may call it at once.
  void Report(const std::filesystem::path& trace, const trace::Store& store,
              const trace::Redactor& redactor);
  // The same, for the one trace that `draft` was told of, which is about to be moved.
  void ReportAs(const std::filesystem::path& trace, const trace::Store& store,
                const SecretLedger& draft);

  // Deals with the traces reported since the last call. Returns those that it could not rewrite.
  std::vector<absl::Status> WithholdCopies();

 private:
  struct Written {
    std::filesystem::path store;  // Whose key it has.
    size_t secrets_known = 0;
  };

  void Add(const std::filesystem::path& trace, const trace::Store& store, size_t secrets_known,
           const trace::SecretTexts& found);

  const std::filesystem::path file_;
  std::mutex mutex_;
  trace::SecretTexts secrets_;
  std::map<std::filesystem::path, Written> traces_;
};

}  // namespace sensorium::convert
