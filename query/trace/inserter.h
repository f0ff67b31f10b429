#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/trace/sqlite.h"

namespace sensorium::trace {

// Rows of one table that are held back, to be inserted many to a statement, which saves most of
// what SQLite spends on a row.
class RowBatch {
 public:
  // Takes a value for each column of the table.
  template <typename... Values>
  void Add(const Values&... values) {
    columns_ = sizeof...(values);
    (Hold(values), ...);
  }

  bool IsFull() const {
    return cells_.size() == columns_ * kRowsPerStatement * kStatements || text_.size() > kMaxText;
  }
  // No less than what the rows take in the file before any space is lost to pages.
  uint64_t bytes() const { return text_.size() + (cells_.size() * kBytesPerCell); }

 private:
  friend class Inserter;

  static constexpr size_t kRowsPerStatement = 64;
  static constexpr size_t kStatements = 8;
  static constexpr size_t kMaxText = size_t{256} << 10;
  static constexpr size_t kBytesPerCell = 9;

  struct Cell {
    enum class Type : uint8_t { kNull, kInt, kText };
    Type type;
    int64_t number;  // For text, its size; the texts follow one another in text_.
  };

  void Hold(int64_t number) { cells_.push_back({Cell::Type::kInt, number}); }
  void Hold(std::string_view text) {
    cells_.push_back({Cell::Type::kText, static_cast<int64_t>(text.size())});
    text_.append(text);
  }
  template <typename T>
  void Hold(const std::optional<T>& value) {
    value ? Hold(*value) : cells_.push_back({Cell::Type::kNull, 0});
  }

  size_t columns_ = 0;
  std::vector<Cell> cells_;
  std::string text_;
};

// Fills one table.
class Inserter {
 public:
  Inserter(Database& database, std::string_view table) : database_(database), table_(table) {}

  // Leaves the batch empty, with its memory.
  void Insert(RowBatch& batch);

 private:
  Statement& InsertStatement(size_t rows, size_t columns);

  Database& database_;
  std::string table_;
  std::optional<Statement> insert_one_;
  std::optional<Statement> insert_many_;
};

}  // namespace sensorium::trace
