// `sensorium dap`: the Debug Adapter Protocol on stdio, from a trace.

#pragma once

#include "query/command/parameter.h"
#include "query/trace/store/store.h"

namespace sensorium::dap {

query::Signature Describe();

// Until the client disconnects or its input ends.
void Serve(const trace::Store& store);

}  // namespace sensorium::dap
