// Reads a GCC or Clang command line: what it is asked to do, and which words are flags.
#pragma once

#include <cstdint>
#include <string>

#include "query/base/files.h"
#include "query/base/process.h"

namespace sensorium::driver {

enum class Language : uint8_t { kC, kCxx };

struct CompilerCommand {
  // Response files are expanded, and -fsanitize=a,b is split so that one can go without the other.
  Arguments words;
  // The positions in `words` of the flags that stand alone and that a compiler might not know.
  std::vector<size_t> flags;
  bool compiles_c = false;
  bool compiles_cxx = false;
  bool generates_code = true;  // False for preprocessing, --version and the like.
  bool links = false;
  std::string output;  // What -o names, or empty.
  std::string object;  // The same, if -c asks for it.

  bool HasFlag(std::string_view flag) const;
};

// `driver` is the language of the compiler's name, which decides what a .c file is. The names of
// response files are relative to `directory`.
CompilerCommand ParseCompilerCommand(const Arguments& arguments, Language driver,
                                     const fs::path& directory);

}  // namespace sensorium::driver
