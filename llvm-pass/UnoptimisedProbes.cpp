// At -O0 blocks are laid out in the order they have, and a PHI is copied through the stack twice.
// So the rare blocks go to the function's end, where the usual path need not jump over them, and
// each PHI becomes a variable, which is stored once.
#include "llvm-pass/UnoptimisedProbes.h"

#include "llvm-pass/Runtime.h"

using namespace llvm;

namespace sensorium {
namespace {

constexpr StringLiteral RareName = "sensorium.rare";
constexpr StringLiteral JoinName = "sensorium.join";

Instruction *placeOfUse(const Use &U) {
  auto *Choice = dyn_cast<PHINode>(U.getUser());
  return Choice ? Choice->getIncomingBlock(U)->getTerminator() : cast<Instruction>(U.getUser());
}

// So that nothing comes between a probe's test and its branch.
Instruction *earliestPlaceFor(const Use &Incoming) {
  BasicBlock *From = placeOfUse(Incoming)->getParent();
  auto *Made = dyn_cast<Instruction>(Incoming);
  return Made && Made->getParent() == From && !isa<PHINode>(Made) ? Made->getNextNode()
                                                                  : &*From->getFirstInsertionPt();
}

void loadAtEachUse(AllocaInst *Slot, ArrayRef<Use *> Uses) {
  DenseMap<Instruction *, Value *> Loads; // A PHI must have one value for each block.
  for (Use *U : Uses) {
    Instruction *Place = placeOfUse(*U);
    Value *&Load = Loads[Place];
    if (!Load)
      Load = IRBuilder<>(Place).CreateLoad(Slot->getAllocatedType(), Slot);
    U->set(Load);
  }
}

void makeVariable(PHINode &Joined) {
  AllocaInst *Slot = makeLocal(*Joined.getFunction(), Joined.getType());
  for (const Use &Incoming : Joined.incoming_values())
    IRBuilder<>(earliestPlaceFor(Incoming)).CreateStore(Incoming, Slot);
  SmallVector<Use *> Uses(make_pointer_range(Joined.uses()));
  // The rare path may start from the value that the usual one has stored.
  if (auto *Usual = dyn_cast<Instruction>(Joined.getIncomingValue(0)))
    for (Use &U : Usual->uses())
      if (cast<Instruction>(U.getUser())->getParent() == Joined.getIncomingBlock(1))
        Uses.push_back(&U);
  loadAtEachUse(Slot, Uses);
  Joined.eraseFromParent();
}

} // namespace

void markRare(BasicBlock &Block) { Block.setName(RareName); }

PHINode *markJoin(PHINode *Joined) {
  Joined->setName(JoinName);
  return Joined;
}

void tidyUnoptimisedProbes(Function &F) {
  SmallVector<BasicBlock *> Rare;
  SmallVector<PHINode *> Joins;
  for (BasicBlock &Block : F) {
    if (Block.getName().starts_with(RareName))
      Rare.push_back(&Block);
    for (PHINode &Joined : Block.phis())
      if (Joined.getName().starts_with(JoinName))
        Joins.push_back(&Joined);
  }
  for (BasicBlock *Block : Rare)
    Block->moveAfter(&F.back());
  // A coroutine's variables would have to outlast its suspensions.
  if (!F.isPresplitCoroutine())
    for (PHINode *Joined : Joins)
      makeVariable(*Joined);
}

} // namespace sensorium
