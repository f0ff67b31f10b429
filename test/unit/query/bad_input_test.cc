#include <fstream>
#include <random>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "query/trace/tables.h"
#include "query/trace/trace_file.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class BadInputTest : public QueryTest {
 protected:
  BadInputTest() { RecordSuite(); }

  void ExpectEveryCommandRefuses(const std::string& cause) {
    for (const char* command : {"info last", "tree last", "frame last f1", "grep last x", "doctor",
                                "failures last", "exceptions last"}) {
      EXPECT_THAT(Ask(command), Refuses(cause)) << command;
    }
  }

  std::vector<json> Log() const {
    std::vector<json> entries;
    std::istringstream lines(ReadFile(store_.root() / "invocations.jsonl"));
    for (std::string line; std::getline(lines, line);) entries.push_back(json::parse(line));
    return entries;
  }

  const fs::path path_ = store_.TracePath(kRun);
};

TEST_F(BadInputTest, NotADatabase) {
  std::ofstream(path_) << std::string(4096, 'x');
  ExpectEveryCommandRefuses("delete it and record again");
}

TEST_F(BadInputTest, TruncatedFile) {
  fs::resize_file(path_, fs::file_size(path_) / 2);
  ExpectEveryCommandRefuses("is damaged");
  fs::resize_file(path_, 0);
  ExpectEveryCommandRefuses("is damaged");
}

TEST_F(BadInputTest, MissingTable) {
  Tamper("DROP TABLE cpp_gaps");
  ExpectEveryCommandRefuses("cpp_gaps");
}

TEST_F(BadInputTest, EveryTableAndColumnIsRequired) {
  const std::string whole = ReadFile(path_);
  const auto expect_damage = [&](const std::string& sql, const std::string& cause) {
    Tamper(sql);
    EXPECT_THAT(trace::TraceFile::Open(path_).status().ToString(),
                testing::HasSubstr(" is damaged (no such " + cause));
    std::ofstream(path_) << whole;
  };
  std::string drop_ours;
  for (const trace::Table& table : trace::kTables) {
    const std::string name(table.name);
    expect_damage("DROP TABLE " + name, "table: " + name + ")");
    if (name == "meta") continue;
    const std::string column = table.ColumnNames().back();
    expect_damage(absl::StrCat("ALTER TABLE ", name, " RENAME ", column, " TO other"),
                  absl::StrCat("column: ", name, ".", column, ")"));
    if (name.starts_with("cpp_")) drop_ours += "DROP TABLE " + name + ";";
  }
  expect_damage(drop_ours, "table: cpp_threads");
}

TEST_F(BadInputTest, TheFirstReleaseHadNoHeapAndAllElse) {
  Tamper("PRAGMA user_version = 0; DROP TABLE cpp_heap");
  EXPECT_THAT(Ask("tree last"), Answers(0));
  Tamper("DROP TABLE cpp_errors");
  ExpectEveryCommandRefuses("no such table: cpp_errors");
}

TEST_F(BadInputTest, MissingRequiredKeys) {
  Tamper("DELETE FROM meta WHERE key IN ('cwd', 'truncated_count')");
  ExpectEveryCommandRefuses("test-recorder 1 finished it without cwd, truncated_count");
}

TEST_F(BadInputTest, BadJsonInMeta) {
  Tamper("UPDATE meta SET value = '[' WHERE key = 'argv'");
  ExpectEveryCommandRefuses("meta.argv");
}

TEST_F(BadInputTest, TooNew) {
  Tamper("UPDATE meta SET value = '5' WHERE key = 'trace_format'; DROP TABLE frames");
  ExpectEveryCommandRefuses("install a newer one");
}

TEST_F(BadInputTest, UnknownLanguage) {
  Tamper(R"(UPDATE meta SET value = '"cobol"' WHERE key = 'lang')");
  ExpectEveryCommandRefuses("lang 'cobol'");
}

TEST_F(BadInputTest, BadPayload) {
  for (const std::string& payload : {std::string("{"), std::string("#404"),
                                     std::string(R"({"args":3})"), std::string(100'000, '[')}) {
    Tamper("UPDATE events SET payload = '" + payload + "' WHERE id = 1");
    EXPECT_THAT(Ask("tree last"), Refuses("bad JSON in e1"));
    EXPECT_THAT(Ask("grep last x"), Refuses("bad JSON in e1"));
  }
}

TEST_F(BadInputTest, LinksThatDoNotHoldAreSurvived) {
  Tamper("UPDATE frames SET parent_id = 5, return_event_id = 2 WHERE id = 1");
  EXPECT_THAT(Ask("tree last --around e11 --depth 99"), Answers(0, "f1 e1 main() -> ?\n  f5"));
}

TEST_F(BadInputTest, ScatteredDamageNeverCrashes) {
  const std::string whole = ReadFile(path_);
  std::mt19937 random(1);
  for (int round = 0; round < 25; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 40; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    std::ofstream(path_) << bytes;
    for (const char* command : {"info last", "tree last", "frame last f5", "grep last x", "runs",
                                "doctor", "failures last", "exceptions last"}) {
      EXPECT_LE(Ask(command).exit_status, 3) << command << " in round " << round;
    }
  }
}

TEST_F(BadInputTest, WrongCalls) {
  EXPECT_THAT(Ask("tree last --root e1"), Refuses("'e1'"));
  EXPECT_THAT(Ask("grep last x --after f1"), Refuses("'f1'"));
  EXPECT_THAT(Ask("grep last x --limit 0"), Refuses("--limit"));
  EXPECT_THAT(Ask("grep last x --limit many"), Refuses("'many'"));
  EXPECT_THAT(Ask("grep last x --kind call"), Refuses("'call'"));
  EXPECT_THAT(Ask("tree last --depth -1"), Refuses("--depth"));
  EXPECT_THAT(Ask("tree last --wide"), Refuses("--wide"));
  EXPECT_THAT(Ask("info missing.db"), Refuses("'missing.db'"));
  EXPECT_THAT(Ask("climb"), Refuses("climb"));
  EXPECT_THAT(Ask(""), Refuses("name a command"));
}

TEST_F(BadInputTest, ReadingLeavesTheTraceAlone) {
  const std::string before = ReadFile(path_);
  const fs::file_time_type modified = fs::last_write_time(path_);
  EXPECT_THAT(Shell("sensorium info last && sensorium tree last && sensorium grep last e"),
              Answers(0));
  EXPECT_TRUE(ReadFile(path_) == before);
  EXPECT_TRUE(fs::last_write_time(path_) == modified);
  EXPECT_EQ(std::distance(fs::directory_iterator(store_.TracesDirectory()), {}), 1);
}

TEST_F(BadInputTest, DispatchedCommandsAreLoggedWithTheirErrors) {
  EXPECT_THAT(Ask("--version"), Answers(0, "sensorium " SENSORIUM_VERSION));
  EXPECT_THAT(Ask("tree --help"), Answers(0, "--around"));
  Shell("sensorium tree --wide; SENSORIUM_NO_INVOCATION_LOG=1 sensorium runs");
  Shell(
      "SENSORIUM_NO_INVOCATION_LOG=0 sensorium frame last f99; sensorium info zz; sensorium frame "
      "last e1");
  const std::vector<json> log = Log();
  ASSERT_EQ(log.size(), 3);
  const std::string utc = log[0]["utc"];
  EXPECT_THAT(utc, testing::MatchesRegex(R"([-0-9]{10}T[:0-9]{8}\.[0-9]{6}Z)"));
  EXPECT_EQ(
      log[0],
      json({{"utc", utc}, {"argv", {"frame", "last", "f99"}}, {"exit", 1}, {"error", nullptr}}));
  EXPECT_EQ(log[1]["error"], "NoSuchTrace");
  EXPECT_EQ(log[2]["error"], "RefError");
}

TEST_F(BadInputTest, UnwritableLogCostsOneLineAndNotTheAnswer) {
  fs::create_directory(store_.root() / "invocations.jsonl");
  const Reply reply = Ask("runs");
  EXPECT_THAT(reply, Answers(0, kRun));
  EXPECT_EQ(CountOf(reply.err, "\n"), 1);
}

}  // namespace
}  // namespace sensorium::test
