// The runtime's calls for listeners, as in rt/abi/probes.h.
#pragma once
#pragma clang system_header

#pragma GCC visibility push(default)
extern "C" {
int __sensorium_claim(const void *Owner);
const char *__sensorium_selected_case();
void __sensorium_case_begin(const char *Name, const char *File, int Line);
void __sensorium_case_fail(const char *File, int Line, const char *Text);
void __sensorium_case_end(int Verdict);
}
#pragma GCC visibility pop

namespace __sensorium {
enum Verdict { Passed = 1, Failed = 2, Skipped = 3 };
} // namespace __sensorium
