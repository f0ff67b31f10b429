// Arithmetic is not logged. So a step's inputs are found by going back through it, to the loads,
// results, choices and arguments that it started from. Each of those needs a register in every
// activation, and most are used only in their own block, where they can share a few.
#include "llvm-pass/AccessPlanBuilder.h"

#include "llvm-pass/Runtime.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace sensorium {
namespace {

constexpr size_t MostInputs = 256;

using Sources = SmallSetVector<std::pair<Value *, unsigned>, 8>;

Sources sourcesOf(const PlannedStep &Step, const DenseSet<const Value *> &Logged) {
  Sources Found;
  for (const auto &[Input, Role] : Step.Inputs) {
    SmallPtrSet<Value *, 8> Seen;
    for (SmallVector<Value *> Pending = {Input}; !Pending.empty() && Found.size() < MostInputs;) {
      Value *Next = Pending.pop_back_val();
      auto *I = dyn_cast<Instruction>(Next);
      if (isa<Argument>(Next) || Logged.contains(Next))
        Found.insert({Next, Role});
      else if (I && !isa<AllocaInst, PHINode>(I) && Seen.insert(I).second)
        append_range(Pending, reverse(I->operands()));
    }
  }
  return Found;
}

template <typename T> void append(std::string &Bytes, const T &Value) {
  Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
}

} // namespace

PlannedStep &AccessPlanBuilder::add(abi::AccessKind Kind, Instruction &At, Instruction *Before) {
  PlannedStep &Step = Steps.emplace_back();
  Step.Layout.index = Steps.size() - 1;
  Step.Layout.kind = Kind;
  Step.At = &At;
  Step.Before = Before;
  return Step;
}

void AccessPlanBuilder::addGuards(PlannedStep &Step, const BasicBlock *Block) const {
  if (const auto Found = Guarded.find(Block); Found != Guarded.end())
    for (const Guard &Way : Found->second)
      Step.Inputs.emplace_back(Way.Branch, abi::kAsControl);
}

GlobalVariable *AccessPlanBuilder::write(abi::AccessPlan Head) {
  DenseSet<const Value *> Logged;
  for (const PlannedStep &Step : Steps)
    if (Step.SetsRegister)
      Logged.insert(Step.At);

  std::vector<Sources> Inputs;
  MapVector<const Instruction *, bool> IsUsedElsewhere;
  for (const PlannedStep &Step : Steps)
    for (const auto &[Source, Role] : Inputs.emplace_back(sourcesOf(Step, Logged)))
      if (const auto *I = dyn_cast<Instruction>(Source))
        IsUsedElsewhere[I] |=
            I->isTerminator() || isa<PHINode>(Step.At) || I->getParent() != Step.At->getParent();

  DenseMap<const Value *, uint32_t> Registers;
  for (const Argument &Given : F.args())
    Registers[&Given] = Head.register_count++;
  for (const auto &[Source, IsFar] : IsUsedElsewhere)
    if (IsFar)
      Registers[Source] = Head.register_count++;
  const uint32_t FirstShared = Head.register_count;
  DenseMap<const BasicBlock *, uint32_t> Taken;
  for (const auto &[Source, IsFar] : IsUsedElsewhere)
    if (!IsFar) {
      Registers[Source] = FirstShared + Taken[Source->getParent()]++;
      Head.register_count = std::max(Head.register_count, Registers[Source] + 1);
    }

  std::string StepBytes;
  std::string InputBytes;
  for (PlannedStep &Step : Steps) {
    const auto Target = Step.SetsRegister ? Registers.find(Step.At) : Registers.end();
    Step.Layout.target = Target == Registers.end() ? abi::kNoRegister : Target->second;
    Step.Layout.first_input = InputBytes.size() / sizeof(abi::AccessInput);
    Step.Layout.input_count = Inputs[Step.Layout.index].size();
    append(StepBytes, Step.Layout);
    for (const auto &[Source, Role] : Inputs[Step.Layout.index])
      append(InputBytes, abi::AccessInput{Registers[Source] & abi::kNoRegister, Role & 0xff});
  }
  Head.size = sizeof Head + StepBytes.size() + InputBytes.size();
  Head.step_count = Steps.size();
  Head.argument_count = F.arg_size();
  std::string Bytes;
  append(Bytes, Head);
  return makeBytes(*F.getParent(), "sensorium.accesses", Bytes + StepBytes + InputBytes);
}

Constant *AccessPlanBuilder::addressOf(GlobalVariable *Plan, const PlannedStep &Step) {
  IRBuilder<> Builder(Plan->getContext());
  return cast<Constant>(Builder.CreateConstInBoundsGEP1_64(
      Builder.getInt8Ty(), Plan,
      sizeof(abi::AccessPlan) + Step.Layout.index * sizeof(abi::AccessStep)));
}

} // namespace sensorium
