// The plugin's entry point.
#include "clang-plugin/Frameworks.h"
#include "clang-plugin/Listeners.h"
#include "clang-plugin/Options.h"
#include "clang-plugin/entry/Tagger.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearchOptions.h"

using namespace clang;

namespace sensorium {
namespace {

// Not a precompiled header or a module: its functions are tagged where they are used.
bool generatesCode(const CompilerInstance &Compiler) {
  return llvm::is_contained(
      {frontend::EmitObj, frontend::EmitAssembly, frontend::EmitBC, frontend::EmitLLVM},
      Compiler.getFrontendOpts().ProgramAction);
}

// Importers would get the functions with this unit's tags and markers in them.
llvm::Error checkModuleOutput(const CompilerInstance &Compiler) {
  const FrontendOptions &Frontend = Compiler.getFrontendOpts();
  return Frontend.GenReducedBMI && !Frontend.ModuleOutputPath.empty()
             ? llvm::createStringError("compile modules with -fno-modules-reduced-bmi")
             : llvm::Error::success();
}

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    // A framework's header may be among those that are precompiled.
    if (Compiler.getFrontendOpts().ProgramAction == frontend::GeneratePCH)
      watchFrameworkMacros(Compiler.getPreprocessor());
    if (!generatesCode(Compiler))
      return false;
    if (llvm::Error Fault =
            joinErrors(Options::parse(Arguments).moveInto(Opts), checkModuleOutput(Compiler))) {
      DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
      Diagnostics.Report(Diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "sensorium: %0"))
          << toString(std::move(Fault));
      return false;
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef /*File*/) override {
    // Otherwise an optimised destructor with an empty body is replaced by its base's.
    Compiler.getCodeGenOpts().CXXCtorDtorAliases = false;
    for (const HeaderSearchOptions::Entry &Entry : Compiler.getHeaderSearchOpts().UserEntries)
      if (Entry.Group >= frontend::System)
        Opts.SystemDirectories.push_back(Entry.Path);
    if (LangOptions &Language = Compiler.getLangOpts();
        Language.Sanitize.has(SanitizerKind::DataFlow))
      Language.NoSanitizeFiles.push_back(listenerDirectory() + "../dataflow_abi.txt");
    if (!isInputPrecompiled(Compiler))
      injectListeners(Compiler);
    return makeTagger(Compiler, std::move(Opts));
  }

  Options Opts;
};

const FrontendPluginRegistry::Add<Action> Registration("sensorium", "Tags functions for recording");

} // namespace
} // namespace sensorium
