// Reads the structs of schema.h from their tables.

#pragma once

#include <iterator>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/trace/schema.h"
#include "query/trace/sqlite.h"
#include "query/trace/tables.h"

namespace sensorium::trace {

struct KeepForReuse {
  void operator()(Statement* statement) const {
    statement->Reset();
    idle->emplace_back(statement);
  }

  std::vector<std::unique_ptr<Statement>>* idle;
};

// A prepared statement on loan from a Reader, which it must not outlive.
using Query = std::unique_ptr<Statement, KeepForReuse>;

template <typename Row>
const std::string& SelectFrom() {
  const Table& table = kTables[kTableIndex<Row>];
  static const std::string kSql =
      absl::StrCat("SELECT ", absl::StrJoin(table.ColumnNames(), ", "), " FROM ", table.name);
  return kSql;
}

inline void ReadCell(const Statement& row, int column, int64_t& cell) { cell = row.Int(column); }
inline void ReadCell(const Statement& row, int column, bool& cell) { cell = row.Int(column) != 0; }
inline void ReadCell(const Statement& row, int column, std::string_view& cell) {
  cell = row.Text(column);
}
template <typename T>
void ReadCell(const Statement& row, int column, std::optional<T>& cell) {
  if (!row.IsNull(column)) ReadCell(row, column, cell.emplace());
}

template <typename Row>
Row ReadRow(const Statement& statement) {
  Row row;
  int column = 0;
  std::apply([&](auto&... cells) { (ReadCell(statement, column++, cells), ...); }, CellsOf(row));
  return row;
}

// A range that can be gone through once.
template <typename Row>
class Rows {
 public:
  struct Iterator {
    Row operator*() const { return ReadRow<Row>(*statement); }
    void operator++() { has_row = statement->Step(); }
    bool operator==(std::default_sentinel_t) const { return !has_row; }

    Statement* statement;
    bool has_row;
  };

  explicit Rows(Query query) : query_(std::move(query)) {}

  Iterator begin() { return {query_.get(), query_->Step()}; }
  std::default_sentinel_t end() { return {}; }
  bool Any() && { return query_->Step(); }
  int64_t Count() && {
    int64_t count = 0;
    while (query_->Step()) ++count;
    return count;
  }

 private:
  Query query_;
};

}  // namespace sensorium::trace
