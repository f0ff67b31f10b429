// Adds the probes of one traced function: at its entry, before each call (the line), at each throw,
// landing pad and catch, and at every way out. Calls that may throw get a landing pad if they have
// none. Nothing of the function's own is moved or removed.
#pragma once

#include "llvm-pass/TaggedModule.h"
#include "llvm-pass/TailCalls.h"
#include "rt/abi/spool.h"

namespace sensorium {

void addFunctionProbes(const TaggedModule &Tags, const TaggedFunction &Tagged,
                       llvm::GlobalVariable *Site, bool IsTest, bool IsOptimised,
                       llvm::ArrayRef<TailCall> TailCalls);

} // namespace sensorium
