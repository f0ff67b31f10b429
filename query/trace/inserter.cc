#include "query/trace/inserter.h"

#include "absl/strings/str_join.h"

namespace sensorium::trace {

void Inserter::Insert(RowBatch& batch) {
  using Cell = RowBatch::Cell;
  std::string_view text = batch.text_;
  for (auto cell = batch.cells_.begin(); cell != batch.cells_.end() && database_.status().ok();) {
    const size_t rows_left = (batch.cells_.end() - cell) / batch.columns_;
    const size_t rows = rows_left >= RowBatch::kRowsPerStatement ? RowBatch::kRowsPerStatement : 1;
    Statement& insert = InsertStatement(rows, batch.columns_);
    const int parameters = static_cast<int>(rows * batch.columns_);
    for (int index = 1; index <= parameters; ++index, ++cell) {
      switch (cell->type) {
        case Cell::Type::kNull:
          insert.Bind(index, std::nullopt);
          break;
        case Cell::Type::kInt:
          insert.Bind(index, cell->number);
          break;
        case Cell::Type::kText:
          insert.Bind(index, text.substr(0, cell->number));
          text.remove_prefix(cell->number);
          break;
      }
    }
    insert.Step();
    insert.Reset();
  }
  batch.cells_.clear();
  batch.text_.clear();
}

Statement& Inserter::InsertStatement(size_t rows, size_t columns) {
  std::optional<Statement>& statement = rows == 1 ? insert_one_ : insert_many_;
  if (!statement) {
    const std::string row = "(" + absl::StrJoin(std::vector<std::string>(columns, "?"), ",") + ")";
    // OR FAIL spares SQLite a statement journal: after an error the whole file is thrown away.
    statement = database_.Prepare("INSERT OR FAIL INTO " + table_ + " VALUES " +
                                  absl::StrJoin(std::vector<std::string>(rows, row), ","));
  }
  return *statement;
}

}  // namespace sensorium::trace
