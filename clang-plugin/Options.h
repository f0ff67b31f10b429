// The plugin's arguments: -fplugin-arg-sensorium-KEY=VALUE. Except for `index`, a value may have
// %XX for any byte.
#ifndef CLANG_PLUGIN_OPTIONS_H
#define CLANG_PLUGIN_OPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace sensorium {

// A type whose pointer and length mean text.
struct TextView {
  std::string Type;
  std::string Data;
  std::string Size;
};

struct Options {
  std::string Root;
  std::vector<std::string> BuildTrees;
  std::vector<std::string> SystemDirectories; // From the compiler's own arguments.
  std::vector<std::string> Include;
  std::vector<std::string> Exclude;
  std::vector<TextView> TextViews;
  std::vector<std::string> Focus;
  std::string IndexFile;

  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> Arguments);
};

} // namespace sensorium

#endif
