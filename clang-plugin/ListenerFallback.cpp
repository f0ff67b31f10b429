#include "clang-plugin/ListenerFallback.h"

#include "clang/Frontend/ChainedDiagnosticConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"

#include <cstdlib>

#include <unistd.h>

using namespace clang;

namespace sensorium {
namespace {

// It holds the error. A variable reaches the driver and -cc1 alike, response files or not.
constexpr const char *RetryVariable = "SENSORIUM_LISTENER_ERROR";

void restartCompiler(const char *Error) {
  const auto Command = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!Command)
    return;
  std::vector<char *> Arguments;
  for (StringRef Rest = (*Command)->getBuffer(); !Rest.empty(); Rest = Rest.split('\0').second)
    Arguments.push_back(const_cast<char *>(Rest.begin()));
  Arguments.push_back(nullptr);
  setenv(RetryVariable, Error, /*replace=*/1);
  llvm::sys::RunInterruptHandlers(); // Removes the unfinished output.
  execv("/proc/self/exe", Arguments.data());
}

class ListenerErrorWatcher : public DiagnosticConsumer {
public:
  explicit ListenerErrorWatcher(Preprocessor &PP) : PP(PP) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    // Only a listener that applies includes listeners/runtime.h.
    if (Level >= DiagnosticsEngine::Error && getNumErrors() == 0 && IsParsing &&
        PP.isMacroDefined("SENSORIUM_LISTENER")) {
      SmallString<256> Text;
      Info.FormatDiagnostic(Text);
      restartCompiler(Text.c_str());
    }
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
  }

  void EndSourceFile() override { IsParsing = false; }

private:
  Preprocessor &PP;
  bool IsParsing = true;
};

class DroppedListenerNote : public PPCallbacks {
public:
  explicit DroppedListenerNote(CompilerInstance &Compiler) : Compiler(Compiler) {}

  // An error that came back was the program's own.
  void EndOfMainFile() override {
    if (!Compiler.getDiagnostics().hasErrorOccurred())
      llvm::errs() << Compiler.getFrontendOpts().Inputs.front().getFile()
                   << ": sensorium: cases will be inferred, since the listener for this test "
                      "framework does not compile here: "
                   << std::getenv(RetryVariable) << "\n";
  }

private:
  CompilerInstance &Compiler;
};

} // namespace

void retryOnListenerError(CompilerInstance &Compiler) {
  DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
  if (Diagnostics.ownsClient())
    Diagnostics.setClient(new ChainedDiagnosticConsumer(
        std::make_unique<ListenerErrorWatcher>(Compiler.getPreprocessor()),
        Diagnostics.takeClient()));
}

bool isRetryWithoutListeners() { return std::getenv(RetryVariable) != nullptr; }

void noteDroppedListener(CompilerInstance &Compiler) {
  Compiler.getPreprocessor().addPPCallbacks(std::make_unique<DroppedListenerNote>(Compiler));
}

} // namespace sensorium
