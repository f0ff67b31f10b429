#include "query/trace/store/content_digest.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/digest.h"
#include "query/trace/error_kinds.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {
namespace {

// Each piece goes in behind its length. Receipts hold these digests, so the spelling is fixed.
void AddPiece(Digest& digest, const std::optional<std::string>& piece) {
  digest.AddBytes(piece ? absl::StrCat(piece->size(), ":", *piece) : "-");
}

void AddTable(Database& database, const std::string& table, Digest& digest) {
  AddPiece(digest, "table " + table);
  int columns = 0;
  Statement column = database.Prepare("SELECT name FROM pragma_table_info(?)");
  for (column.With(std::string_view(table)); column.Step(); ++columns) {
    AddPiece(digest, column.OptionalText(0));
  }
  const std::string name = "\"" + absl::StrReplaceAll(table, {{"\"", "\"\""}}) + "\"";
  AddPiece(digest, absl::StrCat(database.QueryInt("SELECT count(*) FROM " + name).value_or(0)));
  for (Statement row = database.Prepare(
           absl::StrCat("SELECT * FROM ", name, " ORDER BY ", table == "meta" ? "key" : "rowid"));
       row.Step();) {
    for (int index = 0; index < columns; ++index) AddPiece(digest, row.OptionalText(index));
  }
}

}  // namespace

absl::StatusOr<std::string> ContentDigest(const std::filesystem::path& trace) {
  Database database(trace, Database::Mode::kRead);
  Digest digest(crypto_generichash_BYTES);
  for (Statement table =
           database.Prepare("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
                            " AND name NOT GLOB 'sqlite_*' ORDER BY name");
       table.Step();) {
    AddTable(database, std::string(table.Text(0)), digest);
  }
  if (database.status().ok()) return digest.Hex();
  return TraceFormatError(
      absl::StrCat("cannot read ", trace.string(), ": ", database.status().message()));
}

}  // namespace sensorium::trace
