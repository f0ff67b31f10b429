// Takes the plugin's tags and plans out of a module. The program's own annotations stay.
#pragma once

#include "llvm-pass/Tags.h"
#include "rt/abi/plan.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <map>
#include <vector>

namespace sensorium {

struct TaggedVariable {
  llvm::AllocaInst *Slot;
  llvm::Instruction *Next; // After its declaration, and before any constructor.
  tags::Place Place;
};

struct TaggedFunction {
  llvm::Function *Definition;
  uint64_t NameHash;
  const abi::Function *Plan;
  llvm::ArrayRef<tags::Mark> Marks;
  llvm::ArrayRef<tags::MarkerMeaning> Meanings;
  // The captured parameters' addresses, by position.
  std::map<uint64_t, llvm::Value *> Parameters;
  // The first instruction at which they all hold their values.
  llvm::Instruction *BodyStart;
  std::vector<TaggedVariable> Variables = {};
};

class TaggedModule {
public:
  explicit TaggedModule(llvm::Module &M);

  llvm::StringRef typeTable() const { return TypeTable; }
  const abi::Type &type(abi::TableRef Ref) const {
    return *reinterpret_cast<const abi::Type *>(TypeTable.data() + Ref);
  }

  bool isTraced(const llvm::Function &F) const { return IndexOf.contains(&F); }

  std::vector<TaggedFunction> Functions;
  bool IsCPlusPlus = false;

private:
  void takePlans(llvm::Module &M);
  void takeFunctionTags(llvm::Module &M);
  void takeVariableTags(llvm::Module &M);

  std::vector<uint64_t> Storage; // Aligned for the plans.
  llvm::StringRef TypeTable;
  llvm::DenseMap<uint64_t, TaggedFunction> Plans; // Without what only the IR tells.
  llvm::DenseMap<const llvm::Function *, size_t> IndexOf;
};

} // namespace sensorium
