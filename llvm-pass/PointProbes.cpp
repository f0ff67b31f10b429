// Each probe is a test and a call that is rarely made. A condition or an arm tests its way's stamp,
// and any other point whether this is an experiment.
#include "llvm-pass/PointProbes.h"

#include "llvm-pass/Runtime.h"
#include "llvm-pass/UnoptimisedProbes.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using sensorium::abi::PointKind;

namespace sensorium {
namespace {

uint32_t offsetOfPoint(size_t Index) {
  return sizeof(abi::PointTable) + Index * sizeof(abi::Point);
}

GlobalVariable *makePointTable(GlobalVariable *Site, ArrayRef<FoundPoint> Points) {
  static_assert(offsetof(abi::PointTable, text) == 8 && sizeof(abi::PointTable) == 16);
  std::string Bytes(8, '\0');
  std::string Names;
  StringMap<uint32_t> NameOffsets;
  for (const auto &[Index, Found] : enumerate(Points)) {
    const auto [Name, IsNew] =
        NameOffsets.try_emplace(Found.Name, offsetOfPoint(Points.size()) + Names.size());
    if (IsNew)
      Names += Found.Name + '\0';
    const abi::Point Point = {{0, 0},           0,
                              Found.Place.Line, offsetOfPoint(Index),
                              Name->second,     static_cast<uint16_t>(Found.Place.Column),
                              Found.Kind,       Found.Scalar,
                              Found.IsNegated};
    Bytes.append(reinterpret_cast<const char *>(&Point), sizeof Point);
  }
  Module &M = *Site->getParent();
  Type *Word = Type::getInt64Ty(M.getContext());
  Constant *Rest = ConstantDataArray::getString(M.getContext(), Bytes + Names, false);
  auto *Layout = StructType::get(Word, Rest->getType());
  GlobalVariable *Table = makeData(M, "sensorium.points", Layout);
  Table->setInitializer(
      ConstantStruct::get(Layout, {ConstantExpr::getSub(ConstantExpr::getPtrToInt(Site, Word),
                                                        ConstantExpr::getPtrToInt(Table, Word)),
                                   Rest}));
  return Table;
}

class PointProbe {
public:
  PointProbe(const FoundPoint &Found, GlobalVariable *Table, uint32_t Offset)
      : Found(Found), M(*Table->getParent()), Builder(M.getContext()),
        Address(Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Table, Offset)) {}

  ReturnInst *add() {
    switch (Found.Kind) {
    case PointKind::kCondition:
      onlyBranch() ? testOnEachEdge(*onlyBranch()) : replaceValue();
      break;
    case PointKind::kResult:
      replaceValue();
      break;
    case PointKind::kArm:
      moveTo(Found.At);
      callIf(isNew(Builder.getFalse()), Builder.getFalse());
      break;
    case PointKind::kCall:
      makeSkippable();
      break;
    case PointKind::kVariable:
      moveTo(SplitBlockAndInsertIfThen(ask(), &*Builder.GetInsertPoint(), false));
      unsanitized(Builder.CreateMemSet(
          Found.Variable, Builder.getInt8(0),
          M.getDataLayout().getTypeAllocSize(Found.Variable->getAllocatedType()).getFixedValue(),
          Found.Variable->getAlign()));
      break;
    case PointKind::kCheck:
      ask();
      break;
    case PointKind::kTestEntry:
      return returnAtOnce();
    case PointKind::kEntry:
      break;
    }
    return nullptr;
  }

private:
  // A debugger is to stop at the program's own instructions, so these have the line of the next.
  void moveTo(Instruction *Before) {
    Builder.SetInsertPoint(Before);
    Builder.SetCurrentDebugLocation(Found.At->getDebugLoc());
  }

  Value *load(Type *Type, StringRef Global) {
    return unsanitized(Builder.CreateLoad(Type, M.getOrInsertGlobal(Global, Type)));
  }

  Value *isInExperiment() {
    return Builder.CreateIsNotNull(load(Builder.getInt8Ty(), SENSORIUM_SYMBOL(in_experiment).Name));
  }

  Value *isNew(Value *Way) {
    static_assert(offsetof(abi::Point, seen) == 0);
    Type *Stamp = Builder.getInt32Ty();
    Value *Slot =
        Builder.CreateInBoundsGEP(Stamp, Address, Builder.CreateZExt(Way, Builder.getInt64Ty()));
    return Builder.CreateICmpNE(unsanitized(Builder.CreateLoad(Stamp, Slot)),
                                load(Stamp, SENSORIUM_SYMBOL(generation).Name));
  }

  Value *toWord(Value *Scalar) {
    Type *Word = Builder.getInt64Ty();
    Type *Own = Scalar->getType();
    if (Own->isFloatingPointTy())
      return Builder.CreateBitCast(Builder.CreateFPExt(Scalar, Builder.getDoubleTy()), Word);
    return Own->isPointerTy() ? Builder.CreatePtrToInt(Scalar, Word)
                              : Builder.CreateIntCast(Scalar, Word, !Own->isIntegerTy(1));
  }

  Value *fromWord(Value *Word, Type *Own) {
    if (Own->isFloatingPointTy())
      return Builder.CreateFPTrunc(Builder.CreateBitCast(Word, Builder.getDoubleTy()), Own);
    return Own->isPointerTy() ? Builder.CreateIntToPtr(Word, Own) : Builder.CreateTrunc(Word, Own);
  }

  Value *call(Value *Given) {
    CallInst *Call = callProbe(Builder, SENSORIUM_SYMBOL(point), Address, WordValue{toWord(Given)});
    // So the program's own values may stay in registers across it.
    Call->setOnlyAccessesInaccessibleMemOrArgMem();
    return fromWord(Call, Given->getType());
  }

  // Leaves the builder where the two paths join.
  Instruction *callIf(Value *Wanted, Value *Given) {
    Instruction *Next = &*Builder.GetInsertPoint();
    BasicBlock *Head = Next->getParent();
    moveTo(SplitBlockAndInsertIfThen(Wanted, Next, false,
                                     MDBuilder(M.getContext()).createUnlikelyBranchWeights()));
    Value *Answer = call(Given);
    BasicBlock *Called = Builder.GetInsertBlock();
    markRare(*Called);
    moveTo(Next);
    PHINode *Joined = markJoin(Builder.CreatePHI(Given->getType(), 2));
    Joined->addIncoming(Given, Head);
    Joined->addIncoming(Answer, Called);
    return Joined;
  }

  // Whether the runtime wants something done before the point's instruction.
  Value *ask() {
    moveTo(Found.At);
    return callIf(isInExperiment(), Builder.getFalse());
  }

  Instruction *afterValue() const {
    auto *Invoke = dyn_cast<InvokeInst>(Found.At);
    if (!Invoke)
      return isa<PHINode>(Found.At) ? &*Found.At->getParent()->getFirstInsertionPt()
                                    : Found.At->getNextNode();
    BasicBlock *Next = Invoke->getNormalDest();
    if (!Next->getSinglePredecessor() || isa<PHINode>(Next->front()))
      Next = SplitBlockPredecessors(Next, Invoke->getParent(), ".sensorium");
    return &*Next->getFirstInsertionPt();
  }

  void replaceValue() {
    moveTo(afterValue());
    SmallVector<User *> Users(Found.At->users());
    Value *Answer =
        callIf(Found.Kind == PointKind::kCondition ? isNew(Found.At) : isInExperiment(), Found.At);
    for (User *Each : Users)
      Each->replaceUsesOfWith(Found.At, Answer);
  }

  BranchInst *onlyBranch() const {
    auto *Branch = Found.At->hasOneUse() ? dyn_cast<BranchInst>(Found.At->user_back()) : nullptr;
    return Branch && Found.At->getNextNode() == Branch &&
                   Branch->getSuccessor(0) != Branch->getSuccessor(1)
               ? Branch
               : nullptr;
  }

  // There the way is known, so the condition need not become a value.
  void testOnEachEdge(BranchInst &Branch) {
    BasicBlock *Head = Branch.getParent();
    BasicBlock *const Ends[] = {Branch.getSuccessor(0), Branch.getSuccessor(1)};
    const auto addBlock = [&](BasicBlock *Before) {
      Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Head->getParent(), Before));
      Builder.SetCurrentDebugLocation(Branch.getDebugLoc());
      return Builder.GetInsertBlock();
    };
    BasicBlock *Rare = addBlock(Ends[0]);
    markRare(*Rare);
    PHINode *Way = Builder.CreatePHI(Builder.getInt1Ty(), 2);
    Builder.CreateCondBr(call(Way), Ends[0], Ends[1]);
    for (const auto &[Index, End] : enumerate(Ends)) {
      Value *Taken = Builder.getInt1(Index == 0);
      BasicBlock *Edge = addBlock(End);
      BasicBlock *Asking = addBlock(Rare);
      markRare(*Asking);
      Builder.CreateBr(Rare);
      Way->addIncoming(Taken, Asking);
      Builder.SetInsertPoint(Edge);
      Builder.CreateCondBr(isNew(Taken), Asking, End,
                           MDBuilder(M.getContext()).createUnlikelyBranchWeights());
      Branch.setSuccessor(Index, Edge);
      End->replacePhiUsesWith(Head, Edge);
      for (PHINode &Choice : End->phis())
        Choice.addIncoming(Choice.getIncomingValueForBlock(Edge), Rare);
    }
  }

  // The rare path holds both tests, so the usual one has a single branch.
  void makeSkippable() {
    Instruction *Next = afterValue();
    BasicBlock *After = Next->getParent();
    if (After == Found.At->getParent())
      After = After->splitBasicBlock(Next);
    moveTo(Found.At);
    Instruction *End = SplitBlockAndInsertIfThen(
        isInExperiment(), Found.At, false, MDBuilder(M.getContext()).createUnlikelyBranchWeights());
    markRare(*End->getParent());
    moveTo(End);
    Builder.CreateCondBr(call(Builder.getFalse()), After, Found.At->getParent());
    End->eraseFromParent();
  }

  ReturnInst *returnAtOnce() {
    Instruction *End = SplitBlockAndInsertIfThen(ask(), Found.At, /*Unreachable=*/true);
    moveTo(End);
    Type *Result = End->getFunction()->getReturnType();
    ReturnInst *Return = Result->isVoidTy() ? Builder.CreateRetVoid()
                                            : Builder.CreateRet(Constant::getNullValue(Result));
    End->eraseFromParent();
    return Return;
  }

  const FoundPoint &Found;
  Module &M;
  IRBuilder<> Builder;
  Value *Address;
};

} // namespace

ReturnInst *addPointProbes(GlobalVariable *Site, ArrayRef<FoundPoint> Points) {
  if (Points.empty())
    return nullptr;
  GlobalVariable *Table = makePointTable(Site, Points);
  ReturnInst *Added = nullptr;
  for (const auto &[Index, Found] : enumerate(Points))
    if (ReturnInst *Return = PointProbe(Found, Table, offsetOfPoint(Index)).add())
      Added = Return;
  return Added;
}

} // namespace sensorium
