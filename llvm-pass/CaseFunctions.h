// Which functions of test code a runner would call as cases.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

// Of what passes on a function's address: it is a call such as `add_test(first)`.
bool registersCase(const llvm::Instruction *Handover);

// Sets each role's `source` and `may_be_callback`.
void findCaseFunctions(const TaggedModule &Tags, TestCode &Code);

} // namespace sensorium
