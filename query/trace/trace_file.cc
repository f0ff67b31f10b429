#include "query/trace/trace_file.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/status.h"
#include "query/trace/error_kinds.h"
#include "query/trace/schema.h"
#include "query/trace/stored_meta.h"

namespace sensorium::trace {
namespace {}  // namespace

TraceFile::TraceFile(const std::filesystem::path& path)
    : path_(path), database_(path, Database::Mode::kRead) {
  // One read transaction for its whole life: otherwise each look-up locks and checks the file.
  database_.Execute("BEGIN");
  meta_ = RunMeta::Read(database_);
  CheckFormat();
  edition_ = FindEdition();
  CheckTables();
}

absl::StatusOr<std::unique_ptr<TraceFile>> TraceFile::Open(const std::filesystem::path& path) {
  std::unique_ptr<TraceFile> file(new TraceFile(path));
  SENSORIUM_TRY(file->status());
  return file;
}

void TraceFile::CheckFormat() {
  const JsonNode& format = (*meta_.stored)["trace_format"];
  const std::string recorder = meta_.RecorderName();
  if (format.Real() > kTraceFormat) {
    too_new_ = TraceFormatError(absl::StrCat(
        "the trace ", path_.string(), " is in format ", InWords(format), ", from ", recorder,
        "; this sensorium reads up to format ", kTraceFormat, ", so install a newer one"));
  }
  if (format.IsPresent() && !format.Int()) database_.ReportDamage("trace_format is no integer");
  if (format.Int() == kTraceFormat && meta_.is_finished) {
    if (const std::vector<std::string> missing = meta_.MissingRequiredKeys(); !missing.empty()) {
      database_.ReportDamage(
          absl::StrCat(recorder, " finished it without ", absl::StrJoin(missing, ", ")));
    }
  }
}

// Another recorder may write a `cpp` trace with none of our tables, and may use `user_version`.
Edition TraceFile::FindEdition() {
  const bool has_our_tables = std::ranges::any_of(kTables, [this](const Table& table) {
    return std::string_view(table.name).starts_with("cpp_") && database_.Has(table.name);
  });
  if (meta_.lang == "cpp" && database_.QueryInt("PRAGMA user_version") >= 1) return Edition::kCpp1;
  if (has_our_tables) return Edition::kCpp0;
  return static_cast<Edition>(std::clamp<int64_t>(meta_.trace_format.value_or(1), 1, 3));
}

void TraceFile::CheckTables() {
  for (const Table& table : kTables) {
    if (table.since > edition_) continue;
    if (!database_.Has(table.name))
      database_.ReportDamage(absl::StrCat("no such table: ", table.name));
    std::vector<std::string> columns = table.ColumnNames();
    if (table.last_column_since > edition_) columns.pop_back();
    for (const std::string& column : columns) {
      if (database_.Has(table.name, column)) continue;
      database_.ReportDamage(absl::StrCat("no such column: ", table.name, ".", column));
    }
  }
}

const RunDetails& TraceFile::details() {
  if (!details_) details_ = RunDetails::Read(database_);
  return *details_;
}

absl::Status TraceFile::status() const {
  if (!too_new_.ok()) return too_new_;
  const absl::Status& cause = database_.status();
  if (cause.ok()) return cause;
  if (absl::IsDataLoss(cause)) {
    return TraceFormatError(absl::StrCat("the trace ", path_.string(), " is damaged (",
                                         cause.message(), "); delete it and record again"));
  }
  return TraceFormatError(absl::StrCat("cannot read the trace ", path_.string(), " (",
                                       cause.message(),
                                       "); check its permissions and that nothing is writing it"));
}

}  // namespace sensorium::trace
