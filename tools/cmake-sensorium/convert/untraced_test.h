// A ctest test that failed without running any traced code, such as a script. It gets a trace with
// no events, so that its failure is on record with the others of its invocation.
#pragma once

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/convert/trace_builder.h"

namespace sensorium::convert {

bool IsUntracedFailure(const Launch& launch);

// Comes before a launch loses a spool, or a later conversion would think that it never had one.
void MarkAsTraced(const Launch& launch);

absl::StatusOr<TraceSummary> BuildUntracedTrace(ConversionContext& conversion,
                                                const Launch& launch);

}  // namespace sensorium::convert
