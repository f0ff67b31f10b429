#include "query/trace/sqlite.h"

#include <sqlite3.h>

#include "absl/strings/str_replace.h"
#include "query/base/files.h"

namespace sensorium::trace {
namespace {

// For a lock that another process holds, as `refocus` does while it writes its verdict.
constexpr int kLongestWaitMilliseconds = 30'000;

absl::StatusCode StatusCodeFor(int sqlite_code) {
  switch (sqlite_code) {
    case SQLITE_FULL:
    case SQLITE_NOMEM:
      return absl::StatusCode::kResourceExhausted;
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
    case SQLITE_READONLY:
      return absl::StatusCode::kPermissionDenied;
    case SQLITE_BUSY:
    case SQLITE_IOERR:
      return absl::StatusCode::kUnavailable;
    case SQLITE_CONSTRAINT:
      return absl::StatusCode::kInvalidArgument;
    default:
      return absl::StatusCode::kDataLoss;
  }
}

// Whether it is in WAL mode and has no log, so that the file is whole and nobody is writing it.
bool IsIdleWalFile(const std::filesystem::path& path) {
  constexpr size_t kWriteVersion = 18;
  constexpr char kWal = 2;
  const std::string header = ReadRegularFile(path, kWriteVersion + 1).value_or("");
  return header.size() > kWriteVersion && header.back() == kWal &&
         !Exists(Resolved(path) += "-wal");
}

}  // namespace

void Statement::Finalizer::operator()(sqlite3_stmt* handle) const { sqlite3_finalize(handle); }

void Statement::Bind(int index, int64_t value) { sqlite3_bind_int64(handle_.get(), index, value); }

void Statement::Bind(int index, std::string_view text) {
  // SQLite reads a null pointer as NULL, and an empty view may hold one.
  sqlite3_bind_text64(handle_.get(), index, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::Bind(int index, std::nullopt_t) { sqlite3_bind_null(handle_.get(), index); }

void Statement::Reset() { sqlite3_reset(handle_.get()); }

bool Statement::Step() {
  if (!handle_) return false;
  const int code = sqlite3_step(handle_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->ReportFailure(code);
  return code == SQLITE_ROW;
}

bool Statement::IsNull(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

int64_t Statement::Int(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::Text(int column) const {
  const auto* text = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  if (text == nullptr) return {};
  return {text, static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

std::optional<int64_t> Statement::OptionalInt(int column) const {
  if (IsNull(column)) return std::nullopt;
  return Int(column);
}

std::optional<std::string> Statement::OptionalText(int column) const {
  if (IsNull(column)) return std::nullopt;
  return std::string(Text(column));
}

Database::Database() { Open(":memory:", SQLITE_OPEN_READWRITE); }

Database::Database(const std::filesystem::path& path, Mode mode) {
  // A relative name that starts with "file:" would be taken for a URI.
  std::string name = path.is_absolute() ? path : "." / path;
  const int access = mode == Mode::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  // Or reading would need a writable directory, and leave two files in it.
  if (mode == Mode::kRead && IsIdleWalFile(path)) {
    name = "file:" +
           absl::StrReplaceAll(name, {{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}, {"//", "/"}}) +
           "?immutable=1";
  }
  Open(name, access);
}

void Database::Open(const std::string& name, int access) {
  // Counting its memory takes one lock for all threads, at every allocation.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const int code = sqlite3_open_v2(name.c_str(), &handle_,
                                   access | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, nullptr);
  if (code != SQLITE_OK) {
    ReportFailure(code);
    return;
  }
  sqlite3_busy_timeout(handle_, kLongestWaitMilliseconds);
  // A trace may come from anywhere, and a view in place of a table could compute for ever.
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

Database::~Database() { sqlite3_close_v2(handle_); }

void Database::CopyFrom(Database& source) {
  status_.Update(source.status_);
  if (!status_.ok()) return;
  sqlite3_backup* backup = sqlite3_backup_init(handle_, "main", source.handle_, "main");
  if (backup == nullptr) return ReportFailure(sqlite3_errcode(handle_));
  const int code = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (code != SQLITE_DONE) ReportFailure(code);
}

std::string Database::Bytes() {
  if (!status_.ok()) return "";
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, decltype(&sqlite3_free)> bytes(
      sqlite3_serialize(handle_, "main", &size, 0), &sqlite3_free);
  if (bytes) return {reinterpret_cast<const char*>(bytes.get()), static_cast<size_t>(size)};
  ReportFailure(SQLITE_NOMEM);
  return "";
}

void Database::Execute(const std::string& sql) {
  if (!status_.ok()) return;
  const int code = sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) ReportFailure(code);
}

Statement Database::Prepare(std::string_view sql) {
  Statement statement;
  if (!status_.ok()) return statement;
  sqlite3_stmt* handle = nullptr;
  const int code =
      sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()), &handle, nullptr);
  if (code != SQLITE_OK) ReportFailure(code);
  statement.database_ = this;
  statement.handle_.reset(handle);
  return statement;
}

std::optional<int64_t> Database::QueryInt(std::string_view sql) {
  Statement statement = Prepare(sql);
  return statement.Step() ? statement.OptionalInt(0) : std::nullopt;
}

bool Database::Has(std::string_view table, std::string_view column) {
  return status_.ok() &&
         sqlite3_table_column_metadata(handle_, "main", std::string(table).c_str(),
                                       column.empty() ? nullptr : std::string(column).c_str(),
                                       nullptr, nullptr, nullptr, nullptr, nullptr) == SQLITE_OK;
}

void Database::ReportDamage(const std::string& what) { status_.Update(absl::DataLossError(what)); }

void Database::ReportFailure(int code) {
  std::string message = sqlite3_errmsg(handle_);
  const int system_error = sqlite3_system_errno(handle_);
  if ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) && system_error != 0) {
    message += ": " + std::generic_category().message(system_error);
  }
  status_.Update(absl::Status(StatusCodeFor(code), message));
}

}  // namespace sensorium::trace
