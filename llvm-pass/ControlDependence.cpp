// A block depends on a way out of a branch if every path from there to the function's end goes
// through it, and not every path from the branch does. Post-dominators say that. LLVM's own count
// each call that may throw as a branch, so they are found here, on a graph without those edges, by
// the iteration of Cooper, Harvey and Kennedy.
#include "llvm-pass/ControlDependence.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

#include <vector>

using namespace llvm;

namespace sensorium {
namespace {

SmallVector<BasicBlock *, 2> ordinarySuccessors(BasicBlock *Block) {
  if (auto *Invoke = dyn_cast<InvokeInst>(Block->getTerminator()))
    return {Invoke->getNormalDest()};
  return SmallVector<BasicBlock *, 2>(successors(Block));
}

// Blocks are numbered from the function's end, which is 0, so that a post-dominator has a lower
// number than the blocks before it.
class PostDominators {
public:
  explicit PostDominators(Function &F) {
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator()))
        addEnd(&Block);
    Returning = Blocks.size();
    for (BasicBlock &Block : F)
      if (succ_empty(&Block))
        addEnd(&Block);
    for (BasicBlock &Block : reverse(F)) // Loops with no end.
      addEnd(&Block);
    Parents.assign(Blocks.size(), Unknown);
    Parents[0] = 0;
    while (improve()) {
    }
  }

  unsigned numberOf(const BasicBlock *Block) const { return Numbers.lookup(Block); }
  unsigned parentOf(unsigned Number) const { return Parents[Number]; }
  BasicBlock *blockAt(unsigned Number) const { return Blocks[Number]; }

private:
  static constexpr unsigned Unknown = ~0U;

  // Numbers the blocks that lead to it and have no number yet, in reverse post-order.
  void addEnd(BasicBlock *End) {
    if (!Numbers.try_emplace(End, Unknown).second)
      return;
    Ends.insert(End);
    std::vector<BasicBlock *> Finished;
    SmallVector<std::pair<BasicBlock *, pred_iterator>> Path = {{End, pred_begin(End)}};
    while (!Path.empty()) {
      auto &[Block, Next] = Path.back();
      if (Next == pred_end(Block)) {
        Finished.push_back(Path.pop_back_val().first);
      } else if (BasicBlock *Before = *Next++;
                 !Block->isEHPad() && Numbers.try_emplace(Before, Unknown).second) {
        Path.emplace_back(Before, pred_begin(Before));
      }
    }
    for (BasicBlock *Block : reverse(Finished)) {
      Numbers[Block] = Blocks.size();
      Blocks.push_back(Block);
    }
  }

  unsigned common(unsigned One, unsigned Other) const {
    while (One != Other)
      One > Other ? One = Parents[One] : Other = Parents[Other];
    return One;
  }

  bool improve() {
    bool HasChanged = false;
    for (unsigned Number = 1; Number < Blocks.size(); ++Number) {
      unsigned Parent = Ends.contains(Blocks[Number]) ? 0 : Unknown;
      for (const BasicBlock *Successor : ordinarySuccessors(Blocks[Number])) {
        const unsigned Next = numberOf(Successor);
        if (Parents[Next] != Unknown && (Next < Returning || Number >= Returning))
          Parent = Parent == Unknown ? Next : common(Parent, Next);
      }
      HasChanged |= std::exchange(Parents[Number], Parent) != Parent;
    }
    return HasChanged;
  }

  std::vector<BasicBlock *> Blocks = {nullptr};
  DenseMap<const BasicBlock *, unsigned> Numbers;
  DenseSet<const BasicBlock *> Ends;
  std::vector<unsigned> Parents;
  size_t Returning = 0; // The blocks below this number lead to a return.
};

} // namespace

Guards findGuards(Function &F) {
  const PostDominators Tree(F);
  Guards Found;
  for (BasicBlock &Block : F) {
    Instruction *Branch = Block.getTerminator();
    if (!isa<BranchInst, SwitchInst>(Branch) || Branch->getNumSuccessors() < 2)
      continue;
    const unsigned Joined = Tree.parentOf(Tree.numberOf(&Block));
    for (unsigned Way = 0; Way < Branch->getNumSuccessors(); ++Way)
      for (unsigned Number = Tree.numberOf(Branch->getSuccessor(Way));
           Number != Joined && Number != 0; Number = Tree.parentOf(Number))
        Found[Tree.blockAt(Number)].push_back({Branch, Way});
  }
  return Found;
}

} // namespace sensorium
