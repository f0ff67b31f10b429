#include "query/trace/inserter.h"

#include "absl/strings/str_join.h"

namespace sensorium::trace {

void Inserter::Flush() {
  const size_t rows_per_step = cells_.size() == columns_ * kRowsPerBatch ? kRowsPerBatch : 1;
  std::string_view text = text_;
  for (auto cell = cells_.begin(); cell != cells_.end() && database_.status().ok();) {
    Statement& insert = InsertStatement(rows_per_step);
    const int parameters = static_cast<int>(rows_per_step * columns_);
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
  flushed_bytes_ += held_bytes();
  cells_.clear();
  text_.clear();
}

Statement& Inserter::InsertStatement(size_t rows) {
  std::optional<Statement>& statement = rows == 1 ? insert_one_ : insert_batch_;
  if (!statement) {
    const std::string row = "(" + absl::StrJoin(std::vector<std::string>(columns_, "?"), ",") + ")";
    // OR FAIL spares SQLite a statement journal: after an error the whole file is thrown away.
    statement = database_.Prepare("INSERT OR FAIL INTO " + table_ + " VALUES " +
                                  absl::StrJoin(std::vector<std::string>(rows, row), ","));
  }
  return *statement;
}

}  // namespace sensorium::trace
