// The plugin's arguments: -fplugin-arg-sensorium-KEY=VALUE. Except for `index`, a value may have
// %XX for any byte.
#pragma once

#include "rt/abi/type_view.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace sensorium {

struct Options {
  std::string Root;
  std::string WorkTree;
  std::vector<std::string> BuildTrees;
  std::vector<std::string> SystemDirectories; // From the compiler's own arguments.
  std::vector<std::string> Include;
  std::vector<std::string> Exclude;
  std::vector<abi::TypeView> TypeViews;
  std::vector<std::string> Focus;
  std::string IndexFile;

  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> Arguments);
};

} // namespace sensorium
