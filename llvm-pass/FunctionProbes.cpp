#include "llvm-pass/FunctionProbes.h"

#include "llvm-pass/CoroutineProbes.h"
#include "llvm-pass/FocusProbes.h"
#include "llvm-pass/PointProbes.h"
#include "llvm-pass/ProbeValues.h"
#include "llvm-pass/Runtime.h"
#include "llvm-pass/UnoptimisedProbes.h"
#include "rt/abi/spool.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace sensorium {
namespace {

StringRef calleeName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee ? Callee->getName() : "";
}

class FunctionInstrumenter {
public:
  FunctionInstrumenter(const TaggedModule &Tags, const TaggedFunction &Tagged, GlobalVariable *Site)
      : Tags(Tags), Tagged(Tagged), F(*Tagged.Definition), Site(Site), Builder(F.getContext()) {}

  void run(bool IsTest, bool IsOptimised, ArrayRef<TailCall> TailCalls) {
    collectBody();
    const SmallVector<FoundPoint, 0> Points = findPoints(
        Tagged, IsTest, Body, TailCalls, [&](const Instruction &I) { return placeOf(I); });
    if (!IsOptimised) // Storing the line in every loop would cost optimised code too much.
      collectLoopHeaders();
    addEntry();
    for (Instruction *I : Body)
      addProbesBefore(*I);
    for (const TailCall &Tail : TailCalls)
      if (is_contained(Body, Tail.Call))
        addTailPath(Tail, Entered);
    if (ReturnInst *Added = addPointProbes(Site, Points))
      addProbesBefore(*Added);
    if (F.isPresplitCoroutine())
      addCoroutineProbes(F, Site, Tagged.BodyStart);
    else if (!F.doesNotThrow())
      addUnwindExit();
    if (!IsOptimised)
      tidyUnoptimisedProbes(F);
  }

private:
  // A variable-length array's size can be computed before the last parameter is stored.
  void collectBody() {
    const DominatorTree Dominators(F);
    BasicBlock *First = Tagged.BodyStart->getParent();
    for (BasicBlock &Block : F) {
      if (!Dominators.dominates(First, &Block))
        continue;
      for (Instruction &I : make_range(
               &Block == First ? Tagged.BodyStart->getIterator() : Block.begin(), Block.end()))
        Body.push_back(&I);
    }
  }

  void collectLoopHeaders() {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    for (const auto &[Latch, Header] : BackEdges) {
      const auto First = find_if(*Header, [&](const Instruction &I) {
        return !isa<PHINode, LandingPadInst>(I) && lineOf(I) != 0;
      });
      if (First != Header->end())
        LoopStarts.insert(&*First);
    }
  }

  // 0 for code from another file, such as a default argument, and for a line too large to store.
  unsigned lineOf(const Instruction &I) const {
    const DILocation *Location = I.getDebugLoc();
    return Location && Location->getFilename() == OwnFile && Location->getLine() <= abi::kLineBits
               ? Location->getLine()
               : 0;
  }

  tags::Place placeOf(const Instruction &I) const {
    return lineOf(I) == 0 ? tags::Place{} : tags::Place{lineOf(I), I.getDebugLoc().getCol()};
  }

  // As the debug information spells it. That of a generated parser's function is its grammar,
  // which only the #line directives in its body name.
  StringRef findOwnFile() const {
    const StringRef Name = sys::path::filename(Tags.typeTable().data() + Tagged.Plan->file);
    const StringRef Declared = F.getSubprogram() ? F.getSubprogram()->getFilename() : "";
    if (sys::path::filename(Declared) != Name)
      for (const Instruction &I : instructions(F))
        if (const DILocation *Location = I.getDebugLoc();
            Location && sys::path::filename(Location->getFilename()) == Name)
          return Location->getFilename();
    return Declared;
  }

  void addEntry() {
    Builder.SetInsertPoint(Tagged.BodyStart);
    // With no line, it stays part of the prologue that a debugger steps over.
    Builder.SetCurrentDebugLocation({});
    Entered = F.isPresplitCoroutine() ? enter() : enterIfRecording();
    if (Tagged.Plan->focus != 0)
      Focus.emplace(Tags, Tagged, Builder, Entered);
  }

  Activation enter() { return callEnter(Builder, Site, argumentWords(Builder, Tags, Tagged)); }

  Activation enterIfRecording() {
    Instruction *On = nullptr;
    Instruction *Off = nullptr;
    SplitBlockAndInsertIfThenElse(isRecordingOn(Builder), Tagged.BodyStart, &On, &Off);
    const auto moveTo = [&](Instruction *Place) {
      Builder.SetInsertPoint(Place);
      Builder.SetCurrentDebugLocation({});
    };
    for (Instruction *Branch : {On, Off, On->getParent()->getSinglePredecessor()->getTerminator()})
      Branch->setDebugLoc({});
    moveTo(On);
    const Activation Recorded = enter();
    markRare(*Off->getParent());
    moveTo(Off);
    const Activation Unrecorded = unrecordedActivation(Builder);
    moveTo(Tagged.BodyStart);
    const auto join = [&](Value *Activation::*Part) {
      PHINode *Joined = markJoin(Builder.CreatePHI((Recorded.*Part)->getType(), 2));
      Joined->addIncoming(Recorded.*Part, On->getParent());
      Joined->addIncoming(Unrecorded.*Part, Off->getParent());
      return Joined;
    };
    return {join(&Activation::Line), join(&Activation::Token)};
  }

  void addReturn(ReturnInst &Return) {
    Builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Entered.Token), &Return, false));
    probe(SENSORIUM_SYMBOL(return), WordValue{resultWord(Builder, Tags, Tagged, Return)});
  }

  Activation activation() {
    return F.isPresplitCoroutine() ? callProbe(Builder, SENSORIUM_SYMBOL(running), Site) : Entered;
  }

  template <typename Type, typename... Rest>
  void probe(RuntimeSymbol<Type> Probe, Rest... Arguments) {
    callProbeIn(Builder, activation(), Probe, Arguments...);
  }

  // The innermost mark around the instruction's place. Marks come outermost first.
  const tags::Mark *markAt(const Instruction &I, tags::MarkKind Kind) const {
    if (Tagged.Marks.empty() || lineOf(I) == 0)
      return nullptr;
    const tags::Place Place = placeOf(I);
    for (const tags::Mark &Mark : reverse(Tagged.Marks))
      if (Mark.Kind == Kind && Mark.First <= Place && Place <= Mark.Last)
        return &Mark;
    return nullptr;
  }

  // The call that begins a handler has the place of the code before it, so this goes by the first
  // code in the handler.
  const tags::Mark *catchClauseOf(const CallBase &BeginCatch) const {
    const Instruction *First = BeginCatch.getNextNode();
    while (First && (lineOf(*First) == 0 || First->getDebugLoc() == BeginCatch.getDebugLoc()))
      First = First->getNextNode();
    const tags::Mark *Clause = markAt(BeginCatch, tags::MarkKind::Catch);
    const tags::Mark *Inner = First ? markAt(*First, tags::MarkKind::Catch) : nullptr;
    // In a macro, all code has one place.
    return Inner || !Clause || Clause->First != Clause->Last ? Inner : Clause;
  }

  void addCatch(CallBase &BeginCatch) {
    const tags::Mark *Clause = catchClauseOf(BeginCatch);
    addLine(BeginCatch, Clause ? Clause->First.Line : lineOf(BeginCatch));
    probe(SENSORIUM_SYMBOL(catch), BeginCatch.getArgOperand(0),
          Clause ? Clause->Handler : static_cast<uint32_t>(abi::Handler::kUnknown));
  }

  void addLine(Instruction &I, unsigned Line) {
    const std::pair Place(I.getParent(), Line);
    if (Place.second == 0 || Place == LastLine)
      return;
    LastLine = Place;
    storeLine(Builder, activation(), Line | abi::LineOwner(Tagged.NameHash));
  }

  void addProbesBefore(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (LoopStarts.contains(&I))
      addLine(I, lineOf(I));
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      addCallProbes(*Call);
    } else if (auto *Pad = dyn_cast<LandingPadInst>(&I)) {
      // Otherwise an exception that none of its catches match would pass it by.
      Pad->setCleanup(true);
      Builder.SetInsertPoint(Pad->getNextNode());
      probe(SENSORIUM_SYMBOL(pad), Builder.CreateExtractValue(Pad, 0));
    } else if (auto *Resume = dyn_cast<ResumeInst>(&I)) {
      probe(SENSORIUM_SYMBOL(unwind), Builder.CreateExtractValue(Resume->getValue(), 0));
    } else if (auto *Return = dyn_cast<ReturnInst>(&I)) {
      if (!F.isPresplitCoroutine() && !Return->getParent()->getTerminatingMustTailCall())
        addReturn(*Return);
    }
  }

  // Whether it may be the constructor of a variable whose bytes nothing else will use. Only the
  // optimiser shares them out; an untraced constructor, such as a variant's, may be filling
  // storage.
  bool makesVariable(const CallBase &Call) const {
    const Function *Callee = Call.getCalledFunction();
    const auto *Slot = Call.arg_empty() ? nullptr : dyn_cast<AllocaInst>(Call.getArgOperand(0));
    const auto *Class = Slot ? dyn_cast<StructType>(Slot->getAllocatedType()) : nullptr;
    if (!Class || !Class->hasName() || Class->getName().starts_with("union.") || !Callee ||
        !F.hasOptNone() || lineOf(Call) == 0)
      return false;
    ItaniumPartialDemangler Name;
    const std::string Symbol = Callee->getName().str();
    return !Name.partialDemangle(Symbol.c_str()) && Name.isCtorOrDtor() &&
           (Callee->isDeclaration() || any_of(Tags.Functions, [&](const TaggedFunction &Other) {
              return Other.Definition == Callee;
            }));
  }

  void addCallProbes(CallBase &Call) {
    if (Call.isInlineAsm() || (isa<IntrinsicInst>(Call) && !isa<MemIntrinsic>(Call)))
      return;
    if (isMarker(Call))
      return Focus ? Focus->addFor(Call, [&] { return activation(); }) : void();
    const StringRef Name = calleeName(Call);
    if (Name == "__cxa_begin_catch")
      return addCatch(Call);
    addLine(Call, lineOf(Call) |
                      (markAt(Call, tags::MarkKind::DiscardedResult) ? abi::kDiscardsResult : 0) |
                      (makesVariable(Call) ? abi::kMakesVariable : 0));
    if (Call.isMustTailCall())
      probe(SENSORIUM_SYMBOL(tail_call));
    else if (Name == "__cxa_throw")
      probe(SENSORIUM_SYMBOL(throw), Call.getArgOperand(0), Call.getArgOperand(1));
    else if (Name == "__cxa_rethrow")
      probe(SENSORIUM_SYMBOL(rethrow));
    else if (Name == "__cxa_end_catch")
      probe(SENSORIUM_SYMBOL(end_catch));
    if (auto *Plain = dyn_cast<CallInst>(&Call);
        Plain && !Plain->doesNotThrow() && !Plain->isMustTailCall() && !isa<IntrinsicInst>(Plain))
      UncoveredCalls.push_back(Plain);
  }

  void addUnwindExit() {
    if (UncoveredCalls.empty())
      return;
    // A C++ caller cannot inline a function with C's personality.
    if (!F.hasPersonalityFn())
      F.setPersonalityFn(
          cast<Constant>(F.getParent()
                             ->getOrInsertFunction(Tags.IsCPlusPlus ? "__gxx_personality_v0"
                                                                    : "__gcc_personality_v0",
                                                   FunctionType::get(Builder.getInt32Ty(), true))
                             .getCallee()));
    BasicBlock *Exit = BasicBlock::Create(F.getContext(), "sensorium.unwind", &F);
    Builder.SetInsertPoint(Exit);
    Builder.SetCurrentDebugLocation({});
    LandingPadInst *Pad =
        Builder.CreateLandingPad(StructType::get(Builder.getPtrTy(), Builder.getInt32Ty()), 0);
    Pad->setCleanup(true);
    probe(SENSORIUM_SYMBOL(unwind), Builder.CreateExtractValue(Pad, 0));
    Builder.CreateResume(Pad);
    // From the last, so that no split moves more than the instructions up to the next call.
    for (CallInst *Call : reverse(UncoveredCalls))
      changeToInvokeAndSplitBasicBlock(Call, Exit);
  }

  const TaggedModule &Tags;
  const TaggedFunction &Tagged;
  Function &F;
  GlobalVariable *Site;
  IRBuilder<> Builder;
  const StringRef OwnFile = findOwnFile();
  Activation Entered{};
  std::optional<FocusProbes> Focus;
  std::vector<Instruction *> Body;
  SmallPtrSet<const Instruction *, 8> LoopStarts;
  SmallVector<CallInst *> UncoveredCalls;
  std::pair<BasicBlock *, unsigned> LastLine{};
};

} // namespace

void addFunctionProbes(const TaggedModule &Tags, const TaggedFunction &Tagged, GlobalVariable *Site,
                       bool IsTest, bool IsOptimised, ArrayRef<TailCall> TailCalls) {
  FunctionInstrumenter(Tags, Tagged, Site).run(IsTest, IsOptimised, TailCalls);
}

} // namespace sensorium
