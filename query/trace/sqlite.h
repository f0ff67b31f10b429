// The one owner of SQLite handles.
//
// Errors are sticky: the first failure is kept in Database::status(), a failed statement yields no
// rows, and the caller checks once when its work is done. A database and its statements belong to
// one thread at a time.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace sensorium::trace {

class Database;

// A prepared statement. It must not outlive its database.
class Statement {
 public:
  Statement() = default;

  // Parameters count from 1. Text is not copied: it must stay valid while the statement steps.
  void Bind(int index, int64_t value);
  void Bind(int index, std::string_view text);
  void Bind(int index, std::nullopt_t);
  template <typename T>
  void Bind(int index, const std::optional<T>& value) {
    value ? Bind(index, *value) : Bind(index, std::nullopt);
  }

  // Rewinds the statement and binds its first parameters.
  template <typename... Values>
  Statement& With(const Values&... values) {
    Reset();
    [[maybe_unused]] int index = 0;
    (Bind(++index, values), ...);
    return *this;
  }

  void Reset();

  // Moves to the next row. False at the end and on an error.
  bool Step();

  // Columns count from 0. Text is valid until the next Step or Reset.
  bool IsNull(int column) const;
  int64_t Int(int column) const;
  std::string_view Text(int column) const;
  std::optional<int64_t> OptionalInt(int column) const;
  std::optional<std::string> OptionalText(int column) const;

 private:
  friend class Database;
  struct Finalizer {
    void operator()(sqlite3_stmt* handle) const;
  };

  Database* database_ = nullptr;
  std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

class Database {
 public:
  enum class Mode : uint8_t { kRead, kWrite };

  // An empty one, in memory.
  Database();
  // Opens a file that exists. A failure shows in status().
  Database(const std::filesystem::path& path, Mode mode);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // Replaces the contents with those of `source`, its write-ahead log included.
  void CopyFrom(Database& source);

  // What a file of it would hold, with the changes of an open transaction.
  std::string Bytes();

  void Execute(const std::string& sql);
  Statement Prepare(std::string_view sql);

  // The first column of the first row; nothing if there is no row or it holds NULL.
  std::optional<int64_t> QueryInt(std::string_view sql);

  // Whether the file itself has this table, and in it the column if one is named.
  bool Has(std::string_view table, std::string_view column = {});

  // kResourceExhausted for a full disk, kDataLoss for a file that is not what it should be.
  const absl::Status& status() const { return status_; }

  // Records damage that SQLite itself cannot see, unless an earlier error stands.
  void ReportDamage(const std::string& what);

 private:
  friend class Statement;

  void Open(const std::string& name, int access);
  void ReportFailure(int code);

  sqlite3* handle_ = nullptr;
  absl::Status status_;
};

}  // namespace sensorium::trace
