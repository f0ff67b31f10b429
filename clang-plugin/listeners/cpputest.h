/* Reports CppUTest's cases, failures and verdicts, and applies --case.

   A plugin would hear of no failed check, and the runner makes its own TestResult, which hears of
   all. So the registry and each run's result are made again in place, as subclasses of the same
   size. Every pointer to them stays good. */
#pragma clang system_header

#if defined(SENSORIUM_SAW_CPPUTEST) && defined(D_UTest_h)
#include "runtime.h"

#include <CppUTest/PlatformSpecificFunctions.h>
#include <CppUTest/TestFailure.h>
#include <CppUTest/TestFilter.h>
#include <CppUTest/TestRegistry.h>
#include <CppUTest/TestResult.h>

// The leak detector makes a macro of it.
#pragma push_macro("new")
#undef new

namespace __sensorium {
namespace {
namespace with_cpputest {

template <typename Base> class InPlaceOf : public Base {
public:
  explicit InPlaceOf(const Base &Old) : Base(Old) {}
  static void *operator new(__SIZE_TYPE__, Base &Old) { return &Old; }
  static void operator delete(void *, Base &) {}
  static void operator delete(void *Memory) { ::operator delete(Memory); }
};

// A subclass of the program's own is left as it is.
template <typename Subclass, typename Base> void replace(Base &Object) {
  const Base Old(Object);
  if (*reinterpret_cast<void *const *>(&Old) == *reinterpret_cast<void *const *>(&Object))
    new (Object) Subclass(Old);
}

struct CaseName {
  explicit CaseName(const ::UtestShell &Test) {
    __sensorium_format(Text, sizeof Text, "%s.%s", Test.getGroup().asCharString(),
                       Test.getName().asCharString());
  }
  char Text[1024];
};

__SIZE_TYPE__ EarlierFailures;
__SIZE_TYPE__ EarlierIgnored;
const ::UtestShell *Running;
bool WasGivenToChild;
int (*OwnFork)();

void beginCase() {
  __sensorium_case_begin(CaseName(*Running).Text, Running->getFile().asCharString(),
                         static_cast<int>(Running->getLineNumber()));
}

// Under -p the child has the case's calls and checks, and the parent only its verdict.
int forkForTest() {
  const int Child = OwnFork();
  WasGivenToChild = Child > 0;
  if (Child == 0 && Running) {
    beginCase();
    __sensorium_case_expect_end(0, 0);
  }
  return Child;
}

class Result : public InPlaceOf<TestResult> {
public:
  explicit Result(const ::TestResult &Old) : InPlaceOf<TestResult>(Old) {}

  void currentTestStarted(::UtestShell *Test) {
    ::TestResult::currentTestStarted(Test);
    EarlierFailures = getFailureCount();
    EarlierIgnored = getIgnoredCount();
    if (__sensorium_selected_case())
      __sensorium_case_sought(1);
    Running = Test;
    WasGivenToChild = false;
    beginCase();
  }

  void addFailure(const ::TestFailure &Failure) {
    if (!WasGivenToChild)
      __sensorium_case_fail(Failure.getFileName().asCharString(),
                            static_cast<int>(Failure.getFailureLineNumber()),
                            Failure.getMessage().asCharString());
    ::TestResult::addFailure(Failure);
  }

  void currentTestEnded(::UtestShell *Test) {
    __sensorium_case_end(getFailureCount() != EarlierFailures  ? __sensorium_failed
                         : getIgnoredCount() != EarlierIgnored ? __sensorium_skipped
                                                               : __sensorium_passed);
    ::TestResult::currentTestEnded(Test);
  }
};

class Registry : public InPlaceOf<TestRegistry> {
public:
  explicit Registry(const ::TestRegistry &Old) : InPlaceOf<TestRegistry>(Old) {}

  void runAllTests(::TestResult &Results) {
    if (const char *Selected = __sensorium_selected_case())
      keepOnly(Selected);
    replace<Result>(Results);
    ::TestRegistry::runAllTests(Results);
  }

private:
  // The program's own filters still apply to what is left.
  void keepOnly(const char *Selected) {
    ::UtestShell *Chosen = 0;
    for (; getFirstTest(); unDoLastAddTest())
      if (__sensorium_is_same_text(CaseName(*getFirstTest()).Text, Selected))
        Chosen = getFirstTest();
    if (Chosen)
      addTest(Chosen);
    __sensorium_case_sought(0);
  }
};

__attribute__((constructor)) void listenToCppUTest() {
  if (!__sensorium_claim(::TestRegistry::getCurrentRegistry()))
    return;
  replace<Registry>(*::TestRegistry::getCurrentRegistry());
  OwnFork = PlatformSpecificFork;
  PlatformSpecificFork = forkForTest;
}

} // namespace with_cpputest
} // namespace
} // namespace __sensorium

#pragma pop_macro("new")
#endif
