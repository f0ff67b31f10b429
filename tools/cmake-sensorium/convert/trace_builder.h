// Writes one process's trace.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/trace/store/store.h"
#include "tools/cmake-sensorium/convert/converter.h"
#include "tools/cmake-sensorium/convert/retention/byte_budget.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"
#include "tools/cmake-sensorium/convert/rows/spool_contents.h"
#include "tools/cmake-sensorium/convert/secret_ledger.h"
#include "tools/cmake-sensorium/records/output_log.h"

namespace sensorium::convert {

// What the traces of one invocation share. Several threads use it at once.
struct ConversionContext {
  const trace::Store store;
  const std::optional<InvocationRecord> invocation;
  SecretLedger secrets;
  SharedBytes bytes_left = 0;
  abi::Drop ceiling = abi::kOverMaxBytes;  // What set that number.
  uint64_t processes_dropped = 0;
  std::string snapshot_id = {};  // Stands for the invocation's id in traces that are snapshots.
};

// It knows the secrets of the process's environment and of the command lines that started it.
trace::Redactor RedactorFor(const ConversionContext& conversion,
                            const ProcessDescription& description);

// A pipe splits output anywhere, so each stream is redacted whole. Returns how many chunks changed.
uint64_t RedactOutput(const trace::Redactor& redactor, OutputLog& output);

class EventLog;
class EventMerger;

class TraceBuilder {
 public:
  TraceBuilder(ConversionContext& conversion, const Launch& launch, const Process& process,
               SpoolFile& file);
  ~TraceBuilder();
  TraceBuilder(const TraceBuilder&) = delete;
  TraceBuilder& operator=(const TraceBuilder&) = delete;

  // Unless `is_last`, the frames that are open stay unwritten, and the next call, after the outline
  // has been brought up to date, writes a trace of only the events that are new.
  absl::StatusOr<TraceSummary> Write(const std::filesystem::path& path, bool is_last);

 private:
  ConversionContext& conversion_;
  const Launch& launch_;
  const Process& process_;
  SpoolFile& file_;
  const ProcessDescription description_;
  const trace::Redactor redactor_;
  SpoolContents contents_;
  std::optional<trace::Writer> writer_;
  std::unique_ptr<EventLog> log_;
  std::unique_ptr<EventMerger> merger_;
};

// Writes the whole trace into the store.
absl::StatusOr<TraceSummary> BuildTrace(ConversionContext& conversion, const Launch& launch,
                                        const Process& process);

}  // namespace sensorium::convert
