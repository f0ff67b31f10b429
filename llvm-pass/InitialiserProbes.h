// Brackets what runs only once, for whichever test case or thread comes first: the initialiser of a
// static or a thread_local, and a call_once. The runtime hashes the calls in between apart.
#pragma once

#include "llvm/IR/Module.h"

namespace sensorium {

// In untraced functions too, whose initialisers may call traced ones.
void addInitialiserProbes(llvm::Module &M);

} // namespace sensorium
