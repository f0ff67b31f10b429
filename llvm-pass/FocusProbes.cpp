#include "llvm-pass/FocusProbes.h"

#include "rt/abi/statements.h"

using namespace llvm;
using sensorium::tags::MarkerAction;

namespace sensorium {

FocusProbes::FocusProbes(const TaggedModule &Tags, const TaggedFunction &Tagged,
                         IRBuilder<> &Builder, Activation Entered)
    : Builder(Builder) {
  for (const tags::MarkerMeaning &Meaning : Tagged.Meanings)
    Meanings[Meaning.Key] = Meaning;
  const auto &Plan =
      *reinterpret_cast<const abi::FocusPlan *>(Tags.typeTable().data() + Tagged.Plan->focus);
  const size_t Size = sizeof(abi::FocusState) + Plan.cell_count * sizeof(abi::CellState);
  State =
      makeLocal(*Tagged.Definition, ArrayType::get(Builder.getInt64Ty(), Size / sizeof(uint64_t)));
  callProbeIn(Builder, Entered, SENSORIUM_SYMBOL(focus), State);
}

void FocusProbes::storeInState(size_t Offset, Value *Stored) {
  unsanitized(Builder.CreateStore(
      Stored, Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), State, Offset)));
}

void FocusProbes::addFor(const CallBase &Marker, function_ref<Activation()> Running) {
  const auto Found = Meanings.find(cast<ConstantInt>(Marker.getArgOperand(0))->getZExtValue());
  if (Found == Meanings.end())
    return;
  const uint32_t Operand = Found->second.Operand;
  Value *Address = Marker.getArgOperand(1);
  Value *Number = Marker.getArgOperand(2);
  const size_t Cell = sizeof(abi::FocusState) + Operand * sizeof(abi::CellState);
  const auto probe = [&](auto Probe, Value *Word) {
    callProbeIn(Builder, Running(), Probe, State, Operand, WordValue{Word});
  };
  switch (Found->second.Action) {
  case MarkerAction::Assign:
    storeInState(Cell + offsetof(abi::CellState, is_assigned), Builder.getInt8(1));
    [[fallthrough]];
  case MarkerAction::Locate:
    return storeInState(Cell + offsetof(abi::CellState, address), Address);
  case MarkerAction::Unsettle:
    return storeInState(offsetof(abi::FocusState, chunk), Builder.getInt32(0));
  case MarkerAction::ReadIndex:
  case MarkerAction::ReadNow:
    // The marker was given one of the two, and the other is 0.
    return probe(SENSORIUM_SYMBOL(value),
                 Builder.CreateOr(Builder.CreatePtrToInt(Address, Number->getType()), Number));
  case MarkerAction::Complete:
    return probe(SENSORIUM_SYMBOL(statement), Number);
  }
}

bool isMarker(const CallBase &Call) {
  return Call.getCalledOperand()->getName() == tags::MarkerFunction;
}

void removeMarkers(Module &M) {
  Function *Marker = M.getFunction(tags::MarkerFunction);
  if (!Marker)
    return;
  for (User *Call : make_early_inc_range(Marker->users()))
    cast<Instruction>(Call)->eraseFromParent();
  Marker->eraseFromParent();
}

} // namespace sensorium
