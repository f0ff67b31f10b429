#include "llvm-pass/Runtime.h"

using namespace llvm;

namespace sensorium {

GlobalVariable *makeData(Module &M, const Twine &Name, Type *Layout) {
  auto *Data = new GlobalVariable(M, Layout, /*isConstant=*/false, GlobalValue::PrivateLinkage,
                                  nullptr, Name);
  Data->setAlignment(Align(alignof(uint64_t)));
  GlobalValue::SanitizerMetadata NoRedZones;
  NoRedZones.NoAddress = true;
  Data->setSanitizerMetadata(NoRedZones);
  return Data;
}

CallInst *callRuntime(IRBuilder<> &Builder, StringRef Name, FunctionType *Type,
                      ArrayRef<Value *> Arguments) {
  FunctionCallee Probe = Builder.GetInsertBlock()->getModule()->getOrInsertFunction(Name, Type);
  auto *Declaration = cast<Function>(Probe.getCallee());
  Declaration->setDoesNotThrow();
  // Called through the GOT: no stub to jump through, and no loader to run at the first call.
  Declaration->addFnAttr(Attribute::NonLazyBind);
  return Builder.CreateCall(Probe, Arguments);
}

Activation callEnter(IRBuilder<> &Builder, GlobalVariable *Site, ArrayRef<Value *> Words) {
  const auto with =
      [&]<typename... Rest>(RuntimeSymbol<abi::Activation(abi::Site *, Rest...)> Probe) {
        return [&]<size_t... Index>(std::index_sequence<Index...>) {
          return callProbe(Builder, Probe, Site, WordValue{Words[Index]}...);
        }(std::index_sequence_for<Rest...>());
      };
  static_assert(abi::kWords == 5);
  switch (Words.size()) {
  case 0:
    return with(SENSORIUM_SYMBOL(enter0));
  case 1:
    return with(SENSORIUM_SYMBOL(enter1));
  case 2:
    return with(SENSORIUM_SYMBOL(enter2));
  case 3:
    return with(SENSORIUM_SYMBOL(enter3));
  case 4:
    return with(SENSORIUM_SYMBOL(enter4));
  default:
    return with(SENSORIUM_SYMBOL(enter5));
  }
}

bool isEnterProbe(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call &&
         Call->getCalledOperand()->getName().starts_with(SENSORIUM_SYMBOL(enter0).Name.drop_back());
}

Value *isRecordingOn(IRBuilder<> &Builder) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  constexpr RuntimeSymbol<bool> IsOn = SENSORIUM_SYMBOL(is_on);
  Value *Flag = M.getOrInsertGlobal(IsOn.Name, Builder.getInt8Ty());
  return Builder.CreateIsNotNull(unsanitized(Builder.CreateLoad(Builder.getInt8Ty(), Flag)));
}

Activation unrecordedActivation(IRBuilder<> &Builder) {
  constexpr RuntimeSymbol<uint32_t> Symbol = SENSORIUM_SYMBOL(unrecorded_line);
  auto *Line = cast<GlobalVariable>(
      Builder.GetInsertBlock()->getModule()->getOrInsertGlobal(Symbol.Name, Builder.getInt32Ty()));
  Line->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return {Builder.CreateThreadLocalAddress(Line), Builder.getInt64(0)};
}

// Volatile, because it is read after a crash or SIGKILL.
void storeLine(IRBuilder<> &Builder, Activation Call, unsigned Line) {
  unsanitized(Builder.CreateStore(Builder.getInt32(Line), Call.Line, /*isVolatile=*/true));
}

AllocaInst *makeLocal(Function &F, Type *Type) {
  BasicBlock &Entry = F.getEntryBlock();
  return IRBuilder<>(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca()).CreateAlloca(Type);
}

void declareFrames(Module &M, RuntimeSymbol<const char> Kind) {
  Type *Byte = Type::getInt8Ty(M.getContext());
  auto *Flag = cast<GlobalVariable>(M.getOrInsertGlobal(Kind.Name, Byte));
  Flag->setInitializer(Constant::getNullValue(Byte));
  Flag->setConstant(true);
  Flag->setLinkage(GlobalValue::WeakAnyLinkage);
}

GlobalVariable *makeBytes(Module &M, const Twine &Name, StringRef Bytes) {
  Constant *Value = ConstantDataArray::getString(M.getContext(), Bytes, false);
  GlobalVariable *Data = makeData(M, Name, Value->getType());
  Data->setInitializer(Value);
  return Data;
}

GlobalVariable *makeModuleData(Module &M, StringRef TypeTable) {
  static_assert(sizeof(abi::Module) == 8);
  IRBuilder<> Builder(M.getContext());
  Constant *Value =
      ConstantStruct::getAnon({Builder.getInt32(0), Builder.getInt32(TypeTable.size()),
                               ConstantDataArray::getString(M.getContext(), TypeTable, false)});
  GlobalVariable *Data = makeData(M, "sensorium.module", Value->getType());
  Data->setInitializer(Value);
  return Data;
}

GlobalVariable *makeSite(GlobalVariable *ModuleData, const TaggedFunction &Tagged,
                         abi::TestRole Role, abi::StackUse Use) {
  static_assert(offsetof(abi::Site, hash) == 8 && sizeof(abi::Site) == 24);
  Module &M = *ModuleData->getParent();
  IRBuilder<> Builder(M.getContext());
  Type *Word = Builder.getInt64Ty();
  Constant *Plan = ConstantDataArray::getString(
      M.getContext(), {reinterpret_cast<const char *>(Tagged.Plan), Tagged.Plan->size}, false);
  auto *Layout = StructType::get(Word, Word, Word, Plan->getType());
  GlobalVariable *Site = makeData(M, "sensorium.site", Layout);
  Constant *ToModule = ConstantExpr::getSub(ConstantExpr::getPtrToInt(ModuleData, Word),
                                            ConstantExpr::getPtrToInt(Site, Word));
  static_assert(offsetof(abi::Site, role) == 4 && offsetof(abi::Site, stack_use) == 6);
  const uint64_t IdAndRole =
      uint64_t{llvm::bit_cast<uint16_t>(Role)} << 32 | static_cast<uint64_t>(Use) << 48;
  Site->setInitializer(ConstantStruct::get(
      Layout, {Builder.getInt64(IdAndRole), Builder.getInt64(Tagged.NameHash), ToModule, Plan}));
  return Site;
}

} // namespace sensorium
