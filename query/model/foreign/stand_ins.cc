#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/model/foreign/foreign.h"

namespace sensorium::lang {
namespace {

// What the trace's own tables can tell of one that it lacks. Null if they tell nothing.
const char* DerivedRows(std::string_view table) {
  if (table == trace::CountRow::kTable)
    return "SELECT task_id, code_id, 1, 1 FROM events WHERE +kind = 'CALL' AND +code_id NOT NULL";
  if (table != trace::ThreadRow::kTable) return nullptr;
  return "SELECT thread_id, thread_id, NULL, NULL, 0 FROM"
         " (SELECT thread_id FROM fingerprints UNION SELECT thread_id FROM frames)";
}

}  // namespace

void AddStandIns(trace::Reader& reader) {
  trace::Database& database = reader.database();
  for (const trace::Table& table : trace::kTables) {
    if (table.last_column_since <= reader.edition()) continue;
    const std::vector<std::string> columns = table.ColumnNames();
    if (database.Has(table.name, columns.back())) continue;
    if (database.Has(table.name)) {
      // A temporary view hides the file's own table.
      database.Execute(absl::StrCat("CREATE TEMP VIEW ", table.name, " AS SELECT *, NULL AS ",
                                    columns.back(), " FROM main.", table.name));
    } else if (const char* rows = DerivedRows(table.name)) {
      database.Execute(absl::StrCat("CREATE TEMP VIEW ", table.name, " (",
                                    absl::StrJoin(columns, ", "), ") AS ", rows));
    } else {
      database.Execute(absl::StrCat("CREATE TEMP TABLE ", table.name, " (", table.columns, ")"));
    }
  }
}

}  // namespace sensorium::lang
