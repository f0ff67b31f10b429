// --case runs one case, in the test that would have run it, and fails no other test.
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

using ::testing::ContainsRegex;

class CaseSelectionTest : public WorkspaceTest {
 protected:
  // Of the tests `one` and `two`, only the second runs the case "b, [x]", which passes.
  void ExpectOnlyTheSecondTestToRunIt() const {
    const Outcome outcome = Driver({"test", "--case", "b, [x]", "-V"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(ContainsRegex("one [.*]+Skipped"), HasSubstr("2: ran b"),
                                   ContainsRegex("two [. ]+Passed"), Not(HasSubstr("1: ran"))));
    const Outcome misspelled = Driver({"test", "--case", "b"});
    EXPECT_EQ(misspelled.status, 2);
    EXPECT_THAT(misspelled.err, HasSubstr("has a case named 'b'"));
  }

  static constexpr char kCases[] = R"(
    #include <cstdio>
    TEST_CASE("a") { std::puts("ran a"); CHECK(false); }
    TEST_CASE("b, [x]") { std::puts("ran b"); }
    TEST_CASE("c") { std::puts("ran c"); CHECK(false); }
  )";
};

TEST_F(CaseSelectionTest, DoctestKeepsItsShards) {
  Write("main.cc", std::string("#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n"
                               "#include <doctest/doctest.h>\n") +
                       kCases);
  WriteProject("CXX", R"(
    add_executable(app main.cc)
    add_test(one app --first=1 --last=1 --no-skip)
    add_test(two app --first=2 --last=3 --no-skip)
    set_tests_properties(one PROPERTIES WILL_FAIL ON))");
  Configure();
  ExpectOnlyTheSecondTestToRunIt();
}

TEST_F(CaseSelectionTest, CatchThatIsLeftWithNoCaseDoesNotFail) {
  Write("main.cc", std::string("#include <catch2/catch.hpp>\n") + kCases);
  WriteProject("CXX", R"(
    find_package(Catch2 REQUIRED)
    add_executable(app main.cc)
    target_link_libraries(app Catch2::Catch2WithMain)
    add_test(one app a --warn NoTests)
    add_test(two app ~a))");
  Configure();
  ExpectOnlyTheSecondTestToRunIt();
}

}  // namespace
}  // namespace sensorium::driver
