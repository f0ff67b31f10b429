#include "query/trace/trace_database.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "query/trace/schema.h"
#include "query/trace/tables.h"

namespace sensorium::trace {
namespace {

// Each of some 35 tables and indexes takes a page even when empty, which is most of a tiny trace.
constexpr uint64_t kTinyTraceEvents = 500;
constexpr uint64_t kTinyPageBytes = 512;
constexpr uint64_t kSmallTraceEvents = 2000;
constexpr uint64_t kSmallPageBytes = 1024;
constexpr uint64_t kUsualPageBytes = 4096;
// A large trace has fewer pages to split and write.
constexpr uint64_t kLargeTraceEvents = 50'000;
constexpr uint64_t kLargePageBytes = 16384;
// Rows are only appended. So full pages may as well go to the file as they come, and not at the
// end.
constexpr int kCacheKibibytes = 2 * 1024;

constexpr char kCreateIndexesSql[] = R"sql(
CREATE INDEX idx_frames_parent ON frames (parent_id);
CREATE INDEX idx_frames_code ON frames (code_id);
CREATE INDEX idx_roots_segment ON cpp_roots (segment_id);
CREATE INDEX idx_gaps_frame ON cpp_gaps (frame_id, after_event_id);
CREATE INDEX idx_gaps_segment ON cpp_gaps (segment_id, ifnull(frame_id, 0));
CREATE INDEX idx_failure_frames ON cpp_failure_frames (frame_id);
)sql";

uint64_t PageBytesFor(uint64_t events) {
  if (events < kTinyTraceEvents) return kTinyPageBytes;
  if (events < kSmallTraceEvents) return kSmallPageBytes;
  return events > kLargeTraceEvents ? kLargePageBytes : kUsualPageBytes;
}

}  // namespace

struct TraceDatabase::Tables {
  explicit Tables(uint64_t page_bytes) {
    database.Execute(absl::StrCat("PRAGMA page_size = ", page_bytes));
    Create();
    database.Execute(kCreateIndexesSql);
  }

  Tables(uint64_t page_bytes, const std::filesystem::path& path)
      : database(path, Database::Mode::kWrite) {
    database.Execute(absl::StrCat("PRAGMA page_size = ", page_bytes,
                                  "; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                  "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
                                  "PRAGMA threads = 2; PRAGMA cache_size = -",
                                  kCacheKibibytes, "; BEGIN"));
    Create();
  }

  void Create() {
    database.Execute(absl::StrCat("PRAGMA user_version = ", kUserVersion));
    inserters.reserve(std::size(kTables));
    for (const Table& table : kTables) {
      database.Execute(absl::StrCat("CREATE TABLE ", table.name, " (", table.columns, ")"));
      inserters.emplace_back(database, table.name);
    }
    // It leaves out calls and returns, which are nearly all rows. Keeping it up as rows arrive is
    // cheaper than the scan that would build it afterwards.
    database.Execute(absl::StrCat("CREATE INDEX idx_events_inner ON events (frame_id) WHERE ",
                                  kInnerEventCondition));
  }

  Database database;
  std::vector<Inserter> inserters;
};

TraceDatabase::TraceDatabase(TemporaryFile& file, std::optional<uint64_t> expected_events)
    : file_(file), page_bytes_(expected_events ? PageBytesFor(*expected_events) : kUsualPageBytes) {
  if (IsInMemory()) {
    tables_ = Spare() ? std::move(Spare()) : std::make_unique<Tables>(page_bytes_);
    database().Execute("BEGIN");
  } else {
    file.Close();  // Closing it later would drop SQLite's lock.
    tables_ = std::make_unique<Tables>(page_bytes_, file.path());
  }
}

TraceDatabase::~TraceDatabase() {
  if (!IsInMemory()) return;
  database().Execute("ROLLBACK");
  if (database().status().ok()) Spare() = std::move(tables_);
}

Database& TraceDatabase::database() { return tables_->database; }

Inserter& TraceDatabase::table(size_t index) { return tables_->inserters[index]; }

void TraceDatabase::Finish() {
  if (IsInMemory()) return file_.Write(database().Bytes());
  database().Execute(absl::StrCat(kCreateIndexesSql, "COMMIT"));
  // Leaving exclusive mode takes effect at the next read; until then readers would be locked out.
  database().Execute("PRAGMA locking_mode = NORMAL; SELECT 1 FROM meta LIMIT 1");
}

bool TraceDatabase::IsInMemory() const { return page_bytes_ < kUsualPageBytes; }

std::unique_ptr<TraceDatabase::Tables>& TraceDatabase::Spare() const {
  thread_local std::map<uint64_t, std::unique_ptr<Tables>> by_page_bytes;
  return by_page_bytes[page_bytes_];
}

}  // namespace sensorium::trace
