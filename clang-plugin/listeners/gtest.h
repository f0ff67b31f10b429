/* Reports GoogleTest's cases, failures and verdicts, and applies --case. */
#pragma clang system_header

#if defined(SENSORIUM_SAW_GTEST) && defined(GTEST_API_) && defined(GTEST_TEST_)
#include "runtime.h"

namespace __sensorium {
namespace {

// Suites were called cases before GoogleTest 1.10, which also brought skipping.
#ifdef GTEST_SKIP
typedef ::testing::TestSuite Suite;
const Suite *suiteAt(const ::testing::UnitTest &Tests, int Index) {
  return Tests.GetTestSuite(Index);
}
bool wasSkipped(const ::testing::TestResult &Result) { return Result.Skipped(); }
const char *suiteOf(const ::testing::TestInfo &Test) { return Test.test_suite_name(); }
#else
typedef ::testing::TestCase Suite;
const Suite *suiteAt(const ::testing::UnitTest &Tests, int Index) {
  return Tests.GetTestCase(Index);
}
bool wasSkipped(const ::testing::TestResult &) { return false; }
const char *suiteOf(const ::testing::TestInfo &Test) { return Test.test_case_name(); }
#endif

// GoogleTest has no way to narrow a filter once it has read its flags. An explicit instantiation
// may name a private member, so this one hands out the flag that the filter sets.
template <typename Class> struct Key {};
template <typename Class, bool Class::*Member> struct ShouldRun {
  friend bool Class::*shouldRun(Key<Class>) { return Member; }
};
bool ::testing::TestInfo::*shouldRun(Key<::testing::TestInfo>);
bool Suite::*shouldRun(Key<Suite>);
template struct ShouldRun<::testing::TestInfo, &::testing::TestInfo::should_run_>;
template struct ShouldRun<Suite, &Suite::should_run_>;

template <typename Class> void skip(const Class *Item) {
  const_cast<Class *>(Item)->*shouldRun(Key<Class>()) = false;
}

::std::string nameOf(const ::testing::TestInfo &Test) {
  return ::std::string(suiteOf(Test)) + "." + Test.name();
}

// A test has known its place since GoogleTest 1.8.
template <typename Info> auto beginCase(const Info &Test, int) -> decltype(Test.file(), void()) {
  __sensorium_case_begin(nameOf(Test).c_str(), Test.file(), Test.line());
}
template <typename Info> void beginCase(const Info &Test, long) {
  __sensorium_case_begin(nameOf(Test).c_str(), nullptr, 0);
}

// For an unexpected call, gMock lists every expectation of the method and why each did not match.
// This repeats, after the first line and as a paragraph of its own, the arguments that failed the
// first expectation still waiting for a call, or else the newest.
::std::string withMismatchFirst(const ::std::string &Text) {
  if (Text.find("Google Mock tried") == ::std::string::npos)
    return Text;
  const char *const Arguments = "\n  Expected arg #";
  const char *const State = "\n         Expected: ";
  const ::std::string::size_type None = ::std::string::npos;
  ::std::string Mismatch;
  for (::std::string::size_type Start = Text.find(Arguments); Start != None;) {
    const ::std::string::size_type End = Text.find(State, Start);
    Mismatch = Text.substr(Start, End - Start);
    Start = Text.find(Arguments, End);
    if (Text.find(" - unsatisfied", End) < Text.find("EXPECT_CALL", End))
      break;
  }
  if (Mismatch.empty())
    return Text;
  return ::std::string(Text).insert(Text.find('\n', 1), Mismatch + "\n");
}

class GoogleTestListener : public ::testing::EmptyTestEventListener {
  void OnTestProgramStart(const ::testing::UnitTest &Tests) override {
    const char *Selected = __sensorium_selected_case();
    for (int Index = 0; Selected && suiteAt(Tests, Index); ++Index) {
      const Suite *Group = suiteAt(Tests, Index);
      for (int Place = 0; Place < Group->total_test_count(); ++Place)
        if (nameOf(*Group->GetTestInfo(Place)) != Selected)
          skip(Group->GetTestInfo(Place));
      if (Group->test_to_run_count() == 0)
        skip(Group);
    }
    if (Selected)
      __sensorium_case_sought(Tests.test_to_run_count() > 0);
  }

  void OnTestStart(const ::testing::TestInfo &Test) override { beginCase(Test, 0); }

  void OnTestPartResult(const ::testing::TestPartResult &Part) override {
    if (Part.failed())
      __sensorium_case_fail(Part.file_name(), Part.line_number(),
                            withMismatchFirst(Part.summary()).c_str());
  }

  void OnTestEnd(const ::testing::TestInfo &Test) override {
    const ::testing::TestResult &Result = *Test.result();
    __sensorium_case_end(Result.Failed()      ? __sensorium_failed
                         : wasSkipped(Result) ? __sensorium_skipped
                                              : __sensorium_passed);
  }
};

__attribute__((constructor)) void listenToGoogleTest() {
  ::testing::UnitTest *Tests = ::testing::UnitTest::GetInstance();
  if (__sensorium_claim(Tests))
    Tests->listeners().Append(new GoogleTestListener);
}

} // namespace
} // namespace __sensorium
#endif
