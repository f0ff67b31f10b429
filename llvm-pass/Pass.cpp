// Turns the plugin's tags into calls to the runtime. It runs first in the pipeline, at every
// optimisation level, so what is recorded does not depend on what is later inlined.
#include "llvm-pass/AccessProbes.h"
#include "llvm-pass/CheckProbes.h"
#include "llvm-pass/FocusProbes.h"
#include "llvm-pass/FunctionProbes.h"
#include "llvm-pass/InitialiserProbes.h"
#include "llvm-pass/ListenerHooks.h"
#include "llvm-pass/ModuleProbes.h"
#include "llvm-pass/Points.h"
#include "llvm-pass/Runtime.h"
#include "llvm-pass/StackUse.h"
#include "llvm-pass/TaggedModule.h"
#include "llvm-pass/TailPathPass.h"
#include "llvm-pass/TitleProbes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace sensorium {
namespace {

// Whether two symbols differ only as a complete constructor or destructor (C1, D1) does from the
// one for a base (C2, D2).
bool isBaseVariantOf(StringRef Base, StringRef Complete) {
  if (Base.size() != Complete.size())
    return false;
  const size_t At = std::mismatch(Base.begin(), Base.end(), Complete.begin()).first - Base.begin();
  return At > 0 && At < Base.size() && (Base[At - 1] == 'C' || Base[At - 1] == 'D') &&
         Base[At] == '2' && Complete[At] == '1' && Base.substr(At + 1) == Complete.substr(At + 1);
}

// All variants carry the tag, but one source-level call is one frame.
bool onlyForwardsToVariant(const TaggedFunction &Tagged) {
  static const Regex Deleting("D0(B[0-9]+[A-Za-z0-9_]+)?Ev(_+[0-9]+_?)?(\\..*)?$");
  const Function &F = *Tagged.Definition;
  const abi::Role Role = Tagged.Plan->role;
  if (Role != abi::Role::kConstructor && Role != abi::Role::kDestructor)
    return false;
  if (Role == abi::Role::kDestructor && Deleting.match(F.getName()))
    return true;
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && isBaseVariantOf(Call->getCalledOperand()->getName(), F.getName());
  });
}

bool canBeProbed(const TaggedFunction &Tagged) {
  // The loader runs these before there is thread-local storage.
  const bool IsResolver =
      any_of(Tagged.Definition->users(), [](const User *U) { return isa<GlobalIFunc>(U); });
  const bool HasThis =
      Tagged.Plan->parameter_count > 0 && (Tagged.Plan->parameters()[0].flags & abi::kIsThis) != 0;
  return !IsResolver && !onlyForwardsToVariant(Tagged) &&
         Tagged.Parameters.size() + (HasThis ? 1 : 0) == Tagged.Plan->parameter_count;
}

struct SensoriumPass : PassInfoMixin<SensoriumPass> {
  explicit SensoriumPass(OptimizationLevel Level) : Level(Level) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) const {
    constexpr StringRef Done = "sensorium.probed"; // IR can be compiled again.
    if (M.getModuleFlag(Done))
      return PreservedAnalyses::all();
    M.addModuleFlag(Module::Max, Done, 1);

    const TaggedModule Tags(M);
    const TestCode Tests = addCheckProbes(M, Tags);
    const bool IsOptimised = Level != OptimizationLevel::O0;
    const TailCallsByFunction TailCalls = IsOptimised ? findTailCalls(M) : TailCallsByFunction();
    std::vector<TaggedFunction> Probed;
    // A build may also compile for another processor, where there is no runtime to call.
    if (const Triple Target(M.getTargetTriple());
        Target.getArch() == Triple::x86_64 && !Target.isX32())
      copy_if(Tags.Functions, std::back_inserter(Probed), canBeProbed);
    const AccessProbes Accesses(Probed, TailCalls);
    GlobalVariable *ModuleData = nullptr;
    for (TaggedFunction &Tagged : Probed) {
      if (!ModuleData)
        ModuleData = makeModuleData(M, Tags.typeTable());
      if (IsOptimised || Tagged.Plan->focus != 0)
        declareFrames(M, Tagged.Plan->focus != 0 ? SENSORIUM_SYMBOL(focused_frames)
                                                 : SENSORIUM_SYMBOL(optimised_frames));
      const abi::StackUse Use = findStackUse(*Tagged.Definition);
      if (Use != abi::StackUse::kUnknown) // The runtime finds its part of the stack by that.
        Tagged.Definition->addFnAttr("frame-pointer", "all");
      abi::TestRole Role = Tests.lookup(Tagged.Definition).Role;
      Role.is_test = Role.is_test_code || Tagged.Plan->is_in_test_file ||
                     (hasListener(M) && usesFramework(Tagged, Tags));
      if (Tagged.Plan->focus != 0)
        Accesses.addTo(Tags, Tagged, Role.is_test);
      addFunctionProbes(Tags, Tagged, makeSite(ModuleData, Tagged, Role, Use), Role.is_test,
                        IsOptimised, TailCalls.lookup(Tagged.Definition));
      if (Role.source == abi::CaseSource::kRegistration)
        addRegisteredTitle(*Tagged.Definition);
      if (Tagged.Plan->focus != 0)
        Accesses.redirectCalls(*Tagged.Definition);
    }
    removeMarkers(M);
    addInitialiserProbes(M);
    addUnsyncedStreamProbes(M);
    connectListenerHooks(M);
    for (Function &F : M) {
      addLandingProbes(F);
      addUndefinedBehaviourProbes(F);
    }
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }

  OptimizationLevel Level;
};

} // namespace
} // namespace sensorium

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sensorium", SENSORIUM_VERSION, [](PassBuilder &Builder) {
            Builder.registerPipelineStartEPCallback(
                [](ModulePassManager &Passes, OptimizationLevel Level) {
                  Passes.addPass(sensorium::SensoriumPass(Level));
                });
            Builder.registerScalarOptimizerLateEPCallback(
                [](FunctionPassManager &Passes, OptimizationLevel /*Level*/) {
                  Passes.addPass(sensorium::TailPathPass());
                });
          }};
}
