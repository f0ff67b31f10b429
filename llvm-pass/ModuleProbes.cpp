#include "llvm-pass/ModuleProbes.h"

#include "llvm-pass/Runtime.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace sensorium {
namespace {

// The second field of the constant struct at this address, or null.
const Constant *secondField(const Value *Address) {
  const auto *Data = dyn_cast_or_null<GlobalVariable>(Address);
  return Data && Data->hasInitializer() ? Data->getInitializer()->getAggregateElement(1U) : nullptr;
}

std::string checkName(StringRef Handler, const CallInst &Call) {
  if (is_contained({"add_overflow", "sub_overflow", "mul_overflow", "negate_overflow"}, Handler)) {
    // The handler's data points at the type's description, in which this bit is the sign.
    const auto *Bits =
        dyn_cast_or_null<ConstantInt>(secondField(secondField(Call.getArgOperand(0))));
    return !Bits                 ? "integer-overflow"
           : Bits->getValue()[0] ? "signed-integer-overflow"
                                 : "unsigned-integer-overflow";
  }
  std::string Name = Handler.str();
  std::replace(Name.begin(), Name.end(), '_', '-');
  return Name;
}

} // namespace

void addLandingProbes(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->canReturnTwice() && !Call->isMustTailCall())
      Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    IRBuilder<> Builder(Call);
    const auto [Line, Token] = callProbe(Builder, SENSORIUM_SYMBOL(innermost));
    SmallVector<Value *> Saved;
    for (Value *Part : {Line, Token}) {
      // Only volatile memory is sure to survive the second return.
      Value *Slot = makeLocal(F, Part->getType());
      unsanitized(Builder.CreateStore(Part, Slot, /*isVolatile=*/true));
      Saved.push_back(Slot);
    }
    Builder.SetInsertPoint(Call->getNextNode());
    callProbeIn(Builder,
                {unsanitized(Builder.CreateLoad(Line->getType(), Saved[0], /*isVolatile=*/true)),
                 unsanitized(Builder.CreateLoad(Token->getType(), Saved[1], /*isVolatile=*/true))},
                SENSORIUM_SYMBOL(landed));
  }
}

void addUndefinedBehaviourProbes(Function &Handler) {
  StringRef Name = Handler.getName();
  // That one also runs when nothing is wrong.
  if (!Name.consume_front("__ubsan_handle_") || Name.starts_with("dynamic_type_cache_miss"))
    return;
  Name.consume_back("_abort");
  Name.consume_back("_v1");
  StringMap<Value *> Texts;
  for (User *U : Handler.users()) {
    if (auto *Call = dyn_cast<CallInst>(U)) {
      IRBuilder<> Builder(Call);
      const std::string Check = checkName(Name, *Call);
      Value *&Text = Texts[Check];
      if (!Text)
        Text = Builder.CreateGlobalString(Check);
      callProbe(Builder, SENSORIUM_SYMBOL(undefined), Text);
    }
  }
}

} // namespace sensorium
