// Which functions of test code a runner would call as cases.
#ifndef LLVM_PASS_CASEFUNCTIONS_H
#define LLVM_PASS_CASEFUNCTIONS_H

#include "llvm-pass/TestCode.h"

namespace sensorium {

// Sets each role's `source` and `may_be_callback`.
void findCaseFunctions(const TaggedModule &Tags, TestCode &Code);

} // namespace sensorium

#endif
