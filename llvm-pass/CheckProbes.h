// The probes by which a harness without a listener shows its failed checks.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

// Whether a test framework reports this file's cases and checks.
bool hasListener(const llvm::Module &M);

// Comes before any other probe is added. Returns the test code, with each function's role.
TestCode addCheckProbes(llvm::Module &M, const TaggedModule &Tags);

// Tells the runtime where libstdc++'s `cout` is, once that no longer prints through stdio.
void addUnsyncedStreamProbes(llvm::Module &M);

} // namespace sensorium
