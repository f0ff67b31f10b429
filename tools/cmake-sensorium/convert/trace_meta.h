// A trace's `meta` table.
#pragma once

#include <cstdint>

#include "tools/cmake-sensorium/convert/rows/event_log.h"
#include "tools/cmake-sensorium/convert/rows/summary_tables.h"
#include "tools/cmake-sensorium/convert/trace_builder.h"

namespace sensorium::convert {

// Those that arise in conversion; the spool counts the others.
struct Losses {
  bool spool_cut_off = false;
  bool trace_at_ceiling = false;
  uint64_t output_bytes = 0;
};

struct MetaSources {
  ConversionContext& conversion;
  const Launch& launch;
  const ProcessDescription& description;
  const trace::Redactor& redactor;
  const Totals& totals;
  const Losses& losses;
  uint64_t redacted_output = 0;  // Chunks.
};

trace::MetaRows WriteMeta(const MetaSources& sources, EventLog& log);

// For a trace with no events (untraced_test.h).
void WriteUntracedMeta(const MetaSources& sources, const Process& process, trace::Writer& writer);

}  // namespace sensorium::convert
