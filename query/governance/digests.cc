#include "query/governance/digests.h"

#include <sodium.h>

#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/error_kinds.h"
#include "query/base/files.h"
#include "query/trace/redact/redaction_key.h"
#include "query/trace/sqlite.h"

namespace sensorium::governance {
namespace {

// Each piece goes in behind its length, so that no two sequences of pieces give the same bytes.
class Hasher {
 public:
  Hasher() { crypto_generichash_init(&state_, nullptr, 0, crypto_generichash_BYTES); }

  void Add(const std::optional<std::string>& piece) {
    const std::string framed = piece ? absl::StrCat(piece->size(), ":", *piece) : "-";
    crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(framed.data()),
                              framed.size());
  }

  std::string Finish() {
    std::array<unsigned char, crypto_generichash_BYTES> hash;
    crypto_generichash_final(&state_, hash.data(), hash.size());
    return absl::BytesToHexString({reinterpret_cast<const char*>(hash.data()), hash.size()});
  }

 private:
  crypto_generichash_state state_;
};

void AddTable(trace::Database& database, const std::string& table, Hasher& hasher) {
  hasher.Add("table " + table);
  int columns = 0;
  trace::Statement column = database.Prepare("SELECT name FROM pragma_table_info(?)");
  for (column.With(std::string_view(table)); column.Step(); ++columns) {
    hasher.Add(column.OptionalText(0));
  }
  const std::string name = "\"" + absl::StrReplaceAll(table, {{"\"", "\"\""}}) + "\"";
  hasher.Add(absl::StrCat(database.QueryInt("SELECT count(*) FROM " + name).value_or(0)));
  for (trace::Statement row = database.Prepare(
           absl::StrCat("SELECT * FROM ", name, " ORDER BY ", table == "meta" ? "key" : "rowid"));
       row.Step();) {
    for (int index = 0; index < columns; ++index) hasher.Add(row.OptionalText(index));
  }
}

}  // namespace

absl::StatusOr<std::string> ContentDigest(const std::filesystem::path& trace) {
  trace::Database database(trace, trace::Database::Mode::kRead);
  Hasher hasher;
  for (trace::Statement table =
           database.Prepare("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
                            " AND name NOT GLOB 'sqlite_*' ORDER BY name");
       table.Step();) {
    AddTable(database, std::string(table.Text(0)), hasher);
  }
  if (database.status().ok()) return hasher.Finish();
  return trace::TraceFormatError(
      absl::StrCat("cannot read ", trace.string(), ": ", database.status().message()));
}

std::optional<std::string> FileDigest(const std::filesystem::path& file) {
  const std::optional<std::string> contents = ReadFile(file);
  return contents ? std::optional(trace::Sha256Hex(*contents)) : std::nullopt;
}

}  // namespace sensorium::governance
