/* Reports Unity's cases, failures and verdicts. Unity has no listeners, so the pass calls these
   hooks (llvm-pass/ListenerHooks.h). Every kind of runner guards a test with setjmp and ends it
   with a Conclude function. A failure is printed letter by letter and then leaves by longjmp. */
#pragma clang system_header

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

struct __sensorium_unity_state {
  int Running;
  int Reported;
  const char *File;
  int Line;
  unsigned Length;
  char Text[1024];
};
__attribute__((weak, visibility("default"))) struct __sensorium_unity_state __sensorium_unity;

#define SENSORIUM_HOOK(Name, Parameters)                                                           \
  static void __sensorium_hook_##Name Parameters __asm__("__sensorium_hook_" #Name);               \
  __attribute__((used, nothrow,                                                                    \
                 no_sanitize("thread"))) static void __sensorium_hook_##Name Parameters

static void __sensorium_unity_report(void) {
  const char *Text = __sensorium_unity.Text;
  if (!__sensorium_unity.Running || !Unity.CurrentTestFailed || __sensorium_unity.Reported)
    return;
  __sensorium_unity.Reported = 1;
  __sensorium_unity.Text[__sensorium_unity.Length] = '\0';
  /* The file, line and name come first. */
  while (*Text && __builtin_strncmp(Text, ":FAIL", 5) != 0)
    ++Text;
  __sensorium_case_fail(__sensorium_unity.File, __sensorium_unity.Line,
                        *Text ? Text + 1 : __sensorium_unity.Text);
}

static void __sensorium_unity_conclude(void) {
  __sensorium_unity_report();
  if (__sensorium_unity.Running)
    __sensorium_case_end(Unity.CurrentTestIgnored  ? __sensorium_skipped
                         : Unity.CurrentTestFailed ? __sensorium_failed
                                                   : __sensorium_passed);
  __sensorium_unity.Running = 0;
}

SENSORIUM_HOOK(_setjmp, (void *Buffer)) {
  if (Buffer != (void *)Unity.AbortFrame || __sensorium_unity.Running || !Unity.CurrentTestName)
    return;
  __sensorium_unity.Running = 1;
  __sensorium_unity.Reported = 0;
  __sensorium_unity.File = 0;
  __sensorium_unity.Line = 0;
  __sensorium_unity.Length = 0;
  __sensorium_case_begin(Unity.CurrentTestName, Unity.TestFile, (int)Unity.CurrentTestLineNumber);
}

SENSORIUM_HOOK(UnityTestResultsBegin, (const char *File, UNITY_LINE_TYPE Line)) {
  __sensorium_unity.File = File;
  __sensorium_unity.Line = (int)Line;
  __sensorium_unity.Length = 0;
}

SENSORIUM_HOOK(putchar, (int Letter)) {
  if (__sensorium_unity.Length + 1 < sizeof __sensorium_unity.Text)
    __sensorium_unity.Text[__sensorium_unity.Length++] = (char)Letter;
}

SENSORIUM_HOOK(longjmp, (void)) { __sensorium_unity_report(); }
SENSORIUM_HOOK(__longjmp_chk, (void)) { __sensorium_unity_report(); }
SENSORIUM_HOOK(UnityConcludeTest, (void)) { __sensorium_unity_conclude(); }
SENSORIUM_HOOK(UnityConcludeFixtureTest, (void)) { __sensorium_unity_conclude(); }

#ifdef __cplusplus
}
#endif
