// Writes one process's trace.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_TRACE_BUILDER_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_TRACE_BUILDER_H_

#include <optional>

#include "absl/status/statusor.h"
#include "query/trace/store.h"
#include "tools/cmake-sensorium/convert/byte_budget.h"
#include "tools/cmake-sensorium/convert/converter.h"
#include "tools/cmake-sensorium/convert/process_family.h"
#include "tools/cmake-sensorium/convert/source_hashes.h"

namespace sensorium::convert {

// What the traces of one invocation share. Several threads use it at once.
struct Conversion {
  const trace::Store store;
  const std::optional<InvocationRecord> invocation;
  SharedBytes bytes_left = 0;
  abi::Drop ceiling = abi::kOverMaxBytes;  // What set that number.
  SourceHashes source_hashes = {};
};

absl::StatusOr<TraceSummary> BuildTrace(Conversion& conversion, const Launch& launch,
                                        const Process& process);

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_TRACE_BUILDER_H_
