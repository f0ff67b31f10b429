#include "query/trace/run_meta.h"

#include <gmock/gmock.h>

#include <set>
#include <string>

#include "query/trace/writer.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;

class RunMetaTest : public QueryTest {
 protected:
  std::filesystem::path EmptyTrace() {
    EXPECT_TRUE(trace::Writer(directory_ / "run.db").Finish().ok());
    return directory_ / "run.db";
  }

  trace::Database database_{EmptyTrace(), trace::Database::Mode::kWrite};
};

TEST_F(RunMetaTest, WhatIsWrittenReadsBack) {
  trace::RunMeta meta;
  meta.argv = {"app", "a \"b\""};
  meta.trace_format = trace::kTraceFormat;
  meta.exit_status = 0;
  meta.timeout_scale = 4;
  meta.focus = trace::Texts();
  meta.children_tasks = std::set<trace::MaybeText>{std::nullopt, "Cart.Adds"};
  meta.losses = {{"spool_cut_off", 2, "at byte 9"}};
  meta.fields_used = trace::FieldsUsed::From({{"Cart::Total", {"items"}}});
  trace::RunDetails details;
  details.signatures[7] = "(int) const";
  details.enumerators["Mask"]["kAll"] = {"18446744073709551615"};
  details.redaction.emplace().command[3] = std::nullopt;
  const trace::MetaRows rows = RowsOf(meta, details);
  PutMeta(database_, rows);

  const trace::RunMeta read = trace::RunMeta::Read(database_);
  EXPECT_EQ(RowsOf(read, trace::RunDetails::Read(database_)), rows);
  EXPECT_EQ(read.argv, meta.argv);
  EXPECT_THAT(read.fields_used.Of("Cart::Total"), ElementsAre("items"));
  EXPECT_THAT(rows, Contains(Pair("timeout_scale", "4.0")));
  EXPECT_THAT(rows, Contains(Pair("children_tasks", R"([null,"Cart.Adds"])")));
}

TEST_F(RunMetaTest, WhatWasNotMeasuredIsLeftOutAndZeroIsKept) {
  trace::RunMeta meta;
  meta.threads_started = 0;
  meta.stdin_consumed = false;
  meta.include = trace::Texts();
  const trace::MetaRows rows = RowsOf(meta, trace::RunDetails());
  for (const char* key : {"ppid", "exclude", "on_terminal", "usage", "env"})
    EXPECT_THAT(rows, Not(Contains(Key(key))));
  EXPECT_THAT(rows,
              ::testing::IsSupersetOf({Pair("threads_started", "0"), Pair("include", "[]"),
                                       Pair("stdin_consumed", "false"), Pair("exit_status", "null"),
                                       Pair("incomplete", "false")}));
}

TEST_F(RunMetaTest, AValueOfAnotherTypeWasNotMeasured) {
  PutMeta(database_, {{"argv", "7"},
                      {"pid", R"("7")"},
                      {"start_ts", "NaN"},
                      {"focus", R"({"a":1})"},
                      {"capabilities", "[true]"},
                      {"usage", R"({"cpu_ns":[],"peak_bytes":5})"},
                      {"uncaught", "null"},
                      {"redaction", R"("on")"},
                      {"signatures", R"({"x":"a","2":"b"})"}});
  const trace::RunMeta meta = trace::RunMeta::Read(database_);
  EXPECT_THAT(meta.argv, IsEmpty());
  EXPECT_FALSE(meta.pid || meta.start_ts || meta.failed || meta.has_verdict);
  EXPECT_FALSE(meta.focus.is_recorded || meta.capabilities.is_recorded);
  EXPECT_EQ(meta.usage.value_or(trace::Usage()).cpu_ns, std::nullopt);
  EXPECT_EQ(meta.usage.value_or(trace::Usage()).peak_bytes, 5);
  const trace::RunDetails details = trace::RunDetails::Read(database_);
  EXPECT_FALSE(details.stamp().IsOn());
  EXPECT_THAT(details.signatures, ElementsAre(Pair(2, "b")));
  EXPECT_TRUE(database_.status().ok());
}

}  // namespace
}  // namespace sensorium::test
