// All steps are found before any probe is added, while the function is as Clang wrote it. An access
// is logged after it has happened, with its value, so that the converter can tell when code that
// logs nothing has changed the memory in between.
#include "llvm-pass/AccessSteps.h"

#include "llvm-pass/AccessPlanBuilder.h"
#include "llvm-pass/FocusProbes.h"
#include "llvm-pass/ProbeValues.h"
#include "llvm-pass/Runtime.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using sensorium::abi::AccessKind;

namespace sensorium {
namespace {

constexpr uint64_t WordBytes = sizeof(uint64_t);

struct Name {
  explicit Name(StringRef Symbol) {
    Symbol.consume_back(CopySuffix);
    const std::string Mangled = Symbol.str();
    // A constructor has several symbols, and one of them calls another.
    const std::string Readable = demangle(Mangled);
    Hash = djbHash(Readable) | 1;
    ItaniumPartialDemangler Parts;
    const bool IsSpecial = !Parts.partialDemangle(Mangled.c_str()) && Parts.isCtorOrDtor();
    IsDestructor = IsSpecial && StringRef(Readable).contains("::~");
    IsConstructor = IsSpecial && !IsDestructor;
    Frees = IsDestructor || Symbol == "free" || Symbol == "realloc" || Symbol.starts_with("_Zd");
    IsOfStream = StringRef(Readable).contains("ostream");
  }

  uint32_t Hash;
  bool IsConstructor;
  bool IsDestructor;
  bool Frees;
  bool IsOfStream;
};

bool isPassedOn(const Value *V) {
  while (isa<CastInst, ExtractValueInst, FreezeInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  return isa<LoadInst, Argument, PHINode, SelectInst>(V) ||
         (isa<CallBase>(V) && !isa<IntrinsicInst>(V));
}

bool fitsWord(const Type *T) {
  return T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 8 * WordBytes);
}

bool isPlainAddress(const Value *Address) {
  const StringRef Base = getUnderlyingObject(Address)->getName();
  return Address->getType()->getPointerAddressSpace() == 0 && !Base.starts_with("_ZGV") &&
         Base != "__tls_guard";
}

bool isOnlyAccessed(const Value &Address) {
  return all_of(Address.users(), [&](const User *U) {
    if (const auto *Store = dyn_cast<StoreInst>(U))
      return Store->getValueOperand() != &Address;
    if (const auto *Call = dyn_cast<CallBase>(U))
      return isMarker(*Call) || isa<IntrinsicInst>(Call);
    return isa<LoadInst>(U) || (isa<GetElementPtrInst>(U) && isOnlyAccessed(*U));
  });
}

class StepFinder {
public:
  StepFinder(Function &F, Instruction *Start, const LibraryCopies &Copied)
      : F(F), Copied(Copied), Layout(F.getParent()->getDataLayout()), Start(Start),
        Plan(withOwnResultBlocks(F)) {}

  void describeVariables(const TaggedModule &Tags, const TaggedFunction &Tagged) {
    IsFocused = true;
    uint32_t Position = Tagged.Plan->parameter_count - Tagged.Parameters.size();
    for (const auto &[Number, Address] : Tagged.Parameters)
      Parameters[getUnderlyingObject(Address)] = Position++;
    const char *Table = Tags.typeTable().data();
    const auto *Cells = reinterpret_cast<const abi::Cell *>(
        Table + reinterpret_cast<const abi::FocusPlan *>(Table + Tagged.Plan->focus)->cells);
    for (const tags::MarkerMeaning &Meaning : Tagged.Meanings)
      if (Meaning.Action == tags::MarkerAction::Assign &&
          Cells[Meaning.Operand].kind == abi::CellKind::kLocal)
        Assignments[Meaning.Key] = (Cells[Meaning.Operand].flags & abi::kNoInitialiser) != 0;
    for (Instruction &I : instructions(F)) {
      const auto *Marker = dyn_cast<CallBase>(&I);
      if (!Marker || !isMarker(*Marker))
        continue;
      const auto Found =
          Assignments.find(cast<ConstantInt>(Marker->getArgOperand(0))->getZExtValue());
      const Value *Variable = Marker->getArgOperand(1);
      if (Found != Assignments.end() && Variables.insert(Variable).second && Found->second)
        Declarations.insert(Marker);
    }
  }

  Instruction *run(bool IsTestCode) {
    Plan.add(AccessKind::kEnter, *Start, Start);
    // What comes before the body is logged at its start, where the frame has been entered.
    IsEarly = true;
    for (Instruction &I : instructions(F)) {
      IsEarly = IsEarly && &I != Start;
      if (!IsEarly || I.getParent() == Start->getParent())
        addStepsOf(I);
    }
    GlobalVariable *Written = Plan.write({.id = 0,
                                          .size = 0,
                                          .name_hash = Name(F.getName()).Hash,
                                          .step_count = 0,
                                          .register_count = 0,
                                          .argument_count = 0,
                                          .is_library = !IsFocused,
                                          .is_test_code = IsTestCode});
    Instruction *Previous = Start->getPrevNode();
    for (const PlannedStep &Step : Plan.Steps)
      addProbe(Written, Step);
    return Previous ? Previous->getNextNode() : &Start->getParent()->front();
  }

private:
  static Function &withOwnResultBlocks(Function &F) {
    for (BasicBlock &Block : F)
      if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
          Invoke && !Invoke->getNormalDest()->getSinglePredecessor())
        SplitEdge(&Block, Invoke->getNormalDest());
    return F;
  }

  // 0 for code from another file, such as a default argument.
  uint32_t lineOf(const Instruction &I) const {
    const DILocation *Location = I.getDebugLoc();
    return Location && F.getSubprogram() &&
                   Location->getFilename() == F.getSubprogram()->getFilename()
               ? Location->getLine()
               : 0;
  }

  Instruction *after(Instruction &I) const {
    if (auto *Invoke = dyn_cast<InvokeInst>(&I))
      return &*Invoke->getNormalDest()->getFirstInsertionPt();
    return isa<PHINode>(I) ? &*I.getParent()->getFirstInsertionPt() : I.getNextNode();
  }

  PlannedStep &add(AccessKind Kind, Instruction &I, Instruction *Before) {
    PlannedStep &Step = Plan.add(Kind, I, IsEarly ? Start : Before);
    Step.Layout.line = lineOf(I);
    if (Kind != AccessKind::kChoice && Kind != AccessKind::kLend)
      Plan.addGuards(Step, I.getParent());
    return Step;
  }

  static void setValue(PlannedStep &Step, Value *V) {
    Step.Inputs.emplace_back(V, abi::kAsValue);
    Step.Layout.flags |= isPassedOn(V) ? abi::kPassesOn : 0;
  }

  uint16_t flagsOfMemory(const Value *Address) {
    const Value *Base = getUnderlyingObject(Address);
    if (const auto *Global = dyn_cast<GlobalVariable>(Base))
      return Global->isConstant() ? abi::kIsConstant : 0;
    if (!isa<AllocaInst>(Base))
      return 0;
    const auto [Known, IsNew] = MemoryFlags.try_emplace(Base);
    if (IsNew)
      Known->second =
          (isOnlyAccessed(*Base) ? abi::kIsPrivate : 0) |
          (Variables.contains(Base) || Parameters.contains(Base) ? 0 : abi::kIsTemporary);
    return Known->second;
  }

  PlannedStep &addRange(AccessKind Kind, Instruction &I, Instruction *Before, Value *Address,
                        Value *Size) {
    PlannedStep &Step = add(Kind, I, Before);
    Step.Address = Address;
    Step.Size = Size;
    Step.Inputs.emplace_back(Address, abi::kAsAddress);
    Step.Layout.flags = flagsOfMemory(Address);
    return Step;
  }

  Value *sizeOf(Type *T) const {
    return ConstantInt::get(Type::getInt64Ty(F.getContext()),
                            Layout.getTypeStoreSize(T).getKnownMinValue());
  }

  PlannedStep &addAccess(bool IsStore, Instruction &I, Value *Address, Value *V) {
    const bool IsWord = fitsWord(V->getType());
    const AccessKind Kind = IsStore ? (IsWord ? AccessKind::kStore : AccessKind::kFill)
                                    : (IsWord ? AccessKind::kLoad : AccessKind::kRead);
    // Another thread may act on an atomic store at once.
    const bool IsPublished = IsStore && IsWord && I.isAtomic();
    PlannedStep &Step = addRange(Kind, I, IsPublished ? &I : after(I), Address,
                                 IsWord ? nullptr : sizeOf(V->getType()));
    Step.Layout.size = Layout.getTypeStoreSize(V->getType()).getKnownMinValue();
    Step.Layout.flags |= IsPublished ? abi::kEndsBatch : 0;
    Step.Operand = IsWord ? V : nullptr;
    Step.SetsRegister = !IsStore;
    if (IsStore)
      setValue(Step, V);
    return Step;
  }

  void noteParameter(PlannedStep &Step, const Value *Address) const {
    const Value *Base = getUnderlyingObject(Address);
    const auto Found = Parameters.find(Base);
    if (!IsFocused || (Found == Parameters.end() ? Base->getName() != "this.addr" : !IsEarly))
      return;
    Step.Layout.flags = (Step.Layout.flags | abi::kIsParameter) & ~abi::kIsTemporary;
    Step.Layout.detail = Found == Parameters.end() ? 0 : Found->second;
  }

  void addStepsOf(Instruction &I) {
    if (&I == Start)
      addArgumentsInMemory();
    // Logged, it would move into the coroutine's frame, and some are used after that has gone.
    const Value *Accessed = getLoadStorePointerOperand(&I);
    if (I.hasMetadata(LLVMContext::MD_nosanitize) ||
        (F.isPresplitCoroutine() && Accessed && (flagsOfMemory(Accessed) & abi::kIsTemporary) != 0))
      return;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      // A table of virtual functions is not the program's data.
      if (isPlainAddress(Load->getPointerOperand()) &&
          !Load->getPointerOperand()->getName().starts_with("vfn"))
        addAccess(false, I, Load->getPointerOperand(), Load);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      if (Value *Address = Store->getPointerOperand(); isPlainAddress(Address))
        noteParameter(addAccess(true, I, Address, Store->getValueOperand()), Address);
    } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      addUpdate(*Update);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      addStepsOfCall(*Call);
    } else if (auto *Variable = dyn_cast<AllocaInst>(&I)) {
      // Padding and unset members would otherwise seem to come from an earlier call.
      if (Variable->isStaticAlloca() && Variable->getAllocatedType()->isAggregateType() &&
          !F.isPresplitCoroutine())
        addRange(AccessKind::kClear, I, after(I), Variable, sizeOf(Variable->getAllocatedType()));
    } else if (auto *Return = dyn_cast<ReturnInst>(&I)) {
      addReturn(*Return);
    } else if (isa<PHINode, SelectInst>(I)) {
      addChoices(I);
    } else if (isa<BranchInst, SwitchInst>(I) && I.getNumSuccessors() > 1) {
      addBranch(I);
    }
  }

  void addArgumentsInMemory() {
    for (Argument &Given : F.args()) {
      if (!Given.hasByValAttr())
        continue;
      PlannedStep &Step =
          addRange(AccessKind::kFill, *Start, Start, &Given, sizeOf(Given.getParamByValType()));
      setValue(Step, &Given);
      const SaveAndRestore Early(IsEarly, true);
      noteParameter(Step, &Given);
    }
  }

  void addUpdate(AtomicRMWInst &Update) {
    Value *Address = Update.getPointerOperand();
    if (!isPlainAddress(Address) || !fitsWord(Update.getType()))
      return;
    addAccess(false, Update, Address, &Update);
    PlannedStep &Step =
        addRange(AccessKind::kFill, Update, after(Update), Address, sizeOf(Update.getType()));
    Step.Layout.flags |= abi::kEndsBatch;
    Step.Inputs.append({{&Update, abi::kAsValue}, {Update.getValOperand(), abi::kAsValue}});
  }

  void addReturn(ReturnInst &Return) {
    if (F.isPresplitCoroutine() || Return.getParent()->getTerminatingMustTailCall() ||
        (IsFocused && !Return.getReturnValue()))
      return;
    PlannedStep &Step = add(AccessKind::kReturn, Return, &Return);
    if (Value *Result = Return.getReturnValue())
      setValue(Step, Result);
  }

  // The marker that completes a condition comes just before its branch, which is part of it.
  static Instruction *endOfCondition(Instruction &Branch) {
    Instruction *Before = Branch.getPrevNode();
    while (isa_and_nonnull<CastInst, CmpInst, BinaryOperator>(Before) ||
           (isa_and_nonnull<IntrinsicInst>(Before) && !Before->mayReadOrWriteMemory()))
      Before = Before->getPrevNode();
    const auto *Call = dyn_cast_or_null<CallBase>(Before);
    return Call && isMarker(*Call) ? Before : &Branch;
  }

  void addBranch(Instruction &Branch) {
    Value *Condition = Branch.getOperand(0);
    if (isa<IntrinsicInst>(Condition) && F.isPresplitCoroutine())
      return; // The coroutine may be running elsewhere by now.
    PlannedStep &Step = add(AccessKind::kBranch, Branch, endOfCondition(Branch));
    Step.Inputs.emplace_back(Condition, abi::kAsValue);
    Step.SetsRegister = true;
    if (const auto *Test = dyn_cast<Instruction>(Condition); Test && lineOf(*Test) != 0)
      Step.Layout.line = lineOf(*Test);
    const auto *Load = dyn_cast<LoadInst>(Condition);
    if (Step.Layout.line == 0 ||
        (Load && (flagsOfMemory(Load->getPointerOperand()) & abi::kIsTemporary) != 0))
      Step.Layout.flags |= abi::kIsTemporary;
  }

  // One step for each value, of which the probe is given the one that was chosen.
  void addChoices(Instruction &I) {
    auto *Phi = dyn_cast<PHINode>(&I);
    if (Phi ? I.getParent()->isEHPad() : I.getOperand(0)->getType()->isVectorTy())
      return;
    for (unsigned Index = Phi ? 0 : 1; Index < I.getNumOperands(); ++Index) {
      PlannedStep &Step = add(AccessKind::kChoice, I, after(I));
      Step.SetsRegister = true;
      setValue(Step, I.getOperand(Index));
      Step.Layout.flags |= isa<Constant>(I.getOperand(Index)) ? abi::kIsConstant : 0;
      if (!Phi) {
        Step.Inputs.emplace_back(I.getOperand(0), abi::kAsChooser);
      } else if (Instruction *Way = Phi->getIncomingBlock(Index)->getTerminator();
                 isa<BranchInst, SwitchInst>(Way) && Way->getNumSuccessors() > 1) {
        Step.Inputs.emplace_back(Way, abi::kAsControl);
      } else {
        Plan.addGuards(Step, Way->getParent());
      }
    }
  }

  bool addMemoryFunction(CallBase &Call) {
    StringRef Callee = Call.getCalledOperand()->getName();
    if (Callee.consume_back("_chk"))
      Callee.consume_front("__");
    const bool Copies = isa<MemTransferInst>(Call) || Callee == "memcpy" || Callee == "memmove";
    if ((!Copies && !isa<MemSetInst>(Call) && Callee != "memset") || Call.arg_size() < 3 ||
        Call.isMustTailCall() || !Call.getArgOperand(0)->getType()->isPointerTy() ||
        !Call.getArgOperand(2)->getType()->isIntegerTy() || !isPlainAddress(Call.getArgOperand(0)))
      return false;
    Value *From = Call.getArgOperand(1);
    PlannedStep &Step = addRange(Copies ? AccessKind::kCopy : AccessKind::kFill, Call, after(Call),
                                 Call.getArgOperand(0), Call.getArgOperand(2));
    Step.Inputs.emplace_back(From, Copies ? abi::kAsAddress : abi::kAsValue);
    Step.Inputs.emplace_back(Call.getArgOperand(2), abi::kAsAddress);
    if (Copies) {
      Step.Operand = From;
      Step.Layout.flags |= flagsOfMemory(From) & abi::kIsConstant;
    }
    noteParameter(Step, Step.Address);
    return true;
  }

  void addStepsOfCall(CallBase &Call) {
    if (Declarations.contains(&Call))
      if (auto *Variable = dyn_cast<AllocaInst>(Call.getArgOperand(1)))
        addRange(AccessKind::kClear, Call, &Call, Variable, sizeOf(Variable->getAllocatedType()))
            .Layout.flags |= abi::kIsDeclared;
    if (addMemoryFunction(Call) || !isLogged(Call) || IsEarly)
      return;
    const StringRef Symbol = Call.isIndirectCall() ? "" : Call.getCalledOperand()->getName();
    const Name Callee(Symbol);
    const bool IsCopy = Copied.lookup(Call.getCalledFunction()) != nullptr;
    const unsigned Arguments = std::min<unsigned>(Call.arg_size(), abi::kMostArguments);
    for (unsigned Index = 0, Lent = 0; Index < Arguments && Lent < abi::kMostLoans; ++Index)
      if ((!IsCopy && !Callee.Frees) || Call.isByValArgument(Index))
        Lent += addLoan(Call, Index, Callee) ? 1 : 0;

    PlannedStep &Step = add(AccessKind::kCall, Call, &Call);
    Step.Layout.size = Call.arg_size();
    Step.Layout.detail = Symbol.empty() ? 0 : Callee.Hash;
    Step.Layout.flags = IsCopy ? 0 : abi::kEndsBatch;
    for (unsigned Index = 0; Index < Arguments; ++Index) {
      Step.Inputs.emplace_back(Call.getArgOperand(Index), Index);
      if (Index < 32 && isPassedOn(Call.getArgOperand(Index)))
        Step.Layout.passed_on |= 1U << Index;
    }
    if (!Call.doesNotReturn())
      add(AccessKind::kResult, Call, after(Call)).SetsRegister = true;
  }

  bool addLoan(CallBase &Call, unsigned Index, const Name &Callee) {
    constexpr uint64_t StringBytes = 32;
    // A stream's buffer is a member of the class that derives from it.
    constexpr uint64_t StreamBytes = 128;
    Value *Address = Call.getArgOperand(Index);
    if (!Address->getType()->isPointerTy() || !isPlainAddress(Address) ||
        isa<Function, ConstantPointerNull, UndefValue>(Address))
      return false;
    Type *Whole = Call.getParamStructRetType(Index);
    const bool IsUnbuilt = Whole || (Callee.IsConstructor && Index == 0);
    Whole = Whole ? Whole : Call.getParamByValType(Index);
    uint64_t Size = Whole ? Layout.getTypeStoreSize(Whole).getKnownMinValue()
                          : Call.getParamDereferenceableBytes(Index);
    if (Callee.IsOfStream && Index == 0 && Size == WordBytes)
      Size = StreamBytes;
    PlannedStep &Step = add(AccessKind::kLend, Call, &Call);
    Step.Address = Address;
    Step.Layout.detail = Index;
    Step.Layout.flags = (flagsOfMemory(Address) & abi::kIsConstant) |
                        (Size != 0 ? abi::kIsObject : 0) |
                        (Size != 0 && IsUnbuilt ? abi::kIsUnbuilt : 0) |
                        (Size == StringBytes ? abi::kMayBeString : 0) |
                        (Call.isByValArgument(Index) ? abi::kIsParameter : 0);
    if (const auto *Variable = dyn_cast<AllocaInst>(Address); Variable && Size == 0) {
      Type *Held = Variable->getAllocatedType();
      Size = Variable->isArrayAllocation() ? 0 : Layout.getTypeStoreSize(Held).getKnownMinValue();
      if (Size != 0 && !Held->isArrayTy())
        Step.Layout.flags |= abi::kIsObject | (Held->isAggregateType() ? 0 : abi::kIsScalar);
    }
    Step.Layout.size = std::min<uint64_t>(Size, abi::kMostLoggedBytes);
    return true;
  }

  // Null for each step of a choice but its last.
  static Value *stepThatRuns(IRBuilder<> &Builder, GlobalVariable *Written, const PlannedStep &Step,
                             SmallVectorImpl<Constant *> &Choices) {
    Constant *Own = AccessPlanBuilder::addressOf(Written, Step);
    if (Step.Layout.kind != AccessKind::kChoice)
      return Own;
    Choices.push_back(Own);
    auto *Phi = dyn_cast<PHINode>(Step.At);
    if (Choices.size() < (Phi ? Phi->getNumIncomingValues() : 2))
      return nullptr;
    const SmallVector<Constant *> All(Choices.begin(), Choices.end());
    Choices.clear();
    if (!Phi)
      return Builder.CreateSelect(Step.At->getOperand(0), All[0], All[1]);
    PHINode *Chosen = IRBuilder<>(Phi).CreatePHI(Own->getType(), All.size());
    // A block that comes twice must give one value.
    for (BasicBlock *From : Phi->blocks())
      Chosen->addIncoming(All[Phi->getBasicBlockIndex(From)], From);
    return Chosen;
  }

  void addProbe(GlobalVariable *Written, const PlannedStep &Step) {
    IRBuilder<> Builder(Step.Before);
    Builder.SetCurrentDebugLocation({});
    const auto word = [&](Value *V) {
      return WordValue{V ? toWord(Builder, V) : UndefValue::get(Builder.getInt64Ty())};
    };
    Value *Which = stepThatRuns(Builder, Written, Step, Choices);
    if (Which && Step.Size)
      callProbe(Builder, SENSORIUM_SYMBOL(access_range), Which, word(Step.Address),
                word(Step.Operand ? Step.Operand : Builder.getInt64(0)), word(Step.Size));
    else if (Which)
      callProbe(Builder, SENSORIUM_SYMBOL(access), Which, word(Step.Address), word(Step.Operand));
  }

  Function &F;
  const LibraryCopies &Copied;
  const DataLayout &Layout;
  Instruction *Start;
  AccessPlanBuilder Plan;
  bool IsFocused = false;
  bool IsEarly = false;
  DenseMap<const Value *, uint32_t> Parameters; // With their positions.
  DenseMap<uint32_t, bool> Assignments; // Markers' keys, and whether there is no initialiser.
  DenseSet<const Value *> Variables;
  DenseSet<const CallBase *> Declarations; // The markers of those with no initialiser.
  DenseMap<const Value *, uint16_t> MemoryFlags;
  SmallVector<Constant *> Choices;
};

} // namespace

bool isLogged(const CallBase &Call) {
  const StringRef Callee = Call.isIndirectCall() ? "" : Call.getCalledOperand()->getName();
  return !isa<IntrinsicInst, CallBrInst>(Call) && !Callee.starts_with("llvm.") &&
         !Call.isInlineAsm() && !Call.isMustTailCall() &&
         !Call.hasFnAttr(Attribute::ReturnsTwice) && !Callee.contains("__sensorium") &&
         !Callee.starts_with("__cxa_") && !Callee.starts_with("__ubsan_") &&
         Callee != "__clang_call_terminate";
}

Instruction *logFocusedFunction(const TaggedModule &Tags, const TaggedFunction &Tagged,
                                bool IsTestCode, const LibraryCopies &Copies) {
  StepFinder Finder(*Tagged.Definition, Tagged.BodyStart, Copies);
  Finder.describeVariables(Tags, Tagged);
  return Finder.run(IsTestCode);
}

void logLibraryFunction(Function &F, const LibraryCopies &Copies) {
  StepFinder(F, &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), Copies).run(false);
}

} // namespace sensorium
