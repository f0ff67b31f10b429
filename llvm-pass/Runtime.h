// The runtime's probes and data (rt/abi/probes.h), as they appear in a module.
#pragma once

#include "llvm-pass/TaggedModule.h"
#include "rt/abi/probes.h"

#include "llvm/IR/IRBuilder.h"

namespace sensorium {

// A function or variable that rt/abi/probes.h declares, with the type that it has there.
template <typename Type> struct RuntimeSymbol {
  llvm::StringRef Name;
};
#define SENSORIUM_SYMBOL(Name)                                                                     \
  (::sensorium::RuntimeSymbol<decltype(__sensorium_##Name)>{"__sensorium_" #Name})

// An i64, where a plain llvm::Value is a pointer.
struct WordValue {
  llvm::Value *Value;
};

// An abi::Activation.
struct Activation {
  llvm::Value *Line;
  llvm::Value *Token;
};

// For each type that a probe's parameter can have: what the pass must give, and its type in IR.
template <typename Type> struct ProbeParameter;
template <typename Pointee> struct ProbeParameter<Pointee *> {
  using Given = llvm::Value *;
  static llvm::Type *type(llvm::IRBuilder<> &Builder) { return Builder.getPtrTy(); }
  static llvm::Value *value(llvm::IRBuilder<> & /*Builder*/, Given Pointer) { return Pointer; }
};
template <> struct ProbeParameter<uint64_t> {
  using Given = WordValue;
  static llvm::Type *type(llvm::IRBuilder<> &Builder) { return Builder.getInt64Ty(); }
  static llvm::Value *value(llvm::IRBuilder<> & /*Builder*/, Given Word) { return Word.Value; }
};
template <> struct ProbeParameter<uint32_t> {
  using Given = uint32_t;
  static llvm::Type *type(llvm::IRBuilder<> &Builder) { return Builder.getInt32Ty(); }
  static llvm::Value *value(llvm::IRBuilder<> &Builder, Given Number) {
    return Builder.getInt32(Number);
  }
};

llvm::CallInst *callRuntime(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
                            llvm::FunctionType *Type, llvm::ArrayRef<llvm::Value *> Arguments);

// Declares the probe as rt/abi does, and calls it. Returns an Activation if the probe does, and
// the call if it returns a word.
template <typename Result, typename... Parameters>
auto callProbe(llvm::IRBuilder<> &Builder, RuntimeSymbol<Result(Parameters...)> Probe,
               typename ProbeParameter<Parameters>::Given... Arguments) {
  const auto callFor = [&](llvm::Type *ResultType) {
    const llvm::SmallVector<llvm::Type *> Types = {ProbeParameter<Parameters>::type(Builder)...};
    return callRuntime(Builder, Probe.Name, llvm::FunctionType::get(ResultType, Types, false),
                       {ProbeParameter<Parameters>::value(Builder, Arguments)...});
  };
  if constexpr (std::is_void_v<Result>) {
    callFor(Builder.getVoidTy());
  } else if constexpr (std::is_same_v<Result, uint64_t>) {
    return callFor(Builder.getInt64Ty());
  } else {
    static_assert(std::is_same_v<Result, abi::Activation> && offsetof(Result, token) == 8 &&
                  sizeof(Result) == 16);
    llvm::Value *Pair = callFor(llvm::StructType::get(Builder.getPtrTy(), Builder.getInt64Ty()));
    return Activation{Builder.CreateExtractValue(Pair, 0), Builder.CreateExtractValue(Pair, 1)};
  }
}

// For a probe whose first two parameters are an activation's.
template <typename Type, typename... Rest>
void callProbeIn(llvm::IRBuilder<> &Builder, Activation Call, RuntimeSymbol<Type> Probe,
                 Rest... Arguments) {
  callProbe(Builder, Probe, Call.Line, WordValue{Call.Token}, Arguments...);
}

Activation callEnter(llvm::IRBuilder<> &Builder, llvm::GlobalVariable *Site,
                     llvm::ArrayRef<llvm::Value *> Words);
bool isEnterProbe(const llvm::Instruction &I);
llvm::Value *isRecordingOn(llvm::IRBuilder<> &Builder);
Activation unrecordedActivation(llvm::IRBuilder<> &Builder);
void storeLine(llvm::IRBuilder<> &Builder, Activation Call, unsigned Line);

// Keeps sanitizers from instrumenting an access that the program did not write.
template <typename Access> Access *unsanitized(Access *I) {
  I->setNoSanitizeMetadata();
  return I;
}
// It lies beyond the function's own variables, which so keep their places in an unoptimised frame.
llvm::AllocaInst *makeLocal(llvm::Function &F, llvm::Type *Type);

// Defines one of the flags by which the runtime sizes stacks.
void declareFrames(llvm::Module &M, RuntimeSymbol<const char> Kind);

// Private, and in no COMDAT: one in its function's fails to link once that is inlined elsewhere.
llvm::GlobalVariable *makeData(llvm::Module &M, const llvm::Twine &Name, llvm::Type *Layout);
llvm::GlobalVariable *makeBytes(llvm::Module &M, const llvm::Twine &Name, llvm::StringRef Bytes);
llvm::GlobalVariable *makeModuleData(llvm::Module &M, llvm::StringRef TypeTable);
llvm::GlobalVariable *makeSite(llvm::GlobalVariable *ModuleData, const TaggedFunction &Tagged,
                               abi::TestRole Role, abi::StackUse Use);

} // namespace sensorium
