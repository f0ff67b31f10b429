// A library of its own, which Clang loads before the plugin and the pass. Another version of Clang
// would fail on their missing symbols or crash in them, so this one uses nothing of Clang's.
#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>

namespace {

// Zero before LLVM 16, which cannot be asked.
unsigned loadingVersion() {
  using GetVersion = void (*)(unsigned *Major, unsigned *Minor, unsigned *Patch);
  unsigned Major = 0;
  if (void *Get = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<GetVersion>(Get)(&Major, nullptr, nullptr);
  return Major;
}

[[gnu::constructor]] void refuseAnotherVersion() {
  const unsigned Major = loadingVersion();
  if (Major == SENSORIUM_LLVM_MAJOR)
    return;
  std::fprintf(stderr, "sensorium: error: these probes need Clang %d, and this compiler is ",
               SENSORIUM_LLVM_MAJOR);
  if (Major == 0)
    std::fputs("an older one", stderr);
  else
    std::fprintf(stderr, "Clang %u", Major);
  std::fputs("\n  Compile with the one that `cmake-sensorium flags --compiler` prints.\n", stderr);
  std::_Exit(EXIT_FAILURE);
}

} // namespace
