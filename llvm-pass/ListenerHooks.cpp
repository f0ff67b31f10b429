#include "llvm-pass/ListenerHooks.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace sensorium {
namespace {

void callHook(Function &Hook, Instruction *Before, SmallVector<Value *> Arguments) {
  if (Arguments.size() < Hook.arg_size())
    return;
  Arguments.resize(Hook.arg_size());
  for (const auto &[Argument, Parameter] : zip(Arguments, Hook.args()))
    if (Argument->getType() != Parameter.getType())
      return;
  IRBuilder<> Builder(Before);
  // A call that could be inlined must have a location.
  if (DISubprogram *Caller = Before->getFunction()->getSubprogram();
      Caller && !Before->getDebugLoc())
    Builder.SetCurrentDebugLocation(DILocation::get(Hook.getContext(), 0, 0, Caller));
  Builder.CreateCall(&Hook, Arguments);
}

} // namespace

void connectListenerHooks(Module &M) {
  for (Function &Hook : M) {
    StringRef Name = Hook.getName();
    Function *Target = Name.consume_front("__sensorium_hook_") ? M.getFunction(Name) : nullptr;
    if (!Target)
      continue;
    if (!Target->isDeclarationForLinker()) {
      callHook(Hook, &*Target->getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
               SmallVector<Value *>(make_pointer_range(Target->args())));
      continue;
    }
    for (User *U : Target->users())
      if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == Target)
        callHook(Hook, Call, SmallVector<Value *>(Call->args()));
  }
}

} // namespace sensorium
