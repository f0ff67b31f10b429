// Adds the probes of one traced function: at its entry, before each call (the line), at each throw,
// landing pad and catch, and at every way out. Calls that may throw get a landing pad if they have
// none. Nothing of the function's own is moved or removed.
#ifndef LLVM_PASS_FUNCTIONPROBES_H
#define LLVM_PASS_FUNCTIONPROBES_H

#include "llvm-pass/TaggedModule.h"

namespace sensorium {

// Storing the line in every loop would cost optimised code too much.
void addFunctionProbes(const TaggedModule &Tags, const TaggedFunction &Tagged,
                       llvm::GlobalVariable *Site, bool StoreLoopLines);

} // namespace sensorium

#endif
