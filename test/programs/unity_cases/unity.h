// Debian has no Unity. This has the names, and the order of events, that its listener relies on.
#ifndef UNITY_FRAMEWORK_H
#define UNITY_FRAMEWORK_H

#include <setjmp.h>
#include <stdio.h>

typedef unsigned long UNITY_LINE_TYPE;
typedef unsigned long UNITY_COUNTER_TYPE;
typedef void (*UnityTestFunction)(void);

struct UnityState {
  const char *TestFile, *CurrentTestName;
  UNITY_LINE_TYPE CurrentTestLineNumber;
  UNITY_COUNTER_TYPE TestFailures, TestIgnores, CurrentTestFailed, CurrentTestIgnored;
  jmp_buf AbortFrame;
};
extern struct UnityState Unity;

void UnityDefaultTestRun(UnityTestFunction test, const char* name, int line);
void UnityConcludeTest(void);
void UnityExpect(int expected, int actual, UNITY_LINE_TYPE line);
void UnityIgnore(void);

#define TEST_PROTECT() (setjmp(Unity.AbortFrame) == 0)
#define RUN_TEST(test) UnityDefaultTestRun(test, #test, __LINE__)
#define TEST_ASSERT_EQUAL(expected, actual) UnityExpect(expected, actual, __LINE__)

#endif
