// Hooks, for a test framework with no listener interface. A listener defines them by name:
//
//   __sensorium_before_NAME is called whenever this module's code enters NAME, with as many of the
//   arguments as it takes, and all of them if it is variadic.
//   __sensorium_around_NAME is called in place of a NAME that another module defines, with NAME
//   itself and then the arguments.
//
// A hook whose types do not fit, as with another version of the framework, is not called. One that
// is not called is removed, so that it needs nothing at link time.
#pragma once

#include "llvm/IR/Module.h"

namespace sensorium {

void connectListenerHooks(llvm::Module &M);

} // namespace sensorium
