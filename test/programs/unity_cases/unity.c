#include "unity.h"

struct UnityState Unity;

static void print(const char* text) {
  while (*text) putchar(*text++);
}

static void UnityTestResultsBegin(const char* file, UNITY_LINE_TYPE line) {
  char place[1024];
  snprintf(place, sizeof place, "%s:%lu:%s:", file, line, Unity.CurrentTestName);
  print(place);
}

void UnityExpect(int expected, int actual, UNITY_LINE_TYPE line) {
  if (expected == actual) return;
  char words[64];
  snprintf(words, sizeof words, "FAIL: Expected %d Was %d", expected, actual);
  UnityTestResultsBegin(Unity.TestFile, line);
  print(words);
  Unity.CurrentTestFailed = 1;
  longjmp(Unity.AbortFrame, 1);
}

void UnityIgnore(void) {
  Unity.CurrentTestIgnored = 1;
  longjmp(Unity.AbortFrame, 1);
}

void UnityConcludeTest(void) {
  Unity.TestIgnores += Unity.CurrentTestIgnored;
  Unity.TestFailures += Unity.CurrentTestFailed;
  Unity.CurrentTestFailed = Unity.CurrentTestIgnored = 0;
  print("\n");
}

void UnityDefaultTestRun(UnityTestFunction test, const char* name, int line) {
  Unity.CurrentTestName = name;
  Unity.CurrentTestLineNumber = line;
  if (TEST_PROTECT()) test();
  UnityConcludeTest();
}
