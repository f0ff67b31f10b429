// Any bytes, as a spool. The converter must make a trace of them or say why it cannot.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "tools/cmake-sensorium/convert/converter.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / "spool-fuzzer";
  fs::remove_all(root / "store/traces");
  fs::create_directories(root / "spools");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::ofstream(root / "spools/input.spool") << bytes;
  const auto report =
      sensorium::convert::Converter(root / "spools", root / "store").Finish(nullptr);
  const size_t outcomes = report.traces.size() + report.errors.size();
  // A child that only forked and became another program has no trace of its own.
  const auto header = sensorium::convert::ByteReader(bytes).Take<sensorium::abi::Header>();
  const bool may_have_none = header.forked != 0 && header.end == sensorium::abi::ProcessEnd::kExec;
  if (outcomes > 1 || (outcomes == 0 && !may_have_none)) std::abort();
  return 0;
}
