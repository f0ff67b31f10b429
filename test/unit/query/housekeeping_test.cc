// `redact`, `gc`, `pin`, `unpin`, and the index of runs.

#include <unistd.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "query/base/digest.h"
#include "query/trace/redact/redaction.h"
#include "test/unit/query/foreign_trace.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using trace::EventKind;

// Every secret here holds this, so one search of the store shows whether any is left.
constexpr char kCanary[] = "canary";
constexpr char kUrl[] = "db://me:canary@host";

class HousekeepingTest : public QueryTest {
 protected:
  bool StoreHoldsASecret() const {
    return Shell(absl::StrCat("grep -rq ", kCanary, " $SENSORIUM_DIR")).exit_status == 0;
  }

  std::string Listing() const {
    return Shell("cd $SENSORIUM_DIR/traces && LC_ALL=C ls -A | xargs").out;
  }

  static std::string PythonHash(const std::string& json) {
    return '"' + Sha256Hex(json).substr(0, 16) + '"';
  }

  // `a` to `e`, from 5 days old to 1, less an hour each.
  void RecordFive() const {
    for (int days = 5; const char* run : {"a", "b", "c", "d", "e"}) {
      NewTrace(run).Finish();
      fs::last_write_time(store_.TracePath(run),
                          fs::file_time_type::clock::now() - std::chrono::hours((24 * days--) - 1));
    }
  }

  void RecordPlaintext() const {
    NewTrace().Call("login", Args("password", Str(kCanary))).Return().Finish();
  }
};

TEST_F(HousekeepingTest, RedactReachesEveryTableOfACppTrace) {
  const std::string shared = Result(Str(std::string(150, 'x') + kCanary));
  TraceBuilder trace = NewTrace();
  trace.Call("run",
             R"({"args":{"user_key":{"k":"num","v":7},"secret":{"k":"num","v":1,"enum":"canary"},
      "cfg":{"k":"obj","type":"Cfg","oid":2,"fields":{"token":)" +
                 Str(kCanary) + R"(,"url":)" + Str(kUrl) + "}}}}");
  trace.Note(EventKind::kLine, 3,
             R"({"deltas":{"cfg->api_token":)" + Str(kCanary) + R"(,"m[\"password\"]":)" +
                 Str(kCanary) +
                 R"(,"token.size":{"k":"num","v":3},"auth::n":{"k":"num","v":4},"creds.user":)" +
                 Str(kCanary) + R"(},"known":{"jwt":)" + Str(kCanary) + "}}");
  for (int copy = 0; copy < 3; ++copy) trace.Call("Vault::secret").Return(shared);
  for (int copy = 0; copy < 3; ++copy)
    trace.Call("open", Args("url", Str(std::string(150, ' ') + kUrl))).Return();
  trace.Call("fill").Return(R"({"out":{"*password":)" + Str(kCanary) + R"(},"deltas":{"dsn":)" +
                            Str(kCanary) + "}}");
  trace.Call("fail")
      .Note(EventKind::kRaise, 4, Raised(Thrown(1, "Oops", kUrl)))
      .Unwind(Thrown(1, "Oops", kUrl), 4);
  trace.FailAssertion(kUrl, 9).Print(kUrl).Return().Finish();
  Tamper("INSERT INTO cpp_failure_frames VALUES (1, 1, 9, '" + Args("bearer", Str(kCanary)) +
         "');"
         "INSERT INTO cpp_statements VALUES (1, 1, 3, 'statement', '{\"reads\":[\"m[\\\"" +
         kUrl + "\\\"]\"]}')");
  const auto modified = fs::last_write_time(store_.TracePath(kRun));

  EXPECT_THAT(Shell("SENSORIUM_NO_REDACT=1 sensorium redact last"),
              Answers(0, "env 0 redacted; values 21; mode 600\n"));
  EXPECT_FALSE(StoreHoldsASecret());
  EXPECT_EQ(fs::last_write_time(store_.TracePath(kRun)), modified);
  const Reply frame = Ask("frame last f1");
  for (const char* kept :
       {"user_key=7, secret=<redacted #", "db://me:<redacted>@host", "token.size=3, auth::n=4"}) {
    EXPECT_THAT(frame, Answers(0, kept));
  }
  EXPECT_THAT(Ask("info last"), Answers(0, "by retrofit; values redacted: 21"));
  EXPECT_THAT(Ask("redact last"),
              Answers(1, "nothing to redact; mode 600\nredacted 0 of 1 traces (1 already clean"));
  EXPECT_THAT(Shell("SENSORIUM_REDACT_NAMES=user_key sensorium redact --all"),
              Answers(0, "values 1;"));
  EXPECT_THAT(Ask("info last"), Answers(0, "values redacted: 22"));
}

TEST_F(HousekeepingTest, RedactTakesInALogAndKeepsTheRecordersHashFormula) {
  const std::string environment =
      R"({"API_KEY": "canary", "SENSORIUM_REDACT_KEY": "canary", "X": "\u00e9\udc80"})";
  {
    ForeignTrace writer(store_, "live", "python");
    writer.Meta("env", environment)
        .Meta("env_hash", PythonHash(environment))
        .Meta("children", R"([["curl","db://me:canary@host"]])");
    writer.Call(
        "get_token",
        R"({"args":{"token":{"k":"num","v":5},"auth":{"k":"bool","v":true},"n":{"k":"num","v":NaN},
        "m":{"k":"map","type":"dict","len":1,"sample":[[{"k":"str","v":"passwd"},{"k":"novel","x":"canary"}]]}}})");
    writer
        .Return(
            R"({"value":{"k":"seq","type":"list","len":1,"trunc":true,"sample":[{"k":"str","v":"canary"}]}})")
        .Sql("COMMIT; BEGIN");
    // As a killed writer leaves it: everything is still in the log.
    Shell(absl::StrCat("cd $SENSORIUM_DIR/traces && cp live.db ", kRun, ".db && cp live.db-wal ",
                       kRun, ".db-wal && chmod 644 2* && chmod 755 ."));
  }
  fs::remove(store_.TracePath("live"));
  const Reply rehearsal = Ask("redact --all --dry-run");
  EXPECT_THAT(rehearsal.err, HasSubstr("dry run"));
  EXPECT_FALSE(fs::exists(store_.root() / "redaction.key"));
  const Reply reply = Ask("redact --all");
  EXPECT_EQ(reply.out, rehearsal.out);
  EXPECT_THAT(
      reply,
      AllOf(Answers(0, "env 2 redacted (SENSORIUM_REDACT_KEY, API_KEY); values 4; mode 644 -> 600"),
            Answers(0, "755 -> 700")));
  EXPECT_FALSE(StoreHoldsASecret());
  EXPECT_EQ(Shell("cd $SENSORIUM_DIR/traces && stat -c %a . *").out, "700\n600\n");
  EXPECT_THAT(
      Ask("tree last"),
      AllOf(Answers(0, "auth=True, n=nan, m=dict[1]={'passwd': <redacted>}) -> list[1]=<redacted>"),
            Answers(0, "token=<redacted #")));
  EXPECT_THAT(
      Ask("info last"),
      Answers(0, PythonHash(R"({"API_KEY": "<redacted>", "X": "\u00e9\udc80"})").substr(1, 16) +
                     " (2 vars, 1 redacted: API_KEY)"));
}

TEST_F(HousekeepingTest, RedactRefusesOrSkipsATraceAndGoesOn) {
  ForeignTrace(store_, "a", "rust").Meta("env", R"({"A":"1"})");
  ForeignTrace(store_, "b", "rust")
      .Meta("redaction", R"({"rule":"v1","mode":"on","keyed":true,"key_id":"00000000"})");
  ForeignTrace(store_, "c", "rust").Meta("trace_format", "5");
  ForeignTrace still_writing(store_, "d", "rust");
  still_writing.Meta("incomplete", "true").Sql("COMMIT; BEGIN");
  ForeignTrace(store_, "killed", "rust").Meta("incomplete", "true");
  ForeignTrace(store_, "e", "rust").Meta("caps", "{}");
  ForeignTrace(store_, "f", "rust").Call("auth").Return(R"j({"value":{"k":"dbg","v":"()"}})j");
  Shell(absl::StrCat("cd $SENSORIUM_DIR/traces && touch .e.db.redact.", getpid(),
                     ".tmp .f.db.redact.2147483647.tmp"));
  const Reply reply = Ask("redact --all");
  for (const char* line :
       {"run a: REFUSED: its env_hash", "run b: REFUSED: its digests are under another key",
        "run c: REFUSED: the trace", "run d: in flight (incomplete), skipped",
        "run e: REFUSED: another redact", "run f: env 0 redacted; values 0",
        "run killed: env 0 redacted",
        "redacted 2 of 7 traces (0 already clean, 1 skipped, 4 refused)", "swept 1 "}) {
    EXPECT_THAT(reply, Answers(2, line));
  }
  EXPECT_THAT(Ask("redact"), Refuses("--all"));
  EXPECT_THAT(Ask("redact f --all"), Refuses("--all"));
}

// A limit on file size stops the copy part of the way, by a signal or by an error.
TEST_F(HousekeepingTest, AnInterruptedRedactLeavesTheTraceWhole) {
  RecordPlaintext();
  const std::string before = ReadFile(store_.TracePath(kRun));
  EXPECT_THAT(Shell("trap '' XFSZ; ulimit -f 16; sensorium redact last"),
              Answers(2, "REFUSED: the rewrite failed"));
  EXPECT_EQ(Listing(), absl::StrCat(kRun, ".db\n"));
  EXPECT_GT(Shell("ulimit -c 0 -f 16; sensorium redact last; exit $?").exit_status, 128);
  EXPECT_EQ(ReadFile(store_.TracePath(kRun)), before);
  EXPECT_THAT(Ask("redact last"), Answers(0, "swept "));
  EXPECT_FALSE(StoreHoldsASecret());
}

TEST_F(HousekeepingTest, RedactFollowsALinkAndCountsAModeAsAChange) {
  RecordPlaintext();
  Shell(absl::StrCat("cd $SENSORIUM_DIR && mv traces/*.db real && ln -s ../real traces/", kRun,
                     ".db"));
  EXPECT_THAT(Ask("redact last"), Answers(0, "values 1"));
  EXPECT_FALSE(StoreHoldsASecret());
  EXPECT_THAT(Shell("chmod 640 $SENSORIUM_DIR/real; sensorium redact last"),
              Answers(0, "mode 640 -> 600\nredacted 1 of 1"));
}

TEST_F(HousekeepingTest, GcDeletesByAgeThenCountThenSize) {
  RecordFive();
  EXPECT_THAT(Ask("gc --older-than 1s --dry-run"), Answers(0, "would delete 4 trace(s)"));
  Shell("touch $SENSORIUM_DIR/traces/a.db-shm");
  const Reply reply = Ask(absl::StrCat("gc --older-than 4d --keep 3 --max-bytes ",
                                       2 * fs::file_size(store_.TracePath("e"))));
  EXPECT_THAT(reply.out,
              testing::ContainsRegex(
                  "deleted a .*older-than 4d.*deleted b .*keep 3.*deleted c .*max-bytes"));
  EXPECT_EQ(Listing(), "d.db e.db\n");
  EXPECT_THAT(Ask("gc"), Refuses("give a rule"));
  EXPECT_THAT(Ask("gc --older-than 30"), Refuses("'30' is not an age"));
  EXPECT_THAT(Ask("gc --max-bytes 99999999999G"), Refuses("too large"));
  EXPECT_THAT(Ask("gc --keep=-1"), Refuses("--keep"));
}

TEST_F(HousekeepingTest, GcSparesTheNewestAndThePinned) {
  RecordFive();
  EXPECT_THAT(Shell("sensorium pin a && sensorium pin b && sensorium pin b && sensorium unpin a"),
              Answers(0, "unpinned a"));
  EXPECT_EQ(Shell("cd $SENSORIUM_DIR; cat pins.json; stat -c %a pins.json").out,
            "{\"runs\": [\"b\"]}\n600\n");
  EXPECT_THAT(Ask("unpin a"), Refuses("'a' is not pinned"));
  EXPECT_THAT(Ask("pin z"), Refuses("'z'"));
  EXPECT_THAT(Shell("cp $SENSORIUM_DIR/pins.json $SENSORIUM_DIR/good; echo '[' > "
                    "$SENSORIUM_DIR/pins.json; sensorium gc --keep 0"),
              Refuses("pins.json"));
  EXPECT_THAT(
      Shell(
          R"(cd $SENSORIUM_DIR; (printf '\xef\xbb\xbf'; sed 's/$/\r/' good) > pins.json; sensorium gc --max-bytes 0)"),
      Answers(0, "still above"));
  EXPECT_EQ(Listing(), "b.db e.db\n");
  EXPECT_THAT(Shell("rm $SENSORIUM_DIR/traces/b.db; sensorium unpin b"), Answers(0, "unpinned b"));
}

TEST_F(HousekeepingTest, TheIndexOfRunsNoticesEveryChangeToTheStore) {
  NewTrace().Finish();
  Shell("cd $SENSORIUM_DIR/traces; for n in {10..49}; do cp 2030*.db copy$n.db; done");
  const std::string unindexed = Ask("runs --all").out;
  EXPECT_EQ(Shell("stat -c %a $SENSORIUM_DIR/runs.index").out, "600\n");
  EXPECT_EQ(Ask("runs --all").out, unindexed);

  const auto modified = fs::last_write_time(store_.TracePath(kRun));
  Tamper("UPDATE meta SET value = '7' WHERE key = 'exit_status'");
  fs::last_write_time(store_.TracePath(kRun), modified);
  Shell(
      "cd $SENSORIUM_DIR/traces; rm copy10.db; cp -p 2030*.db copy11.db; cp 2030*.db new.db; echo "
      "junk > copy12.db");
  const std::string changed = Ask("runs --all").out;
  EXPECT_EQ(CountOf(changed, "exit:7"), 3);
  EXPECT_THAT(changed, AllOf(Not(HasSubstr("copy10")), HasSubstr("copy12  not readable")));
  EXPECT_EQ(
      Shell("sed -i 's/\"argv\"/\"argv/' $SENSORIUM_DIR/runs.index; sensorium runs --all").out,
      changed);
  EXPECT_EQ(Shell("sensorium gc --keep 1 > /dev/null; grep -c copy2 $SENSORIUM_DIR/runs.index").out,
            "0\n");
}

}  // namespace
}  // namespace sensorium::test
