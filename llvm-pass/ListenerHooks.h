// For a test framework with no listener interface. A listener's function __sensorium_hook_NAME is
// called, with as many of the arguments as it takes, whenever this module's code enters NAME.
#ifndef LLVM_PASS_LISTENERHOOKS_H
#define LLVM_PASS_LISTENERHOOKS_H

#include "llvm/IR/Module.h"

namespace sensorium {

void connectListenerHooks(llvm::Module &M);

} // namespace sensorium

#endif
