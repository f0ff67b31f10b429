#include "query/trace/trace_file.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/error_kinds.h"
#include "query/trace/schema.h"

namespace sensorium::trace {
namespace {

constexpr const char* kRequiredKeys[] = {"run_id",
                                         "argv",
                                         "cwd",
                                         "env_hash",
                                         "start_ts",
                                         "end_ts",
                                         "exit_status",
                                         "main_thread_ident",
                                         "fingerprint_basis",
                                         "truncated_count",
                                         "source_hashes",
                                         "recorder",
                                         "lang",
                                         "capabilities"};

std::vector<std::string> MissingKeys(const Meta& meta) {
  std::vector<std::string> missing;
  for (const std::string_view key : kRequiredKeys) {
    const bool present = key == "capabilities" ? meta[key].IsObject() : meta[key].IsPresent();
    if (!present) missing.emplace_back(key);
  }
  for (const auto& [capability, key] : kWitnessKeys) {
    if (meta["capabilities"][capability].IsTrue() && !meta[key].IsPresent()) {
      missing.emplace_back(key);
    }
  }
  return missing;
}

}  // namespace

TraceFile::TraceFile(const std::filesystem::path& path, Meta::Extent extent)
    : path_(path), database_(path, Database::Mode::kRead) {
  // One read transaction for its whole life: otherwise each look-up locks and checks the file.
  database_.Execute("BEGIN");
  meta_ = Meta::Read(database_, extent);
  CheckFormat();
  edition_ = FindEdition();
  CheckTables();
}

absl::StatusOr<std::unique_ptr<TraceFile>> TraceFile::Open(const std::filesystem::path& path,
                                                           Meta::Extent extent) {
  std::unique_ptr<TraceFile> file(new TraceFile(path, extent));
  if (absl::Status status = file->status(); !status.ok()) return status;
  return file;
}

void TraceFile::CheckFormat() {
  const Meta format = meta_["trace_format"];
  const std::string recorder = meta_["recorder"].Text().value_or("an unnamed recorder");
  if (format.Real() > kTraceFormat) {
    too_new_ = TraceFormatError(absl::StrCat(
        "the trace ", path_.string(), " is in format ", format.Describe(), ", from ", recorder,
        "; this sensorium reads up to format ", kTraceFormat, ", so install a newer one"));
  }
  if (format.IsPresent() && !format.Int()) database_.ReportDamage("trace_format is no integer");
  if (format.Int() == kTraceFormat && meta_["incomplete"].Bool() == false) {
    if (const std::vector<std::string> missing = MissingKeys(meta_); !missing.empty()) {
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
  if (meta_["lang"].Text() == "cpp" && database_.QueryInt("PRAGMA user_version") >= 1)
    return Edition::kCpp1;
  if (has_our_tables) return Edition::kCpp0;
  return static_cast<Edition>(std::clamp<int64_t>(meta_["trace_format"].Int().value_or(1), 1, 3));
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
