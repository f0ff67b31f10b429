#include "clang-plugin/Frameworks.h"

#include "rt/abi/frameworks.h"

#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace sensorium {
namespace {

bool listsMacro(StringRef List, StringRef Name) {
  return llvm::any_of(llvm::split(List, ' '), [&](StringRef Entry) {
    return Entry.consume_back("*") ? Name.starts_with(Entry) : Name == Entry;
  });
}

class FrameworkMacroWatcher : public PPCallbacks {
public:
  explicit FrameworkMacroWatcher(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &Name, const MacroDirective * /*Directive*/) override {
    for (const abi::Framework &Framework : abi::kFrameworks)
      if (listsMacro(Framework.header_macros, Name.getIdentifierInfo()->getName()))
        define(Framework.setting, Name.getLocation());
  }

  void MacroExpands(const Token &Name, const MacroDefinition & /*Definition*/,
                    SourceRange /*Range*/, const MacroArgs * /*Arguments*/) override {
    if (!Expanded.insert(Name.getIdentifierInfo()).second)
      return;
    for (const abi::Framework &Framework : abi::kFrameworks)
      if (listsMacro(Framework.test_macros, Name.getIdentifierInfo()->getName()))
        define("SENSORIUM_SAW_" + std::string(Framework.name), Name.getLocation());
  }

private:
  void define(StringRef Name, SourceLocation Location) {
    if (PP.isMacroDefined(Name))
      return;
    MacroInfo *Macro = PP.AllocateMacroInfo(Location);
    Macro->setIsUsed(true);
    PP.appendDefMacroDirective(PP.getIdentifierInfo(Name), Macro);
  }

  Preprocessor &PP;
  llvm::DenseSet<const IdentifierInfo *> Expanded;
};

} // namespace

bool isFrameworkFile(StringRef Path) {
  static const llvm::Regex Files([] {
    SmallVector<StringRef> Expressions;
    for (const abi::Framework &Framework : abi::kFrameworks)
      if (!Framework.files.empty())
        Expressions.push_back(Framework.files);
    return "(^|/)(" + llvm::join(Expressions, "|") + ")$";
  }());
  return Files.match(Path);
}

bool isFrameworkNamespace(StringRef Name) {
  return !Name.empty() && llvm::any_of(abi::kFrameworks, [&](const abi::Framework &Framework) {
    return Name == StringRef(Framework.own_namespace);
  });
}

void watchFrameworkMacros(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<FrameworkMacroWatcher>(PP));
}

} // namespace sensorium
