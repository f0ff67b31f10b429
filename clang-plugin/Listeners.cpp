#include "clang-plugin/Listeners.h"

#include "clang-plugin/Frameworks.h"
#include "clang-plugin/ListenerFallback.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace clang;

namespace sensorium {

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
  if (isRetryWithoutListeners())
    return noteDroppedListener(Compiler);
  const std::string Text = Buffer->getBuffer().str() + listenerInclude();
  Sources.overrideFileContents(*File, llvm::MemoryBuffer::getMemBufferCopy(Text, File->getName()));
  Sources.setMainFileID(Sources.createFileID(*File, SourceLocation(), SrcMgr::C_User));
  watchFrameworkMacros(Compiler.getPreprocessor());
  retryOnListenerError(Compiler);
}

} // namespace sensorium
