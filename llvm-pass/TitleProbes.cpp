// Some harnesses keep many tests in one function, and announce each by a call with its title, as in
// `begin_test("empty input")`. A title whose call has no result holds until the next one. If a
// branch is taken on the result, it holds only until the branch's ways meet, so such blocks nest.
// Both follow from the dominator tree, and so stay right after a longjmp. Whether the function that
// is called belongs to the harness shows only at run time (rt/titles.cc).
#include "llvm-pass/TitleProbes.h"

#include "llvm-pass/Runtime.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace sensorium {
namespace {

using Titles = MapVector<CallBase *, Value *>;

Value *titleIn(CallBase &Call, const TestCode &Code) {
  constexpr size_t MostArguments = 3;
  Function *Callee = calleeOf(Call);
  if (!Callee || Call.arg_size() > MostArguments || Code.lookup(Callee).Role.is_check_helper ||
      !(Callee->isDeclaration() || Code.contains(Callee)))
    return nullptr;
  const Words Name(baseNameOf(*Callee));
  if (!Name.has({"start", "begin", "section", "describe", "scenario", "subtest", "subcase"}))
    return nullptr;
  SmallVector<Value *, 1> Literals;
  for (Value *Argument : Call.args())
    if (const std::optional<StringRef> Text = literalIn(Argument);
        Text && !namesOwnFile(*Text, Call))
      Literals.push_back(Argument);
  return Literals.size() == 1 ? Literals.front() : nullptr;
}

// Those of the one function that is given the most. A single title divides nothing.
Titles findTitles(Function &F, const TestCode &Code) {
  MapVector<Function *, Titles> ByCallee;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Value *Title = titleIn(*Call, Code))
        ByCallee[calleeOf(*Call)][Call] = Title;
  Titles Most;
  for (const auto &[Callee, Given] : ByCallee)
    if (Given.size() > std::max<size_t>(Most.size(), 1))
      Most = Given;
  return Most;
}

Instruction *after(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  return Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt() : Call.getNextNode();
}

GlobalVariable *makeTrust(Module &M, abi::TitleTrust AtFirst) {
  return makeBytes(M, "sensorium.trust", std::string(1, static_cast<char>(AtFirst)));
}

// The only literal of the call that is given the case, or else of the initialiser that makes it.
Value *titleGivenWith(Function &Case) {
  auto *Handover = Case.hasOneUse() ? dyn_cast<Instruction>(Case.user_back()) : nullptr;
  if (!Handover)
    return nullptr;
  SmallSetVector<Value *, 1> Literals;
  for (Instruction &I : instructions(*Handover->getFunction()))
    if (&I == Handover || I.getFunction()->getSection() == ".text.startup")
      for (Value *Operand : I.operand_values())
        if (const std::optional<StringRef> Text = literalIn(Operand);
            Text && !namesOwnFile(*Text, I))
          Literals.insert(Operand);
  return Literals.size() == 1 ? Literals.front() : nullptr;
}

} // namespace

void addRegisteredTitle(Function &Case) {
  const std::string Name = baseNameOf(Case);
  Value *Title = isDigit(Name.back()) ? titleGivenWith(Case) : nullptr;
  // One word is more likely the name again, or that of a suite.
  if (!Title || !literalIn(Title).value_or("").contains(' '))
    return;
  const auto Entry = find_if(instructions(Case), isEnterProbe);
  IRBuilder<> Builder(Entry->getNextNode());
  callProbe(Builder, SENSORIUM_SYMBOL(title), Title,
            makeTrust(*Case.getParent(), abi::TitleTrust::kOfHarness));
}

void addTitleProbes(Function &F, const TestCode &Code) {
  const Titles Given = findTitles(F, Code);
  if (Given.empty() || F.isPresplitCoroutine())
    return;
  DenseMap<const BasicBlock *, CallBase *> LastIn;
  for (const auto &[Call, Title] : Given)
    LastIn[after(*Call)->getParent()] = Call;
  IRBuilder<> Builder(F.getContext());
  GlobalVariable *Trust = makeTrust(*F.getParent(), abi::TitleTrust::kNotYetSeen);
  const auto announce = [&](Instruction *Before, Value *Title) {
    Builder.SetInsertPoint(Before);
    Builder.SetCurrentDebugLocation({});
    callProbe(Builder, SENSORIUM_SYMBOL(title), Title, Trust);
  };
  const DominatorTree Dominators(F);
  DenseMap<const BasicBlock *, Value *> AtStart;
  for (const DomTreeNode *Node : depth_first(Dominators.getRootNode())) {
    BasicBlock *Block = Node->getBlock();
    const BasicBlock *Above = Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
    CallBase *Last = LastIn.lookup(Above);
    const bool IsUnderLast = Last && (Last->use_empty() || Block->getSinglePredecessor());
    Value *Title = IsUnderLast ? Given.lookup(Last) : AtStart.lookup(Above);
    AtStart[Block] = Title;
    if (Above)
      announce(&*Block->getFirstInsertionPt(),
               Title ? Title : ConstantPointerNull::get(Builder.getPtrTy()));
  }
  for (const auto &[Call, Title] : Given) {
    // After an invoke, it follows the probe that its block now starts with.
    Instruction *Next = after(*Call);
    announce(isa<InvokeInst>(Call) ? Next->getNextNode() : Next, Title);
  }
}

} // namespace sensorium
