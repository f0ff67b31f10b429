// The database that a trace is written into, with its tables.
//
// Making the schema and the statements that fill it takes as long as all the rest of a small trace,
// and a suite may leave thousands. So a small one is made in memory, inside a transaction that is
// never committed: its pages are copied to the file, and a rollback readies the same database for
// the thread's next trace.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "query/base/files.h"
#include "query/trace/inserter.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

class TraceDatabase {
 public:
  TraceDatabase(TemporaryFile& file, std::optional<uint64_t> expected_events);
  ~TraceDatabase();
  TraceDatabase(const TraceDatabase&) = delete;
  TraceDatabase& operator=(const TraceDatabase&) = delete;

  Database& database();
  // By its place in kTables.
  Inserter& table(size_t index);
  uint64_t page_bytes() const { return page_bytes_; }
  bool IsInMemory() const;

  // Leaves all of the trace in the file, with its indexes.
  void Finish();

 private:
  struct Tables;

  std::unique_ptr<Tables>& Spare() const;

  TemporaryFile& file_;
  const uint64_t page_bytes_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace sensorium::trace
