#include "llvm-pass/ProbeValues.h"

#include "llvm-pass/Runtime.h"
#include "rt/abi/spool.h"

using namespace llvm;

namespace sensorium {
namespace {

Argument *hiddenResult(Function &F) {
  auto *Found = find_if(F.args(), [](const Argument &A) { return A.hasStructRetAttr(); });
  return Found == F.arg_end() ? nullptr : Found;
}

} // namespace

Value *toWord(IRBuilder<> &Builder, Value *V) {
  Type *Word = Builder.getInt64Ty();
  if (V->getType()->isPointerTy())
    return Builder.CreatePtrToInt(V, Word);
  const uint64_t Bits = V->getType()->getPrimitiveSizeInBits().getFixedValue();
  return Builder.CreateZExtOrTrunc(Builder.CreateBitCast(V, Builder.getIntNTy(Bits)), Word);
}

SmallVector<Value *> argumentWords(IRBuilder<> &Builder, const TaggedModule &Tags,
                                   const TaggedFunction &Tagged) {
  Function &F = *Tagged.Definition;
  SmallVector<Value *> Words;
  auto Parameter = Tagged.Parameters.begin();
  for (const abi::Slot &Slot : ArrayRef(Tagged.Plan->parameters(), Tagged.Plan->parameter_count)) {
    if ((Slot.flags & abi::kIsThis) != 0) {
      Words.push_back(toWord(Builder, F.getArg(F.getArg(0)->hasStructRetAttr() ? 1 : 0)));
      continue;
    }
    Value *Address = (Parameter++)->second;
    if ((Slot.flags & abi::kInWord) != 0)
      Address = unsanitized(Builder.CreateAlignedLoad(
          Builder.getIntNTy(8 * Tags.type(Slot.type).size), Address, Align(1)));
    Words.push_back(toWord(Builder, Address));
  }

  if (constexpr size_t Last = abi::kWords - 1; Words.size() > abi::kWords) {
    Type *Rest = ArrayType::get(Builder.getInt64Ty(), Words.size() - Last);
    Value *Spilled = makeLocal(F, Rest);
    for (size_t Index = Last; Index < Words.size(); ++Index)
      unsanitized(Builder.CreateStore(
          Words[Index], Builder.CreateConstInBoundsGEP2_64(Rest, Spilled, 0, Index - Last)));
    Words.truncate(Last);
    Words.push_back(toWord(Builder, Spilled));
  }
  return Words;
}

Value *resultWord(IRBuilder<> &Builder, const TaggedModule &Tags, const TaggedFunction &Tagged,
                  ReturnInst &Return) {
  Function &F = *Tagged.Definition;
  if (Argument *Hidden = hiddenResult(F))
    return toWord(Builder, Hidden);
  Value *Result = Return.getReturnValue();
  if (!Result) // Void, or an empty class.
    return Builder.getInt64(0);
  if ((Tagged.Plan->result.flags & abi::kInWord) != 0)
    return toWord(Builder, Result);
  // A record in registers may start after the record's own first bytes.
  if (auto *Load = dyn_cast<LoadInst>(Result);
      Load && !abi::IsScalar(Tags.type(Tagged.Plan->result.type).kind))
    if (Value *Record = Load->getPointerOperand()->stripInBoundsConstantOffsets();
        isa<AllocaInst>(Record))
      return toWord(Builder, Record);
  Value *Spilled = makeLocal(F, Result->getType());
  unsanitized(Builder.CreateStore(Result, Spilled));
  return toWord(Builder, Spilled);
}

} // namespace sensorium
