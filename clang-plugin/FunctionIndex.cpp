#include "clang-plugin/FunctionIndex.h"

#include "clang-plugin/TypeViews.h"

#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/raw_ostream.h"

using namespace clang;

namespace sensorium {

void writeFunctionIndex(ASTContext &Context, const Options &Opts,
                        ArrayRef<TracedFunction> Functions) {
  if (Opts.IndexFile.empty())
    return;
  const SourceManager &Sources = Context.getSourceManager();
  SmallString<256> Source(
      Sources.getFilename(Sources.getLocForStartOfFile(Sources.getMainFileID())));
  Sources.getFileManager().makeAbsolutePath(Source);
  Names Naming(Context);
  llvm::Error Fault = llvm::writeToOutput(Opts.IndexFile, [&](raw_ostream &Out) {
    Out << 'S' << Source << '\n';
    for (const std::string &Spec : Opts.Focus)
      Out << '*' << Spec << '\n';
    for (const std::string &Name : describedTypes(Context, Naming, Opts.TypeViews))
      Out << 'T' << Name << '\n';
    StringRef File;
    for (const TracedFunction &Traced : Functions) {
      if (std::exchange(File, Traced.File) != Traced.File)
        Out << '@' << File << '\n';
      Out << (mayBeEmitted(Context, Traced.Definition) ? '+' : '-')
          << Naming.qualified(Traced.Definition) << '\n';
    }
    return llvm::Error::success();
  });
  if (Fault) {
    DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
    Diagnostics.Report(Diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "sensorium: %0"))
        << toString(std::move(Fault));
  }
}

} // namespace sensorium
