/* Reports Unity's cases, failures and verdicts.

   Every kind of runner guards a test with setjmp and ends it with a Conclude function. A failure is
   printed letter by letter and then leaves by longjmp. Where the project compiles those parts, they
   are hooked. Of a prebuilt Unity only the calls into it can be: the verdict is then read from its
   counts, and a failure's text from stdout's buffer. */
#pragma clang system_header

#if defined(UNITY_FRAMEWORK_H) && !defined(UNITY_EXCLUDE_SETJMP_H)
#include "runtime.h"

struct __sensorium_unity_state {
  int IsRunning;
  int HasReported;
  UNITY_COUNTER_TYPE EarlierFailures;
  UNITY_COUNTER_TYPE EarlierIgnores;
  const char *FixtureTest;
  void (*FixtureSetup)(void);
  const char *File;
  int Line;
  unsigned Length;
  char Text[1024];
};
SENSORIUM_SHARED struct __sensorium_unity_state __sensorium_unity;

/* The line that is being printed. It may have begun at the end of the buffer's last filling. */
SENSORIUM_LISTENER void __sensorium_unity_read_stdout(void) {
#if defined(stdout) && defined(__GLIBC__)
  const char *Start = stdout->_IO_buf_base;
  const char *End = stdout->_IO_buf_end;
  const char *Next = stdout->_IO_write_ptr;
  unsigned Length = 0;
  if (Next <= Start || End - Start < (long)sizeof __sensorium_unity.Text)
    return;
  for (; Length + 1 < sizeof __sensorium_unity.Text; ++Length) {
    const char *Before = (Next == Start ? End : Next) - 1;
    if (*Before == '\n' || *Before == '\0')
      break;
    Next = Before;
  }
  for (__sensorium_unity.Length = 0; __sensorium_unity.Length < Length;) {
    __sensorium_unity.Text[__sensorium_unity.Length++] = *Next;
    Next = Next + 1 == End ? Start : Next + 1;
  }
#endif
}

SENSORIUM_LISTENER void __sensorium_unity_report(void) {
  const char *Text = __sensorium_unity.Text;
  if (!__sensorium_unity.IsRunning || !Unity.CurrentTestFailed || __sensorium_unity.HasReported)
    return;
  __sensorium_unity.HasReported = 1;
  if (!__sensorium_unity.File)
    __sensorium_unity_read_stdout();
  __sensorium_unity.Text[__sensorium_unity.Length] = '\0';
  /* The file, line and name come first. */
  while (*Text &&
         !(Text[0] == ':' && Text[1] == 'F' && Text[2] == 'A' && Text[3] == 'I' && Text[4] == 'L'))
    ++Text;
  if (__sensorium_unity.File)
    __sensorium_case_fail(__sensorium_unity.File, __sensorium_unity.Line,
                          *Text ? Text + 1 : __sensorium_unity.Text);
  else
    __sensorium_case_fail_here(*Text ? Text + 1 : "FAIL");
}

SENSORIUM_LISTENER void __sensorium_unity_begin_case(const char *Name, int Line) {
  if (__sensorium_unity.IsRunning || !__sensorium_listen())
    return;
  __sensorium_unity.IsRunning = 1;
  __sensorium_unity.HasReported = 0;
  __sensorium_unity.EarlierFailures = Unity.TestFailures;
  __sensorium_unity.EarlierIgnores = Unity.TestIgnores;
  __sensorium_unity.File = 0;
  __sensorium_unity.Length = 0;
  __sensorium_watch_jump(Unity.AbortFrame, __sensorium_unity_report);
  __sensorium_case_begin(Name, Unity.TestFile, Line);
}

/* Before Unity concludes the test its flags have the verdict, and afterwards its counts. */
SENSORIUM_LISTENER void __sensorium_unity_end_case(void) {
  __sensorium_unity_report();
  if (__sensorium_unity.IsRunning)
    __sensorium_case_end(
        Unity.CurrentTestIgnored || Unity.TestIgnores != __sensorium_unity.EarlierIgnores
            ? __sensorium_skipped
        : Unity.CurrentTestFailed || Unity.TestFailures != __sensorium_unity.EarlierFailures
            ? __sensorium_failed
            : __sensorium_passed);
  __sensorium_unity.IsRunning = 0;
}

SENSORIUM_AROUND(void, UnityDefaultTestRun, UnityTestFunction Test, const char *Name, int Line) {
  __sensorium_unity_begin_case(Name, Line);
  Real(Test, Name, Line);
  __sensorium_unity_end_case();
}

SENSORIUM_LISTENER void __sensorium_unity_fixture_setup(void) {
  __sensorium_unity_begin_case(__sensorium_unity.FixtureTest, (int)Unity.CurrentTestLineNumber);
  __sensorium_unity.FixtureSetup();
}

/* The runner of unity_fixture.h, which may pass over the test. */
SENSORIUM_AROUND(void, UnityTestRunner, UnityTestFunction Setup, UnityTestFunction Test,
                 UnityTestFunction Teardown, const char *FullName, const char *Group,
                 const char *Name, const char *File, unsigned Line) {
  __sensorium_unity.FixtureTest = FullName;
  __sensorium_unity.FixtureSetup = Setup;
  Real(__sensorium_unity_fixture_setup, Test, Teardown, FullName, Group, Name, File, Line);
  __sensorium_unity_end_case();
}

#ifdef SENSORIUM_SAW_UNITY
SENSORIUM_BEFORE(_setjmp, (void *Buffer)) {
  if (Buffer == (void *)Unity.AbortFrame && Unity.CurrentTestName)
    __sensorium_unity_begin_case(Unity.CurrentTestName, (int)Unity.CurrentTestLineNumber);
}

SENSORIUM_BEFORE(UnityTestResultsBegin, (const char *File, UNITY_LINE_TYPE Line)) {
  __sensorium_unity.File = File;
  __sensorium_unity.Line = (int)Line;
  __sensorium_unity.Length = 0;
}

SENSORIUM_BEFORE(putchar, (int Letter)) {
  if (__sensorium_unity.File && __sensorium_unity.Length + 1 < sizeof __sensorium_unity.Text)
    __sensorium_unity.Text[__sensorium_unity.Length++] = (char)Letter;
}

SENSORIUM_BEFORE(UnityConcludeTest, (void)) { __sensorium_unity_end_case(); }
SENSORIUM_BEFORE(UnityConcludeFixtureTest, (void)) { __sensorium_unity_end_case(); }
#endif
#endif
