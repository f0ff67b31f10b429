#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using nlohmann::json;

class RerecordTest : public QueryTest {
 protected:
  // What `grep` advises for a case with a gap, in a run with this meta.
  std::string Advice(const json& meta, int64_t calls = 10) {
    TraceBuilder trace = NewTrace();
    for (const auto& [key, value] : meta.items()) trace.Meta(key, value);
    trace.BeginCase("A.b").Gap("f", calls).EndCase("passed").Finish();
    const std::string out = Ask("grep last x --task A.b").out;
    const size_t start = out.find("cd ");
    return start == std::string::npos ? out : out.substr(start, out.size() - start - 1);
  }

  std::string AdviceAfter(const std::vector<std::string>& command) {
    const std::string advice = Advice({{"driver_command", command}});
    return advice.substr(advice.find("cmake-sensorium"));
  }
};

TEST_F(RerecordTest, ReplacesTheOriginalsRetentionAndSelection) {
  EXPECT_EQ(AdviceAfter({"cmake-sensorium", "test", "-B", "out", "--retain=auto", "--task", "C.d",
                         "-Rold", "-j2"}),
            "cmake-sensorium test --retain all --case A.b -B out -j2 -R '^app$'");
  EXPECT_EQ(AdviceAfter({"cmake-sensorium", "test", "--", "-R", "old", "--rerun-failed", "-V"}),
            "cmake-sensorium test --retain all --case A.b -- -V -R '^app$'");
}

TEST_F(RerecordTest, OptionsGoBeforeARunsTargetAndItsArgumentsStay) {
  EXPECT_EQ(AdviceAfter({"cmake-sensorium", "run", "app", "--", "--retain", "x"}),
            "cmake-sensorium run --retain all --case A.b app -- --retain x");
}

TEST_F(RerecordTest, HomeMadeHarnessStoresJustTheCase) {
  EXPECT_EQ(AdviceAfter({"cmake-sensorium", "run", "--test-fn", "test_*", "app"}),
            "cmake-sensorium run --case A.b --test-fn 'test_*' app");
}

TEST_F(RerecordTest, QuotesTheDirectoryAndEscapesTheTestsName) {
  EXPECT_EQ(Advice({{"driver_cwd", "/my build"}, {"ctest_test", "c++/A.b"}}),
            R"(cd '/my build' && cmake-sensorium test --retain all --case A.b -R '^c\+\+/A\.b$')");
}

TEST_F(RerecordTest, RaisesACeilingThatWouldBeHit) {
  EXPECT_THAT(Advice({{"max_bytes", 8 << 20}}, 3'000'000), HasSubstr("--max-bytes 3G"));
  EXPECT_THAT(Advice({{"max_bytes", 8 << 20}}, 10), Not(HasSubstr("--max-bytes")));
}

TEST_F(RerecordTest, AsksForNoStoreThatNobodyHas) {
  EXPECT_THAT(Advice({{"max_bytes", 8 << 20}}, 2'000'000'000),
              testing::AllOf(HasSubstr("--focus FUNCTION"), Not(HasSubstr("--max-bytes"))));
}

TEST_F(RerecordTest, ProgramStartedByHandIsRunAgainAsItWas) {
  EXPECT_THAT(Advice({{"driver_command", nullptr}}),
              HasSubstr("exec --retain all --case A.b -- /src/build.sensorium/app 'two words'"));
}

}  // namespace
}  // namespace sensorium::test
