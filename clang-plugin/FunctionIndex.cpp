#include "clang-plugin/FunctionIndex.h"

#include "llvm/Support/raw_ostream.h"

using namespace clang;

namespace sensorium {

void writeFunctionIndex(ASTContext &Context, const Options &Opts,
                        ArrayRef<TracedFunction> Functions) {
  if (Opts.IndexFile.empty())
    return;
  Names Naming(Context);
  llvm::Error Fault = llvm::writeToOutput(Opts.IndexFile, [&](raw_ostream &Out) {
    for (const TracedFunction &Traced : Functions)
      Out << Naming.qualified(Traced.Definition) << '\t' << Traced.File << '\n';
    return llvm::Error::success();
  });
  if (Fault) {
    DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
    Diagnostics.Report(Diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "sensorium: %0"))
        << toString(std::move(Fault));
  }
}

} // namespace sensorium
