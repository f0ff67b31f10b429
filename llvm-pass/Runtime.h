// The runtime's probes and data (rt/abi/probes.h), as they appear in a module.
#ifndef LLVM_PASS_RUNTIME_H
#define LLVM_PASS_RUNTIME_H

#include "llvm-pass/TaggedModule.h"

#include "llvm/IR/IRBuilder.h"

namespace sensorium {

// An abi::Activation.
struct Activation {
  llvm::Value *Frame;
  llvm::Value *Number;
};

// Calls __sensorium_<Name>, which returns nothing.
void callProbe(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
               llvm::ArrayRef<llvm::Value *> Arguments);
Activation callForActivation(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
                             llvm::ArrayRef<llvm::Value *> Arguments);
llvm::Value *isRecordingOn(llvm::IRBuilder<> &Builder);
llvm::Value *unrecordedFrame(llvm::IRBuilder<> &Builder);
void storeLine(llvm::IRBuilder<> &Builder, llvm::Value *Frame, unsigned Line);

// Keeps sanitizers from instrumenting an access that the program did not write.
template <typename Access> Access *unsanitized(Access *I) {
  I->setNoSanitizeMetadata();
  return I;
}
llvm::AllocaInst *makeLocal(llvm::Function &F, llvm::Type *Type);

// Defines __sensorium_<Kind>_frames, by which the runtime sizes stacks.
void declareFrames(llvm::Module &M, llvm::StringRef Kind);

llvm::GlobalVariable *makeModuleData(llvm::Module &M, llvm::StringRef TypeTable);
llvm::GlobalVariable *makeSite(llvm::GlobalVariable *ModuleData, const TaggedFunction &Tagged);

} // namespace sensorium

#endif
