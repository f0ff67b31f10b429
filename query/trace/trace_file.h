#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "query/trace/run_meta.h"
#include "query/trace/sqlite.h"
#include "query/trace/tables.h"

namespace sensorium::trace {

// A trace that is open for reading, and its meta. query/model reads its rows.
//
// Damage met after opening does not interrupt the caller: the damaged row reads as missing or
// empty, and status() turns bad. Ask status() before believing anything that was read.
class TraceFile {
 public:
  // Refuses a file that is not a trace, is too new, or lacks a required key, or a table or column
  // that its writer always wrote.
  static absl::StatusOr<std::unique_ptr<TraceFile>> Open(const std::filesystem::path& path);

  // A TraceFormatError with cause and remedy once it has been refused, or damage has been met.
  absl::Status status() const;

  const RunMeta& meta() const { return meta_; }
  const RunDetails& details();

  int64_t EventCount() { return database_.QueryInt("SELECT max(id) FROM events").value_or(0); }

 protected:
  explicit TraceFile(const std::filesystem::path& path);

  Database& database() { return database_; }
  Edition edition() const { return edition_; }

 private:
  void CheckFormat();
  Edition FindEdition();
  void CheckTables();

  std::filesystem::path path_;
  Database database_;
  RunMeta meta_;
  std::optional<RunDetails> details_;
  Edition edition_ = Edition::kFormat1;
  absl::Status too_new_;
};

}  // namespace sensorium::trace
