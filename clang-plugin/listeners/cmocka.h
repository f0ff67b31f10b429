/* Reports cmocka's cases, failures and verdicts, and applies --case.

   cmocka is given a copy of each group, in which this file's functions stand for the tests and
   fixtures. A check that fails does not return: it leaves by longjmp, and cmocka prints its message
   only when the test is over. So each check leaves a note of what it compares, and the note that is
   there at the jump becomes the failure. cmocka looks for leaks and unused mock values after a test
   has returned, so a case ends only when the next one begins. */
#pragma clang system_header

#if defined(CMOCKA_H_) && defined(cmocka_run_group_tests)
#include "runtime.h"

struct __sensorium_cmocka_group {
  const struct CMUnitTest **Tests;
  struct CMUnitTest *Copies;
  size_t Count;
  CMFixtureFunction Setup;
  CMFixtureFunction Teardown;
  size_t Begun; /* The tests up to the running one. */
  int IsRunning;
  int IsInFunction;
  int Verdict;
  int EarlierVerdict; /* Before the running test or fixture. */
};

struct __sensorium_cmocka_state {
  struct __sensorium_cmocka_group *Group;
  int Leaving; /* The verdict with which skip() or stop() is about to jump. */
  const char *File;
  int Line;
  const char *Format; /* Null between checks. */
  unsigned long Values[3];
  char Text[512];
};
SENSORIUM_SHARED __thread struct __sensorium_cmocka_state __sensorium_cmocka;

SENSORIUM_LISTENER void __sensorium_cmocka_jumps(void) {
  struct __sensorium_cmocka_state *State = &__sensorium_cmocka;
  struct __sensorium_cmocka_group *Group = State->Group;
  char Text[1024];
  if (!Group)
    return;
  Group->Verdict = State->Leaving == __sensorium_passed    ? Group->EarlierVerdict
                   : State->Leaving == __sensorium_skipped ? __sensorium_skipped
                                                           : __sensorium_failed;
  if (State->Leaving)
    return;
  if (State->Format) {
    __sensorium_format(Text, sizeof Text, State->Format, State->Values[0], State->Values[1],
                       State->Values[2]);
    __sensorium_case_fail(State->File, State->Line, Text);
  } else if (Group->IsInFunction) {
    __sensorium_case_fail_here("a cmocka check failed");
  } else {
    __sensorium_case_fail(0, 0, "the test left a block allocated, or a mock's value unused");
  }
}

SENSORIUM_LISTENER void __sensorium_cmocka_end_case(void) {
  struct __sensorium_cmocka_group *Group = __sensorium_cmocka.Group;
  if (Group->IsRunning)
    __sensorium_case_end(Group->Verdict);
  Group->IsRunning = 0;
}

/* In cmocka's record of a test, the pointer to its entry comes just before its state. Should that
   change, the tests are taken to run in order. */
SENSORIUM_LISTENER void __sensorium_cmocka_begin_case(void **State) {
  struct __sensorium_cmocka_group *Group = __sensorium_cmocka.Group;
  size_t Index = ((size_t)State[-1] - (size_t)Group->Copies) / sizeof *Group->Copies;
  if (Index >= Group->Count)
    Index = Group->Begun;
  __sensorium_cmocka_end_case();
  Group->Begun = Index + 1;
  Group->IsRunning = 1;
  Group->Verdict = __sensorium_passed;
  if (__sensorium_selected_case())
    __sensorium_case_sought(1);
  __sensorium_case_begin(Group->Tests[Index]->name, 0, 0);
}

/* A function that crashes has failed, though no check says so. */
SENSORIUM_LISTENER void __sensorium_cmocka_call(CMUnitTestFunction Test, CMFixtureFunction Fixture,
                                                void **State, int *Result) {
  struct __sensorium_cmocka_group *Group = __sensorium_cmocka.Group;
  __sensorium_cmocka.Leaving = 0;
  __sensorium_cmocka.Format = 0;
  __sensorium_cmocka.Text[0] = '\0';
  __sensorium_watch_jump(0, __sensorium_cmocka_jumps);
  Group->EarlierVerdict = Group->Verdict;
  Group->Verdict = __sensorium_failed;
  Group->IsInFunction = 1;
  if (Test)
    Test(State);
  else
    *Result = Fixture(State);
  Group->IsInFunction = 0;
  if (*Result == 0)
    Group->Verdict = Group->EarlierVerdict;
}

SENSORIUM_LISTENER int __sensorium_cmocka_call_fixture(CMFixtureFunction Fixture, void **State,
                                                       const char *Name) {
  int Result = 0;
  char Text[64];
  __sensorium_cmocka_call(0, Fixture, State, &Result);
  if (Result != 0) {
    __sensorium_format(Text, sizeof Text, "the %s returned %d", Name, Result);
    __sensorium_case_fail(0, 0, Text);
  }
  return Result;
}

SENSORIUM_LISTENER const struct CMUnitTest *__sensorium_cmocka_running(void) {
  return __sensorium_cmocka.Group->Tests[__sensorium_cmocka.Group->Begun - 1];
}

SENSORIUM_LISTENER int __sensorium_cmocka_setup(void **State) {
  __sensorium_cmocka_begin_case(State);
  return __sensorium_cmocka_call_fixture(__sensorium_cmocka_running()->setup_func, State, "setup");
}

SENSORIUM_LISTENER void __sensorium_cmocka_test(void **State) {
  int Result = 0;
  __sensorium_cmocka_call(__sensorium_cmocka_running()->test_func, 0, State, &Result);
}

SENSORIUM_LISTENER void __sensorium_cmocka_test_without_setup(void **State) {
  __sensorium_cmocka_begin_case(State);
  __sensorium_cmocka_test(State);
}

SENSORIUM_LISTENER int __sensorium_cmocka_teardown(void **State) {
  return __sensorium_cmocka_call_fixture(__sensorium_cmocka_running()->teardown_func, State,
                                         "teardown");
}

SENSORIUM_LISTENER int __sensorium_cmocka_group_setup(void **State) {
  return __sensorium_cmocka_call_fixture(__sensorium_cmocka.Group->Setup, State, "group's setup");
}

SENSORIUM_LISTENER int __sensorium_cmocka_group_teardown(void **State) {
  __sensorium_cmocka_end_case();
  return __sensorium_cmocka_call_fixture(__sensorium_cmocka.Group->Teardown, State,
                                         "group's teardown");
}

SENSORIUM_AROUND(int, _cmocka_run_group_tests, const char *Name, const struct CMUnitTest *Tests,
                 size_t Count, CMFixtureFunction Setup, CMFixtureFunction Teardown) {
  const char *Selected = __sensorium_selected_case();
  struct __sensorium_cmocka_group Group;
  size_t Index;
  int Result;
  if (__sensorium_cmocka.Group || !__sensorium_listen())
    return Real(Name, Tests, Count, Setup, Teardown);
  Group.Tests = (const struct CMUnitTest **)__builtin_alloca(Count * sizeof Tests);
  Group.Copies = (struct CMUnitTest *)__builtin_alloca(Count * sizeof *Tests);
  Group.Count = Group.Begun = 0;
  Group.Setup = Setup;
  Group.Teardown = Teardown;
  Group.IsRunning = 0;
  Group.Verdict = __sensorium_passed;
  for (Index = 0; Index < Count; ++Index) {
    const struct CMUnitTest *Test = &Tests[Index];
    struct CMUnitTest *Copy = &Group.Copies[Group.Count];
    if (Selected && !(Test->name && __sensorium_is_same_text(Test->name, Selected)))
      continue;
    Group.Tests[Group.Count++] = Test;
    __builtin_memcpy_inline(Copy, Test, sizeof *Test);
    if (!Test->test_func)
      continue;
    Copy->setup_func = Test->setup_func ? __sensorium_cmocka_setup : 0;
    Copy->test_func =
        Test->setup_func ? __sensorium_cmocka_test : __sensorium_cmocka_test_without_setup;
    Copy->teardown_func = Test->teardown_func ? __sensorium_cmocka_teardown : 0;
  }
  if (Selected)
    __sensorium_case_sought(0);
  if (Selected && Group.Count == 0)
    return 0;
  __sensorium_cmocka.Group = &Group;
  Result = Real(Name, Group.Copies, Group.Count, Setup ? __sensorium_cmocka_group_setup : 0,
                Teardown ? __sensorium_cmocka_group_teardown : 0);
  __sensorium_cmocka_end_case();
  __sensorium_cmocka.Group = 0;
  return Result;
}

SENSORIUM_BEFORE(_skip, (void)) { __sensorium_cmocka.Leaving = __sensorium_skipped; }
SENSORIUM_BEFORE(_stop, (void)) { __sensorium_cmocka.Leaving = __sensorium_passed; }

SENSORIUM_LISTENER void __sensorium_cmocka_note(const char *File, int Line, const char *Format,
                                                unsigned long First, unsigned long Second,
                                                unsigned long Third) {
  __sensorium_cmocka.File = File;
  __sensorium_cmocka.Line = Line;
  __sensorium_cmocka.Format = Format;
  __sensorium_cmocka.Values[0] = First;
  __sensorium_cmocka.Values[1] = Second;
  __sensorium_cmocka.Values[2] = Third;
}

SENSORIUM_LISTENER void __sensorium_cmocka_forget_note(void) {
  __sensorium_cmocka.Format = 0;
  __sensorium_cmocka.Text[0] = '\0';
}

/* The body of a check's hook, which has File and Line among its parameters. */
#define SENSORIUM_NOTED(Call, Format, First, Second, Third)                                        \
  {                                                                                                \
    __sensorium_cmocka_note(File, Line, Format, (unsigned long)(First), (unsigned long)(Second),   \
                            (unsigned long)(Third));                                               \
    Call;                                                                                          \
    __sensorium_cmocka_forget_note();                                                              \
  }
#define SENSORIUM_CHECK_2(Symbol, Type, Format)                                                    \
  SENSORIUM_AROUND(void, Symbol, Type First, Type Second, const char *File, int Line)              \
  SENSORIUM_NOTED(Real(First, Second, File, Line), Format, First, Second, 0)
#define SENSORIUM_CHECK_3(Symbol, Type, SecondType, ThirdType, Format)                             \
  SENSORIUM_AROUND(void, Symbol, Type First, SecondType Second, ThirdType Third, const char *File, \
                   int Line)                                                                       \
  SENSORIUM_NOTED(Real(First, Second, Third, File, Line), Format, First, Second, Third)
#define SENSORIUM_CHECK_REALS(Symbol, Type, Format)                                                \
  SENSORIUM_AROUND(void, Symbol, Type First, Type Second, Type Margin, const char *File,           \
                   int Line) {                                                                     \
    __sensorium_format(__sensorium_cmocka.Text, sizeof __sensorium_cmocka.Text, Format,            \
                       (double)First, (double)Second, (double)Margin);                             \
    SENSORIUM_NOTED(Real(First, Second, Margin, File, Line), "%s", __sensorium_cmocka.Text, 0, 0)  \
  }

/* clang-format off */
SENSORIUM_CHECK_2(_assert_int_equal, long, "%ld != %ld")
SENSORIUM_CHECK_2(_assert_int_not_equal, long, "%ld == %ld")
SENSORIUM_CHECK_2(_assert_uint_equal, unsigned long, "%lu != %lu")
SENSORIUM_CHECK_2(_assert_uint_not_equal, unsigned long, "%lu == %lu")
SENSORIUM_CHECK_2(_assert_string_equal, const char *, "\"%s\" != \"%s\"")
SENSORIUM_CHECK_2(_assert_string_not_equal, const char *, "\"%s\" == \"%s\"")
SENSORIUM_CHECK_3(_assert_in_range, long, long, long, "%ld is not within %ld to %ld")
SENSORIUM_CHECK_3(_assert_int_in_range, long, long, long, "%ld is not within %ld to %ld")
SENSORIUM_CHECK_3(_assert_uint_in_range, long, long, long, "%lu is not within %lu to %lu")
SENSORIUM_CHECK_3(_assert_not_in_range, long, long, long, "%ld is within %ld to %ld")
SENSORIUM_CHECK_3(_assert_int_not_in_range, long, long, long, "%ld is within %ld to %ld")
SENSORIUM_CHECK_3(_assert_uint_not_in_range, long, long, long, "%lu is within %lu to %lu")
SENSORIUM_CHECK_3(_assert_int_in_set, long, const void *, size_t, "%ld is not in the set")
SENSORIUM_CHECK_3(_assert_uint_in_set, long, const void *, size_t, "%lu is not in the set")
SENSORIUM_CHECK_3(_assert_in_set, long, const void *, size_t, "%ld is not in the set")
SENSORIUM_CHECK_3(_assert_not_in_set, long, const void *, size_t, "%ld is in the set")
SENSORIUM_CHECK_REALS(_assert_float_equal, float, "%.9g != %.9g, within %g")
SENSORIUM_CHECK_REALS(_assert_float_not_equal, float, "%.9g == %.9g, within %g")
SENSORIUM_CHECK_REALS(_assert_double_equal, double, "%.17g != %.17g, within %g")
SENSORIUM_CHECK_REALS(_assert_double_not_equal, double, "%.17g == %.17g, within %g")

/* Before version 2, assert_false(x) is this too, with the same text. */
SENSORIUM_AROUND(void, _assert_true, long Holds, const char *Expression, const char *File, int Line)
SENSORIUM_NOTED(Real(Holds, Expression, File, Line), "the check of `%s` failed", Expression, 0, 0)

SENSORIUM_AROUND(void, _assert_false, long Holds, const char *Expression, const char *File, int Line)
SENSORIUM_NOTED(Real(Holds, Expression, File, Line), "`%s` is not false", Expression, 0, 0)

SENSORIUM_AROUND(void, _assert_ptr_equal_msg, const void *First, const void *Second,
                 const char *File, int Line, const char *Message)
SENSORIUM_NOTED(Real(First, Second, File, Line, Message), "%#lx != %#lx", First, Second, 0)

SENSORIUM_AROUND(void, _assert_ptr_not_equal_msg, const void *First, const void *Second,
                 const char *File, int Line, const char *Message)
SENSORIUM_NOTED(Real(First, Second, File, Line, Message), "%#lx == %#lx", First, Second, 0)

SENSORIUM_AROUND(void, _assert_return_code, long Code, size_t Size, long Error,
                 const char *Expression, const char *File, int Line)
SENSORIUM_NOTED(Real(Code, Size, Error, Expression, File, Line), "%s < 0, errno %ld", Expression,
                Error, 0)

SENSORIUM_AROUND(void, _assert_memory_equal, const void *First, const void *Second, size_t Size,
                 const char *File, int Line)
SENSORIUM_NOTED(Real(First, Second, Size, File, Line), "the %lu bytes differ", Size, 0, 0)

SENSORIUM_AROUND(void, _assert_memory_not_equal, const void *First, const void *Second, size_t Size,
                 const char *File, int Line)
SENSORIUM_NOTED(Real(First, Second, Size, File, Line), "the %lu bytes are the same", Size, 0, 0)

SENSORIUM_AROUND(void, _check_expected, const char *Function, const char *Parameter,
                 const char *File, int Line, long Value)
SENSORIUM_NOTED(Real(Function, Parameter, File, Line, Value),
                "the mock %s did not expect this value of %s", Function, Parameter, 0)

SENSORIUM_AROUND(void, _function_called, const char *Function, const char *File, int Line)
SENSORIUM_NOTED(Real(Function, File, Line), "no call of %s was expected now", Function, 0, 0)

SENSORIUM_AROUND(long, _mock, const char *Function, const char *File, int Line) {
  long Value;
  SENSORIUM_NOTED(Value = Real(Function, File, Line), "the mock %s has no value left to return",
                  Function, 0, 0)
  return Value;
}

/* One that the test expects jumps elsewhere, and must leave no note. */
SENSORIUM_AROUND(void, mock_assert, int Holds, const char *Expression, const char *File, int Line)
SENSORIUM_NOTED(Real(Holds, Expression, File, Line),
                global_expecting_assert ? (const char *)0 : "assert(%s) failed", Expression, 0, 0)
/* clang-format on */

/* fail_msg() prints through one of these three, and then calls fail(). */
#define SENSORIUM_MESSAGE(Symbol)                                                                  \
  SENSORIUM_BEFORE(Symbol, (const char *Format, ...)) {                                            \
    __builtin_va_list Arguments;                                                                   \
    __builtin_va_start(Arguments, Format);                                                         \
    if (!__sensorium_cmocka.Format)                                                                \
      __sensorium_format_list(__sensorium_cmocka.Text, sizeof __sensorium_cmocka.Text, Format,     \
                              Arguments);                                                          \
    __builtin_va_end(Arguments);                                                                   \
  }
SENSORIUM_MESSAGE(print_error)
SENSORIUM_MESSAGE(cm_print_error)
SENSORIUM_MESSAGE(cmocka_print_error)

SENSORIUM_AROUND(void, _fail, const char *File, int Line) {
  char *Text = __sensorium_cmocka.Text;
  size_t Length = 0;
  while (Text[Length])
    ++Length;
  if (Length > 0 && Text[Length - 1] == '\n')
    Text[Length - 1] = '\0';
  SENSORIUM_NOTED(Real(File, Line), Length > 0 ? "%s" : "fail()", Text, 0, 0)
}
#endif
