// Any bytes, as a spool. The converter must make a trace of them or say why it cannot.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "tools/cmake-sensorium/convert/converter.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / "spool-fuzzer";
  fs::remove_all(root / "store/traces");
  fs::create_directories(root / "spools");
  std::ofstream(root / "spools/input.spool")
      << std::string_view(reinterpret_cast<const char*>(data), size);
  const auto report =
      sensorium::convert::Converter(root / "spools", root / "store").Finish(nullptr);
  if (report.traces.size() + report.errors.size() > 1) std::abort();
  return 0;
}
