#include "clang-plugin/Listeners.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace clang;

namespace sensorium {
namespace {

// A file that only includes a framework's header may not link its library, so listeners go by the
// macros that were expanded. This defines one more for listeners/select.h to test.
class TestMacroWatcher : public PPCallbacks {
public:
  explicit TestMacroWatcher(Preprocessor &PP) : PP(PP) {}

  void MacroExpands(const Token &Name, const MacroDefinition & /*Definition*/,
                    SourceRange /*Range*/, const MacroArgs * /*Arguments*/) override {
    const StringRef Flag =
        llvm::StringSwitch<StringRef>(Name.getIdentifierInfo()->getName())
            .Case("GTEST_TEST_", "SENSORIUM_SAW_GTEST_TEST")
            .Case("TEST_P", "SENSORIUM_SAW_GTEST_TEST")
            .Case("TYPED_TEST", "SENSORIUM_SAW_GTEST_TEST")
            .Case("TYPED_TEST_P", "SENSORIUM_SAW_GTEST_TEST")
            .Case("INTERNAL_CATCH_TESTCASE2", "SENSORIUM_SAW_CATCH_TEST")
            .Case("INTERNAL_CATCH_TEST_CASE_METHOD2", "SENSORIUM_SAW_CATCH_TEST")
            .Case("INTERNAL_CATCH_TEMPLATE_TEST_CASE_2", "SENSORIUM_SAW_CATCH_TEST")
            .Case("TEST_PROTECT", "SENSORIUM_SAW_UNITY_RUNNER")
            .Default("");
    if (Flag.empty() || PP.isMacroDefined(Flag))
      return;
    MacroInfo *Macro = PP.AllocateMacroInfo(Name.getLocation());
    Macro->setIsUsed(true);
    PP.appendDefMacroDirective(PP.getIdentifierInfo(Flag), Macro);
  }

private:
  Preprocessor &PP;
};

} // namespace

const std::string &listenerDirectory() {
  static const std::string Directory = [] {
    Dl_info Plugin{};
    dladdr(reinterpret_cast<void *>(&listenerDirectory), &Plugin);
    SmallString<256> Path(llvm::sys::path::parent_path(Plugin.dli_fname));
    std::ignore = llvm::sys::fs::make_absolute(Path);
    return (Path + "/listeners/").str();
  }();
  return Directory;
}

// The blank line ends a last line that is open or continued.
std::string listenerInclude() { return "\n\n#include \"" + listenerDirectory() + "select.h\"\n"; }

void injectListeners(CompilerInstance &Compiler) {
  SourceManager &Sources = Compiler.getSourceManager();
  const FileID Main = Sources.getMainFileID();
  const OptionalFileEntryRef File = Sources.getFileEntryRefForID(Main);
  const auto Buffer = Sources.getBufferOrNone(Main);
  if (!File || !Buffer || Compiler.getFrontendOpts().Inputs.front().isPreprocessed())
    return;
  const std::string Text = Buffer->getBuffer().str() + listenerInclude();
  Sources.overrideFileContents(*File, llvm::MemoryBuffer::getMemBufferCopy(Text, File->getName()));
  Sources.setMainFileID(Sources.createFileID(*File, SourceLocation(), SrcMgr::C_User));
  Preprocessor &PP = Compiler.getPreprocessor();
  // Catch2 2 declares its listener interface only on request.
  PP.setPredefines("#ifndef CATCH_CONFIG_EXTERNAL_INTERFACES\n"
                   "#define CATCH_CONFIG_EXTERNAL_INTERFACES\n#endif\n" +
                   PP.getPredefines());
  PP.addPPCallbacks(std::make_unique<TestMacroWatcher>(PP));
}

} // namespace sensorium
