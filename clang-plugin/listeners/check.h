/* Reports the cases, failures and verdicts of Check 0.13 and later, and applies --case. Of an older
   version it reports only the failures.

   Each test is registered with a function of this file in its place, which knows it by the name
   that Check says is running. Check mostly runs a test in a child and judges it by how that ends,
   so the child tells the runtime what end is expected. Without a child, a case lasts until the next
   setup or test, so that its teardown is part of it. */
#pragma clang system_header

#if defined(CHECK_MAJOR_VERSION) && defined(START_TEST) && defined(ck_assert)
#include "runtime.h"

struct __sensorium_check_state {
  int StaysInProcess;
  int IsRunning;
  int Verdict;
};
SENSORIUM_SHARED struct __sensorium_check_state __sensorium_check;

SENSORIUM_BEFORE(_ck_assert_failed,
                 (const char *File, int Line, const char *Expression, const char *Format, ...)) {
  char Text[2048];
  __builtin_va_list Arguments;
  __builtin_va_start(Arguments, Format);
  if (Format)
    __sensorium_format_list(Text, sizeof Text, Format, Arguments);
  __builtin_va_end(Arguments);
  __sensorium_check.Verdict = __sensorium_failed;
  __sensorium_case_fail(File, Line, Format ? Text : Expression);
}

#if CHECK_MAJOR_VERSION > 0 || CHECK_MINOR_VERSION >= 13
struct __sensorium_check_test {
  char Name[256]; /* First, so that tcase_name() points at the whole. */
  TTest StandIn;
  TFun Function;
  int Signal;
  int Status;
  int IsLoop;
};

/* Check prints a loop's turn after a colon. */
SENSORIUM_LISTENER void __sensorium_check_name(const struct __sensorium_check_test *Test, int Turn,
                                               char *Name, size_t Size) {
  __sensorium_format(Name, Size, Test->IsLoop ? "%s:%d" : "%s", Test->Name, Turn);
}

SENSORIUM_LISTENER void __sensorium_check_end_case(void) {
  if (!__sensorium_check.IsRunning || !__sensorium_check.StaysInProcess)
    return;
  __sensorium_check.IsRunning = 0;
  __sensorium_case_end(__sensorium_check.Verdict);
}

SENSORIUM_LISTENER void __sensorium_check_run_test(int Turn) {
  const struct __sensorium_check_test *Test = (const struct __sensorium_check_test *)tcase_name();
  char Name[sizeof Test->Name + 16];
  __sensorium_check_end_case();
  __sensorium_check_name(Test, Turn, Name, sizeof Name);
  if (__sensorium_selected_case())
    __sensorium_case_sought(1);
  __sensorium_case_begin(Name, Test->StandIn.file, Test->StandIn.line);
  __sensorium_check.IsRunning = 1;
  __sensorium_check.Verdict = __sensorium_passed;
  if (!__sensorium_check.StaysInProcess)
    __sensorium_case_expect_end(Test->Signal, Test->Status);
  Test->Function(Turn);
}

/* A test that a running test adds is not one of the suite's. */
SENSORIUM_AROUND(void, _tcase_add_test, TCase *Group, const TTest *Own, int Signal, int Status,
                 int Start, int End) {
  const char *Selected = __sensorium_selected_case();
  struct __sensorium_check_test *Test = 0;
  char Name[sizeof Test->Name + 16];
  if (Own && Own->name && Own->fn && !__sensorium_check.IsRunning && __sensorium_listen())
    Test = (struct __sensorium_check_test *)__sensorium_allocate(sizeof *Test);
  if (Test)
    __sensorium_format(Test->Name, sizeof Test->Name, "%s", Own->name);
  if (!Test || !__sensorium_is_same_text(Test->Name, Own->name)) {
    Real(Group, Own, Signal, Status, Start, End);
    return;
  }
  __builtin_memcpy_inline(&Test->StandIn, Own, sizeof *Own);
  Test->StandIn.name = Test->Name;
  Test->StandIn.fn = __sensorium_check_run_test;
  Test->Function = Own->fn;
  Test->Signal = Signal;
  Test->Status = Status;
  Test->IsLoop = Start != 0 || End != 1;
  if (!Selected) {
    Real(Group, &Test->StandIn, Signal, Status, Start, End);
    return;
  }
  __sensorium_case_sought(0);
  for (; Start < End; ++Start) {
    __sensorium_check_name(Test, Start, Name, sizeof Name);
    if (__sensorium_is_same_text(Name, Selected))
      Real(Group, &Test->StandIn, Signal, Status, Start, Start + 1);
  }
}

#define SENSORIUM_FIXTURE(Symbol)                                                                  \
  SENSORIUM_AROUND(void, Symbol, TCase *Group, SFun Setup, SFun Teardown) {                        \
    if (Setup && __sensorium_listen())                                                             \
      Real(Group, __sensorium_check_end_case, 0);                                                  \
    Real(Group, Setup, Teardown);                                                                  \
  }
SENSORIUM_FIXTURE(tcase_add_checked_fixture)
SENSORIUM_FIXTURE(tcase_add_unchecked_fixture)

#define SENSORIUM_RUNNING(Call)                                                                    \
  {                                                                                                \
    const int IsOutermost = Runner && !__sensorium_check.IsRunning;                                \
    if (IsOutermost)                                                                               \
      __sensorium_check.StaysInProcess = srunner_fork_status(Runner) == CK_NOFORK;                 \
    Call;                                                                                          \
    if (IsOutermost)                                                                               \
      __sensorium_check_end_case();                                                                \
  }

/* clang-format off */
SENSORIUM_AROUND(void, srunner_run_all, SRunner *Runner, enum print_output Mode)
SENSORIUM_RUNNING(Real(Runner, Mode))

SENSORIUM_AROUND(void, srunner_run, SRunner *Runner, const char *SuiteName, const char *GroupName,
                 enum print_output Mode)
SENSORIUM_RUNNING(Real(Runner, SuiteName, GroupName, Mode))

SENSORIUM_AROUND(void, srunner_run_tagged, SRunner *Runner, const char *SuiteName,
                 const char *GroupName, const char *Tags, const char *OtherTags,
                 enum print_output Mode)
SENSORIUM_RUNNING(Real(Runner, SuiteName, GroupName, Tags, OtherTags, Mode))
/* clang-format on */
#endif
#endif
