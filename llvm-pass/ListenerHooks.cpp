#include "llvm-pass/ListenerHooks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace sensorium {
namespace {

constexpr StringRef BeforePrefix = "__sensorium_before_";
constexpr StringRef AroundPrefix = "__sensorium_around_";

bool fitsHook(const Function &Hook, ArrayRef<Value *> Arguments) {
  return Arguments.size() >= Hook.arg_size() && all_of(Hook.args(), [&](const Argument &Parameter) {
           return Arguments[Parameter.getArgNo()]->getType() == Parameter.getType();
         });
}

SmallVector<CallBase *> directCallsOf(Function &Target) {
  SmallVector<CallBase *> Calls;
  for (Use &U : Target.uses())
    if (auto *Call = dyn_cast<CallBase>(U.getUser()); Call && Call->isCallee(&U))
      Calls.push_back(Call);
  return Calls;
}

// A call that could be inlined must have a location.
void locateHookCall(CallBase &Call) {
  if (DISubprogram *Caller = Call.getFunction()->getSubprogram(); Caller && !Call.getDebugLoc())
    Call.setDebugLoc(DILocation::get(Call.getContext(), 0, 0, Caller));
}

void callHook(Function &Hook, Instruction *Before, SmallVector<Value *> Arguments) {
  if (!fitsHook(Hook, Arguments))
    return;
  if (!Hook.isVarArg())
    Arguments.resize(Hook.arg_size());
  locateHookCall(*IRBuilder<>(Before).CreateCall(&Hook, Arguments));
}

void connectBefore(Function &Hook, Function &Target) {
  // A function's entry cannot pass on its variadic arguments.
  if (!Target.isDeclarationForLinker() && !Hook.isVarArg())
    return callHook(Hook, &*Target.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                    SmallVector<Value *>(make_pointer_range(Target.args())));
  for (CallBase *Call : directCallsOf(Target))
    callHook(Hook, Call, SmallVector<Value *>(Call->args()));
}

void connectAround(Function &Hook, Function &Target) {
  if (!Target.isDeclarationForLinker())
    return;
  for (CallBase *Call : directCallsOf(Target)) {
    SmallVector<Value *> Arguments = {&Target};
    append_range(Arguments, Call->args());
    if (!fitsHook(Hook, Arguments) || Arguments.size() != Hook.arg_size() ||
        Call->getType() != Hook.getReturnType())
      continue;
    IRBuilder<> Builder(Call);
    CallBase *Replacement = nullptr;
    if (const auto *Invoke = dyn_cast<InvokeInst>(Call))
      Replacement =
          Builder.CreateInvoke(&Hook, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments);
    else
      Replacement = Builder.CreateCall(&Hook, Arguments);
    locateHookCall(*Replacement);
    Call->replaceAllUsesWith(Replacement);
    Call->eraseFromParent();
  }
}

bool isUsedOutside(const Value &Used, const SetVector<GlobalObject *> &Group) {
  return any_of(Used.users(), [&](const User *U) {
    if (const auto *I = dyn_cast<Instruction>(U))
      U = I->getFunction();
    if (isa<GlobalValue>(U))
      return !is_contained(Group, U);
    return isUsedOutside(*U, Group);
  });
}

// A class's functions and its table use each other, so this keeps what the program can reach.
void removeUnusedListenerCode(Module &M) {
  removeFromUsedLists(M, [](const Constant *Used) {
    return Used->getName().starts_with(BeforePrefix) || Used->getName().starts_with(AroundPrefix);
  });
  SetVector<GlobalObject *> Unused;
  for (GlobalObject &Object : M.global_objects())
    if (Object.hasInternalLinkage() && Object.getName().contains("__sensorium"))
      Unused.insert(&Object);
  for (size_t Before = 0; Before != Unused.size();) {
    Before = Unused.size();
    for (GlobalObject *Object : to_vector(Unused))
      if (isUsedOutside(*Object, Unused))
        Unused.remove(Object);
  }
  for (GlobalObject *Object : Unused) {
    Object->replaceAllUsesWith(PoisonValue::get(Object->getType()));
    Object->eraseFromParent();
  }
}

} // namespace

void connectListenerHooks(Module &M) {
  bool HasHooks = false;
  // The calls that an around hook takes the place of get their before hook first.
  for (const StringRef Prefix : {BeforePrefix, AroundPrefix}) {
    for (Function &Hook : M) {
      StringRef Name = Hook.getName();
      if (!Name.consume_front(Prefix))
        continue;
      HasHooks = true;
      if (Function *Target = M.getFunction(Name))
        (Prefix == BeforePrefix ? connectBefore : connectAround)(Hook, *Target);
    }
  }
  if (HasHooks)
    removeUnusedListenerCode(M);
}

} // namespace sensorium
