// A pointer that is passed on is used as the callee uses it. A callee with a body in this unit is
// judged first, a function of the C or C++ library is known by its name, and of any other only the
// declaration tells.
//
// The first access decides whether a parameter is an output. Where none does, the names decide, and
// a buffer with a size counts as one: the callee that reads it will show it, while bytes that were
// never written may be anything that lay there before.
#include "clang-plugin/ArgumentPlans.h"

#include "clang-plugin/ArgumentRanges.h"
#include "clang-plugin/BoundNames.h"
#include "clang-plugin/TypeTable.h"

#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace sensorium {
namespace {

constexpr unsigned DeepestCallee = 32;
constexpr uint32_t Fills = abi::kIsUnused | abi::kIsOutput;

// `__builtin___memcpy_chk` is memcpy.
StringRef libraryName(const FunctionDecl *Function) {
  StringRef Name = Function->getIdentifier() ? Function->getName() : "";
  Name.consume_front("__builtin_");
  Name.consume_back("_chk");
  return Name.ltrim('_');
}

// What it does through a pointer that is not const.
void judgeLibraryWrite(const FunctionDecl *Callee, unsigned Position, ArgumentPlan &Plan) {
  const StringRef Name = libraryName(Callee);
  if (Position >= Callee->getNumParams()) {
    Plan.Flags = Name.ends_with("scanf") ? Fills | abi::kWritesNul : 0;
    Plan.Reads = Plan.Flags == 0;
    return;
  }
  const QualType Pointee = Callee->getParamDecl(Position)->getType()->getPointeeType();
  const bool IsPlain = !Pointee.isNull() && (Pointee->isVoidType() || Pointee->isScalarType());
  if (IsPlain && llvm::is_contained({"strcpy", "stpcpy", "strlcpy", "wcscpy", "sprintf", "snprintf",
                                     "vsprintf", "vsnprintf", "swprintf", "strftime", "getcwd",
                                     "gethostname", "inet_ntop", "realpath"},
                                    Name)) {
    Plan.Flags = Fills | abi::kWritesNul | abi::kAlwaysWrites;
  } else if (IsPlain && llvm::is_contained({"fgets", "getline", "strerror_r"}, Name)) {
    Plan.Flags = Fills | abi::kWritesNul;
  } else if ((IsPlain && llvm::is_contained({"memcpy", "memmove", "mempcpy", "memset", "bzero",
                                             "explicit_bzero", "strncpy", "fread", "read", "pread",
                                             "recv", "recvfrom", "readlink", "getrandom", "fill",
                                             "fill_n", "to_chars", "format_to", "format_to_n"},
                                            Name)) ||
             (Name.starts_with("copy") && Position == (isa<CXXMethodDecl>(Callee) ? 0 : 2))) {
    Plan.Flags = Fills;
  } else {
    Plan.Reads = !Callee->isExternC() || Name.starts_with("str") || Name.starts_with("mem") ||
                 llvm::is_contained({"free", "realloc", "qsort", "basename", "dirname"}, Name);
  }
}

// The library's names for lengths are regular, and a length may come after other parameters.
ArgumentPlan ofLibraryFunction(const PointerAccess &Pass) {
  ArgumentPlan Plan;
  const FunctionDecl *Callee = Pass.Callee;
  if (!Pass.IsAsConst)
    judgeLibraryWrite(Callee, Pass.Position, Plan);
  const StringRef Name = libraryName(Callee);
  const bool IsOnlyMemory =
      llvm::is_contained({"realloc", "munmap", "mremap", "madvise", "mprotect"}, Name) ||
      Name == "deallocate" || Callee->getOverloadedOperator() == OO_Delete;
  for (unsigned Next = Pass.Position + 1; Next < Callee->getNumParams() && !IsOnlyMemory; ++Next) {
    const ParmVarDecl *Bound = Callee->getParamDecl(Next);
    const bool IsLength =
        Bound->getType()->isIntegerType() &&
        (Bound->getIdentifier() ? boundName(Bound->getName(), "").Kind != Measure::None
                                : Bound->getType()->isUnsignedIntegerType());
    const bool IsEnd = Next == Pass.Position + 1 && Bound->getType()->isPointerType() &&
                       isEndName(Bound->getName());
    // fread() has two, of which one is a constant.
    if ((IsLength || IsEnd) && (!Plan.Bound || Pass.Arguments[Next].Parameter)) {
      Plan.Range = IsEnd ? abi::RangeKind::kEnd : abi::RangeKind::kLength;
      Plan.Bound = Bound;
    }
  }
  Plan.IsText = !IsOnlyMemory && Name != "free" && (Plan.Flags & abi::kIsOutput) == 0 &&
                (!Plan.Bound || Name.starts_with("str") || Name.starts_with("wcs"));
  return Plan;
}

// Only such an object can exist before it has been given a value.
bool mayBeUnwritten(QualType Pointee, const ASTContext &Context) {
  return !Pointee.isConstQualified() && (Pointee->isVoidType() || Pointee.isTrivialType(Context));
}

// Takes accesses in their order, and knows what was read before it was written.
class FirstAccesses {
public:
  explicit FirstAccesses(ArgumentPlan &Plan) : Plan(Plan) {}

  void read(const FieldDecl *Field) {
    if (IsFilled || (Field && Plan.Overwritten.contains(Field)))
      return;
    Plan.Reads = true;
    ReadFields.insert(Field);
  }

  void write(const FieldDecl *Field, bool IsCertain) {
    if (ReadFields.contains(nullptr) || ReadFields.contains(Field))
      return;
    if (Field) {
      Plan.Overwritten.insert(Field);
    } else if (!Plan.Reads) {
      Plan.Flags |= IsCertain ? uint32_t{abi::kAlwaysWrites} : 0;
      IsFilled = true;
    }
  }

  bool IsFilled = false;

private:
  ArgumentPlan &Plan;
  llvm::SmallPtrSet<const FieldDecl *, 8> ReadFields; // Null for the whole.
};

} // namespace

bool isLibraryFunction(const FunctionDecl *Function) {
  return Function->getBuiltinID() != 0 ||
         Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
}

void ArgumentPlanner::add(const FunctionDecl *Definition, const std::vector<PointerUse> &Uses) {
  Bodies[Definition->getCanonicalDecl()] = {Definition, &Uses};
}

// With neither `Reads` nor a flag, nothing is known.
ArgumentPlan ArgumentPlanner::ofCallee(const PointerAccess &Pass) {
  const FunctionDecl *Callee = Pass.Callee;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  ArgumentPlan Plan;
  if (!Callee || Pass.Arguments.size() < Callee->getNumParams()) {
    // Nothing is known.
  } else if (Pass.Position < Callee->getNumParams() && Depth < DeepestCallee &&
             Bodies.contains(Callee->getCanonicalDecl()) && !(Method && Method->isVirtual())) {
    Plan = plan(Callee, Pass.Position);
  } else if (isLibraryFunction(Callee)) {
    Plan = ofLibraryFunction(Pass);
  } else if (Pass.Position < Callee->getNumParams()) {
    chooseRange(Callee, Pass.Position, {}, Plan);
    Plan.IsText = !Plan.Range;
  } else {
    Plan.Reads = Plan.IsText = true; // One of the `...` of a function like printf().
  }
  Plan.Reads |= Pass.IsAsConst;
  return Plan;
}

// Adds what the callees show of its length.
PointerUse ArgumentPlanner::withCallees(const PointerUse &Own, bool &IsText) {
  PointerUse Use = Own;
  for (const PointerAccess &Pass : Own.Accesses) {
    if (Pass.How != PointerAccess::Pass || Pass.Field)
      continue;
    const ArgumentPlan Callee = ofCallee(Pass);
    Use.IsWalked |= Callee.IsWalked || Callee.Range;
    PointerAccess::Argument Bound = {nullptr, Callee.Count};
    if (Pass.HasPrecision && Pass.Position > 0 && Pass.Arguments[Pass.Position - 1].Parameter) {
      Bound = Pass.Arguments[Pass.Position - 1];
    } else {
      IsText |= Callee.IsText;
      if (Callee.Bound)
        Bound = Pass.Arguments[Callee.Bound->getFunctionScopeIndex()];
    }
    if (!Pass.IsAtStart)
      continue;
    if (Bound.Parameter)
      (Callee.Range == abi::RangeKind::kEnd ? Use.Ends : Use.Limits).insert(Bound.Parameter);
    else if (Pass.IsCertain && !Callee.IsText)
      Use.Reached = std::max(Use.Reached, Bound.Constant);
  }
  return Use;
}

void ArgumentPlanner::judgeWrites(const ParmVarDecl *Parameter, const PointerUse &Use,
                                  ArgumentPlan &Plan) {
  const QualType Pointee = targetOf(Parameter->getType());
  const StringRef Name = Parameter->getName();
  const bool IsBuffer = Pointee->isVoidType() || isTextUnit(Pointee) || Pointee->isStdByteType();
  const bool SeemsOutput = isOutputName(Name) ||
                           (IsBuffer && (isBufferName(Name) || (Plan.Range && !isInputName(Name))));
  FirstAccesses First(Plan);
  bool EndsText = false;
  bool IsSeenFilled = false;
  for (const PointerAccess &Access : Use.Accesses) {
    EndsText |= Access.StoresZero;
    if (Access.How == PointerAccess::Read)
      First.read(Access.Field);
    if (Access.How == PointerAccess::Write)
      First.write(Access.Field, Access.IsCertain);
    IsSeenFilled |= Access.How == PointerAccess::Write;
    if (Access.How != PointerAccess::Pass)
      continue;
    const ArgumentPlan Callee = ofCallee(Access);
    IsSeenFilled |= (Callee.Flags & (abi::kIsOutput | abi::kMayBeInput)) == abi::kIsOutput;
    const bool IsUnknown = !Callee.Reads && Callee.Flags == 0;
    EndsText |= (Callee.Flags & abi::kWritesNul) != 0;
    if (!Access.Field && Access.IsAtStart)
      for (const FieldDecl *Field : Callee.Overwritten)
        First.write(Field, false);
    if (Callee.Reads || (IsUnknown && (!SeemsOutput || Access.Field)))
      First.read(Access.Field);
    else if ((IsUnknown || (Callee.Flags & abi::kIsOutput) != 0) && Access.IsAtStart)
      First.write(Access.Field, Access.IsCertain && (Callee.Flags & abi::kAlwaysWrites) != 0);
  }
  const bool HasCapacity =
      Plan.Bound && boundName(Plan.Bound->getName(), Name).Kind == Measure::Capacity;
  const bool IsOutputBySigns =
      Use.Accesses.empty() ? IsBuffer && (isOutputName(Name) || HasCapacity)
                           : IsBuffer && (SeemsOutput || (EndsText && Use.Accesses[0].IsAtStart));
  if (First.IsFilled || (!Plan.Reads && IsOutputBySigns))
    Plan.Flags |= Fills | (EndsText && isTextUnit(Pointee) ? uint32_t{abi::kWritesNul} : 0);
  else if (!Plan.Reads && !Plan.Overwritten.empty())
    Plan.Flags |= abi::kIsUnused;
  if ((Plan.Flags & abi::kIsOutput) != 0 && !IsSeenFilled && !isOutputName(Name) && !HasCapacity)
    Plan.Flags |= abi::kMayBeInput;
}

const ArgumentPlan &ArgumentPlanner::plan(const FunctionDecl *Function, unsigned Position) {
  const auto [Definition, Uses] = Bodies.lookup(Function->getCanonicalDecl());
  const auto [Entry, IsNew] = Plans.try_emplace({Definition, Position});
  const ParmVarDecl *Parameter = Definition->getParamDecl(Position);
  const QualType Target = targetOf(Parameter->getType());
  if (!IsNew || Target.isNull())
    return Entry->second;
  // What a call that the function makes to itself finds: that call adds nothing.
  Entry->second.Flags = abi::kIsUnused;
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  ArgumentPlan Plan;
  const PointerUse Use = withCallees((*Uses)[Position], Plan.IsText);
  Plan.IsText |= Use.IsTestedForNul;
  Plan.IsWalked = Use.IsWalked;
  chooseRange(Definition, Position, Use, Plan);
  if (mayBeUnwritten(Target, Definition->getASTContext()))
    judgeWrites(Parameter, Use, Plan);
  else
    Plan.Reads = true;
  settleRange(Parameter, Use, Plan);
  return Entry->second = std::move(Plan);
}

} // namespace sensorium
