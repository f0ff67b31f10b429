#include "llvm-pass/StackUse.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace sensorium {
namespace {

// Whether the address is used for more than reading and writing what lies there.
bool escapes(const Value &Address) {
  return any_of(Address.users(), [&](const User *U) {
    if (isa<GetElementPtrInst>(U))
      return escapes(*U);
    if (const auto *Store = dyn_cast<StoreInst>(U))
      return Store->getValueOperand() == &Address;
    const auto *Intrinsic = dyn_cast<IntrinsicInst>(U);
    return !isa<LoadInst, MemIntrinsic>(U) && !(Intrinsic && Intrinsic->isAssumeLikeIntrinsic());
  });
}

// Whether the callee may have variables in the caller's frame: it is inlined, or some argument may
// be passed on the stack.
bool lendsFrame(const CallBase &Call) {
  constexpr unsigned InRegisters = 6;
  if (isa<IntrinsicInst>(Call))
    return Call.getType()->isPointerTy(); // As __builtin_frame_address does.
  return Call.hasFnAttr(Attribute::AlwaysInline) || Call.hasByValArgument() ||
         Call.arg_size() > InRegisters || Call.getFunctionType()->isVarArg() ||
         any_of(Call.args(), [](const Use &Argument) {
           return Argument->getType()->getPrimitiveSizeInBits().getKnownMinValue() > 64;
         });
}

} // namespace

abi::StackUse findStackUse(const Function &F) {
  if (!F.hasOptNone() || F.isPresplitCoroutine())
    return abi::StackUse::kUnknown;
  const bool HasFramePointer = F.getFnAttribute("frame-pointer").getValueAsString() == "all";
  bool IsShared = false;
  for (const Instruction &I : instructions(F)) {
    if (const auto *Variable = dyn_cast<AllocaInst>(&I)) {
      if (!Variable->isStaticAlloca())
        return abi::StackUse::kUnknown;
      IsShared = IsShared || escapes(*Variable);
    } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
      if (Call->isInlineAsm() && !HasFramePointer) // It may need that register.
        return abi::StackUse::kUnknown;
      IsShared = IsShared || lendsFrame(*Call);
    }
  }
  return IsShared ? abi::StackUse::kShared : abi::StackUse::kPrivate;
}

} // namespace sensorium
