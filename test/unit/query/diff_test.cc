// Format 4's own rules, which go by stored steps. test/programs has those for a hash of all calls.

#include "absl/strings/str_cat.h"
#include "query/trace/sqlite.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

constexpr char kOther[] = "20300102-030405-ffffff";

class DiffTest : public QueryTest {
 protected:
  // Each task calls `work`, then the function that follows its name.
  void Record(const std::string& id, const std::vector<std::pair<std::string, std::string>>& tasks,
              const std::string& sql = "") {
    TraceBuilder trace = NewTrace(id);
    trace.Meta("lang", "python").Call("<module>").Leaf("setup", 1).Return();
    std::string rows;
    for (int task = 0; const auto& [name, callee] : tasks) {
      trace.BeginCase(name).Call("work").Leaf(callee, 1).Return().EndCase("passed");
      absl::StrAppend(&rows, "INSERT INTO task_fingerprints VALUES (", ++task, ", '", name, "', '",
                      callee, "', 4);");
    }
    trace.Finish();
    trace::Database database(store_.TracePath(id), trace::Database::Mode::kWrite);
    database.Execute(rows + sql);
    ASSERT_EQ(database.status(), absl::OkStatus());
  }

  Reply Diff(const std::string& options = "") const {
    return Ask(std::string("diff ") + kRun + " " + kOther + " " + options);
  }
};

TEST_F(DiffTest, TasksAreAMultisetAndDefaultNamesAreNone) {
  Record(kRun, {{"Task-1", "read"}, {"Task-2", "write"}, {"named", "read"}});
  Record(kOther, {{"named", "read"}, {"Task-7", "write"}, {"Task-8", "read"}});
  EXPECT_THAT(Diff(), Answers(0, "3 task stream(s)"));
  EXPECT_THAT(Diff("--task Task-1"), Answers(3, "default name"));
  Record(kOther, {{"named", "read"}, {"Task-7", "write"}, {"Task-8", "close"}});
  EXPECT_THAT(Diff(), AllOf(Answers(1, "only in A: unnamed task t1"), Answers(1, "a guide only"),
                            Answers(1, "B:      e14 CALL    close")));
  EXPECT_THAT(Diff("--task named"), Answers(0, "nothing is claimed of the rest"));
}

TEST_F(DiffTest, OneStreamMayEndFirst) {
  Record(kRun, {});
  Record(kOther, {},
         "DELETE FROM events WHERE id = 4; DELETE FROM meta WHERE key LIKE 'main_t%';"
         "UPDATE meta SET value = '3' WHERE key = 'trace_format'");
  EXPECT_THAT(Diff("--context 1"),
              AllOf(Answers(1,
                            "at causal step 3\n  common  e3 RETURN  setup  (/src/main.cpp)\n"
                            "  A:      e4 RETURN  <module>  (/src/main.cpp)\n"
                            "  B:      (stream ended)\ndrill into A:"),
                    Answers(1, "(INFERRED)"), Not(Answers(1, "drill into B"))));
}

TEST_F(DiffTest, MovesAreFollowedAndTasksRehashed) {
  Record(kRun, {{"named", "read"}});
  Record(kOther, {{"named", "read"}},
         "UPDATE code_objects SET file = '/src/io.py' WHERE qualname = 'read';"
         "UPDATE task_fingerprints SET hash = 'moved';"
         "INSERT INTO code_objects VALUES (9, '/src/io.py', '<module>', 1);"
         "INSERT INTO events (id, ts_ns, thread_id, kind, code_id) VALUES (9, 0, 1, 'CALL', 9)");
  EXPECT_THAT(Diff(), Answers(1, "only in B: named"));
  EXPECT_THAT(Diff("--ignore-moves"),
              AllOf(Answers(0, "MATCH modulo location"),
                    Answers(0, "moved: read  /src/main.cpp -> /src/io.py")));
}

TEST_F(DiffTest, GivesEveryReasonToRefuse) {
  Record(
      kRun, {{"named", "read"}},
      "DELETE FROM task_fingerprints; INSERT INTO meta VALUES ('records_dropped', '{\"2\": 5}')");
  Record(kOther, {},
         "UPDATE meta SET value = 'true' WHERE key = 'incomplete';"
         "UPDATE meta SET value = '\"per-thread\"' WHERE key = 'fingerprint_basis';"
         "INSERT INTO meta VALUES ('fingerprint_algorithm', '\"newer\"')");
  const Reply reply = Diff();
  for (const char* reason : {"dropped at least 5", "no task fingerprints", "is INCOMPLETE",
                             "bases differ", "algorithms differ"}) {
    EXPECT_THAT(reply, Answers(3, reason));
  }
  for (const char* id : {kRun, kOther}) Record(id, {}, "DELETE FROM events");
  EXPECT_THAT(Diff(), Answers(3, "both main streams are empty"));
}

TEST_F(DiffTest, WrongCalls) {
  Record(kRun, {});
  EXPECT_THAT(Ask("diff last"), Refuses("second run"));
  EXPECT_THAT(Ask("diff last --against b"), Refuses("needs --task"));
  EXPECT_THAT(Ask("diff last last --context -1"), Refuses("--context"));
  EXPECT_THAT(Ask("refocus last"), Refuses("--focus"));
  EXPECT_THAT(Ask("refocus last --focus f"), Refuses("capabilities.refocus: false"));
  Tamper("UPDATE meta SET value = '{\"refocus\": true}' WHERE key = 'capabilities'");
  EXPECT_THAT(Ask("refocus last --focus f"), Refuses("sensorium run --focus f"));
  Tamper("UPDATE meta SET value = '\"cpp\"' WHERE key = 'lang'");
  EXPECT_THAT(Ask("refocus last --focus f"), Refuses("/src/build is gone"));
}

}  // namespace
}  // namespace sensorium::test
