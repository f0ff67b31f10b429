#include "llvm-pass/TaggedModule.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <cstring>

using namespace llvm;

namespace sensorium {
namespace {

// Annotation texts are in the section llvm.metadata, so they reach no object file.
std::optional<uint64_t> numberIn(const Value *Annotation, StringRef Prefix) {
  StringRef Text;
  uint64_t Number = 0;
  if (!getConstantStringInfo(Annotation, Text) || !Text.consume_front(Prefix) ||
      Text.getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

std::optional<uint64_t> tagOf(const Instruction &I, StringRef Prefix) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == Intrinsic::var_annotation
             ? numberIn(Call->getArgOperand(1), Prefix)
             : std::nullopt;
}

// The first instruction from this one on that will not be erased.
Instruction *pastTags(Instruction *I) {
  while (tagOf(*I, tags::ParameterPrefix) || tagOf(*I, tags::VariablePrefix))
    I = I->getNextNode();
  return I;
}

} // namespace

TaggedModule::TaggedModule(Module &M) {
  takePlans(M);
  takeFunctionTags(M);
  takeVariableTags(M);
}

void TaggedModule::takePlans(Module &M) {
  GlobalVariable *Variable = M.getNamedGlobal(tags::PlansVariable);
  if (!Variable)
    return;
  const StringRef Bytes =
      cast<ConstantDataArray>(Variable->getInitializer())->getRawDataValues().drop_back();
  Storage.resize(divideCeil(Bytes.size(), sizeof(uint64_t)));
  std::memcpy(Storage.data(), Bytes.data(), Bytes.size());
  StringRef Rest(reinterpret_cast<const char *>(Storage.data()), Bytes.size());
  removeFromUsedLists(M, [&](const Constant *Used) { return Used == Variable; });
  Variable->removeDeadConstantUsers();
  Variable->eraseFromParent();

  const auto &Header = *reinterpret_cast<const tags::PlansHeader *>(Rest.data());
  if (Header.Version != tags::Version)
    return M.getContext().emitError("sensorium: the plugin and the pass are of different versions");
  IsCPlusPlus = Header.IsCPlusPlus != 0;
  TypeTable = Rest.substr(sizeof Header, Header.TableSize);
  for (Rest = Rest.substr(sizeof Header + Header.TableSize); !Rest.empty();) {
    const auto *Entry = reinterpret_cast<const tags::Entry *>(Rest.data());
    const ArrayRef Marks(reinterpret_cast<const tags::Mark *>(Entry + 1), Entry->MarkCount);
    const ArrayRef Meanings(reinterpret_cast<const tags::MarkerMeaning *>(Marks.end()),
                            Entry->MeaningCount);
    const auto *Plan = reinterpret_cast<const abi::Function *>(Meanings.end());
    Plans[Entry->Index] = {nullptr, Entry->NameHash, Plan, Marks, Meanings, {}, nullptr};
    Rest = Rest.substr(reinterpret_cast<const char *>(Plan) - Rest.data() + Plan->size);
  }
}

void TaggedModule::takeFunctionTags(Module &M) {
  GlobalVariable *Annotations = M.getNamedGlobal("llvm.global.annotations");
  if (!Annotations)
    return;
  auto *Entries = cast<ConstantArray>(Annotations->getInitializer());
  SmallVector<Constant *> Others;
  for (Value *Operand : Entries->operand_values()) {
    auto *Entry = cast<Constant>(Operand);
    const std::optional<uint64_t> Index = numberIn(Entry->getOperand(1), tags::FunctionPrefix);
    if (!Index) {
      Others.push_back(Entry);
      continue;
    }
    auto *F = dyn_cast<Function>(Entry->getOperand(0)->stripPointerCasts());
    const auto Found = Plans.find(*Index);
    if (F && !F->isDeclaration() && Found != Plans.end() &&
        IndexOf.try_emplace(F, Functions.size()).second)
      Functions.emplace_back(Found->second).Definition = F;
  }
  if (!Others.empty()) {
    auto *Type = ArrayType::get(Entries->getType()->getElementType(), Others.size());
    auto *Rest = cast<GlobalVariable>(M.getOrInsertGlobal("sensorium.annotations", Type));
    Rest->setInitializer(ConstantArray::get(Type, Others));
    Rest->setLinkage(Annotations->getLinkage());
    Rest->setSection(Annotations->getSection());
    Rest->takeName(Annotations);
  }
  Annotations->eraseFromParent();
  for (const TaggedFunction &Tagged : Functions)
    Tagged.Definition->removeDeadConstantUsers();
}

// Thunks carry their targets' parameter tags, and no function tag.
void TaggedModule::takeVariableTags(Module &M) {
  for (Function &F : M) {
    const auto Found = IndexOf.find(&F);
    TaggedFunction *Tagged = Found == IndexOf.end() ? nullptr : &Functions[Found->second];
    if (Tagged)
      Tagged->BodyStart = pastTags(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      const auto Position = tagOf(I, tags::ParameterPrefix);
      if (!Position && !tagOf(I, tags::VariablePrefix))
        continue;
      if (Tagged && Position) {
        Tagged->Parameters.try_emplace(*Position, I.getOperand(0));
        Tagged->BodyStart = pastTags(&I);
      } else if (auto *Slot = dyn_cast<AllocaInst>(I.getOperand(0));
                 Tagged && Slot && Slot->isStaticAlloca()) {
        const auto Line = static_cast<uint32_t>(cast<ConstantInt>(I.getOperand(3))->getZExtValue());
        Tagged->Variables.push_back({Slot, pastTags(&I), {Line, 0}});
      }
      I.eraseFromParent();
    }
  }
}

} // namespace sensorium
