/* The runtime's calls for listeners, as in rt/abi/probes.h. */
#pragma once
#pragma clang system_header

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
int __sensorium_claim(const void *Owner);
const char *__sensorium_selected_case(void);
void __sensorium_case_sought(int IsFound);
void __sensorium_case_begin(const char *Name, const char *File, int Line);
void __sensorium_case_fail(const char *File, int Line, const char *Text);
void __sensorium_case_end(int Verdict);
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

enum { __sensorium_passed = 1, __sensorium_failed = 2, __sensorium_skipped = 3 };
