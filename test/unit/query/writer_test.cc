#include <fstream>

#include "query/trace/sqlite.h"
#include "query/trace/ways.h"
#include "query/trace/writer.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using trace::Database;
using trace::Writer;

class WriterTest : public QueryTest {
 protected:
  const fs::path path_ = directory_ / "run.db";
};

TEST_F(WriterTest, TraceAppearsOnlyWhenFinishedAndIsPrivate) {
  Writer writer(path_);
  trace::RunMeta meta;
  for (const char* cwd : {"first", "bad\xff"}) {
    meta.cwd = cwd;
    writer.SetMeta(RowsOf(meta, trace::RunDetails()));
  }
  EXPECT_NE(fs::directory_iterator(directory_)->path().extension(), ".db");
  ASSERT_EQ(writer.Finish(), absl::OkStatus());
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  Database database(path_, Database::Mode::kRead);
  EXPECT_EQ(database.QueryInt("SELECT value = '\"bad\uFFFD\"' FROM meta WHERE key = 'cwd'"), 1);
}

TEST_F(WriterTest, AbandonedWriterLeavesNothing) {
  Writer(path_).AddEvent({.id = 1});
  EXPECT_TRUE(fs::is_empty(directory_));
}

TEST_F(WriterTest, FirstErrorSticksAndNoTraceAppears) {
  Writer writer(path_);
  for (int i = 0; i < 2000; ++i) writer.AddEvent({.id = 1});
  EXPECT_FALSE(writer.status().ok());
  EXPECT_FALSE(writer.Finish().ok());
  EXPECT_FALSE(fs::exists(path_));

  Writer homeless(directory_ / "missing" / "run.db");
  homeless.AddEvent({.id = 1});
  EXPECT_THAT(std::string(homeless.Finish().message()), HasSubstr("No such file or directory"));
}

TEST_F(WriterTest, SmallTraceHasNothingOfThoseBeforeIt) {
  const std::string earlier(3000, 'x');
  Writer(path_, 1).AddEvent({.id = 1, .payload = earlier});
  for (const bool is_damaged : {false, true}) {
    Writer writer(directory_ / "earlier.db", 1);
    for (int64_t id = 1; id <= 50; ++id)
      writer.AddEvent({.id = is_damaged ? 1 : id, .payload = earlier + std::to_string(id)});
    ASSERT_EQ(writer.Finish().ok(), !is_damaged);

    Writer next(path_, 1);
    next.AddEvent({.id = 1, .payload = std::string(700, 'y')});
    ASSERT_EQ(next.Finish(), absl::OkStatus());
    EXPECT_THAT(ReadFile(path_), Not(HasSubstr("xxxx")));
    EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    Database database(path_, Database::Mode::kRead);
    EXPECT_EQ(database.QueryInt("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    EXPECT_EQ(database.QueryInt("SELECT count(*) FROM events"), 1);
  }
}

TEST(WaySetTest, RunsOfZerosAreCountedAndMayBeSpelledOut) {
  const trace::Ways ways = {1, 16, 4003};
  EXPECT_EQ(trace::SpellWaySet(ways), "20001(995)8");
  EXPECT_EQ(trace::ReadWaySet("20001(995)8"), ways);
  EXPECT_EQ(trace::ReadWaySet("20001" + std::string(995, '0') + "8"), ways);
}

TEST_F(WriterTest, RepeatsOfLongPayloadsAreStoredOnce) {
  const std::string long_payload(120, 'a');
  const std::string short_payload(119, 'b');
  Writer writer(path_);
  for (int64_t id = 1; id <= 100; ++id) {
    writer.AddEvent({.id = id, .payload = id % 2 == 1 ? long_payload : short_payload});
  }
  ASSERT_EQ(writer.Finish(), absl::OkStatus());
  Database database(path_, Database::Mode::kRead);
  EXPECT_EQ(database.QueryInt("SELECT count(*) FROM events WHERE payload = '#1'"), 49);
  EXPECT_EQ(database.QueryInt("SELECT sum(length(body)) FROM strings"), 120);
  EXPECT_EQ(database.QueryInt("SELECT count(*) FROM events WHERE length(payload) = 119"), 50);
}

TEST_F(WriterTest, SizeEstimateIsCloseAndNeverLow) {
  for (const auto& [calls, padding] :
       {std::pair(0, 0), std::pair(40'000, 10), std::pair(2'000, 2100)}) {
    Writer writer(path_, 2 * calls);
    for (int64_t i = 1; i <= calls; ++i) {
      const std::string payload = std::to_string(i) + std::string(padding, ' ');
      writer.AddEvent({.id = i, .ts_ns = i << 30, .payload = payload});
      writer.AddFrame({.id = calls + 1 - i, .parent_id = i / 2, .code_id = i % 300});
      writer.EstimatedBytes();
    }
    ASSERT_EQ(writer.status(), absl::OkStatus());  // Waits for the rows that are on their way.
    const uint64_t estimate = writer.EstimatedBytes();
    ASSERT_EQ(writer.Finish(), absl::OkStatus());
    EXPECT_GE(estimate, fs::file_size(path_));
    EXPECT_LE(estimate, (fs::file_size(path_) * 5 / 4) + 16384);
  }
}

TEST_F(WriterTest, StoreIsCreatedPrivateOrExplainsWhyNot) {
  ASSERT_EQ(store_.PrepareForWriting(), absl::OkStatus());
  EXPECT_EQ(fs::status(store_.root()).permissions(), fs::perms::owner_all);
  EXPECT_TRUE(fs::is_empty(store_.TracesDirectory()));
  std::ofstream(path_) << "a file";
  EXPECT_THAT(std::string(trace::Store(path_).PrepareForWriting().message()),
              AllOf(HasSubstr("Not a directory"), HasSubstr("SENSORIUM_DIR")));
}

TEST_F(WriterTest, RunIdsSortByTheirStart) {
  const auto now = std::chrono::system_clock::now();
  EXPECT_THAT(trace::NewRunId(now), testing::MatchesRegex("[0-9]{8}-[0-9]{6}-[0-9a-f]{6}"));
  EXPECT_LT(trace::NewRunId(now), trace::NewRunId(now + std::chrono::hours(2)));
}

}  // namespace
}  // namespace sensorium::test
