// Which traced functions an object file defines, and the focus that it was compiled under.
//
// The index is a trailer on the object itself, so a compiler cache stores and serves the two
// together. ELF readers never look at it, and to LLVM's bitcode reader it is a block to skip.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "query/base/files.h"

namespace sensorium::driver {

struct IndexedFunction {
  std::string qualname;
  std::string file;
  bool has_code = false;  // False for an inline function that the unit never uses.
};

struct UnitIndex {
  std::string source;
  std::vector<std::string> focus;
  std::vector<std::string> described_types;
  std::vector<IndexedFunction> functions;
};

// `text` is what clang-plugin/FunctionIndex.h describes.
absl::Status AttachIndex(const fs::path& object, std::string text);

// Nothing for an object that was compiled without probes.
std::optional<UnitIndex> ReadIndex(const fs::path& object);

}  // namespace sensorium::driver
