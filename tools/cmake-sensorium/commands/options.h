// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "tools/cmake-sensorium/records/records.h"
#include "tools/cmake-sensorium/shadow/project.h"
#include "tools/cmake-sensorium/shadow/shadow_tree.h"

namespace sensorium::driver {

enum class Subcommand : uint8_t {
  kTest,
  kRun,
  kBuild,
  kExec,
  kFlags,
  kConvert,
  kClean,
  kSnapshot,
  kLook
};

struct FlagsOptions {
  bool compile = false;
  bool link = false;
  bool compiler = false;
  bool is_static = false;
  std::string root = ".";
};

// What `sensorium tail` and `sensorium anatomy` ask of the hidden command `look`.
struct LookOptions {
  std::string reference;  // The start of a run's or an invocation's id; empty for all that runs.
  bool follow = false;
  bool with_ended = false;
};

struct Options {
  Subcommand subcommand = Subcommand::kTest;
  Arguments as_typed;       // Without the program's name.
  Arguments from_settings;  // What sensorium.toml added to that.

  ProjectLocation location;
  ShadowOptions shadow;
  std::vector<std::string> targets;

  bool record = true;
  bool explain = false;
  convert::Retain retain = convert::Retain::kCases;
  uint64_t max_bytes = convert::kDefaultMaxBytes;
  std::string store_limit;  // As typed, for `sensorium gc`; empty for none.
  std::string case_name;
  std::vector<std::string> test_fns;
  std::string refocus_of;
  double stop_after = 0;  // Seconds for each command; 0 for no limit.

  FlagsOptions flags;
  std::string run_target;
  std::string spool_dir;
  pid_t pid = 0;  // For `snapshot`; 0 for all that runs.
  LookOptions look;
  Arguments passed_on;  // For ctest, or for the program.
};

// The answer to --help or --version, or to a shell that completes a word.
struct TextToPrint {
  std::string text;
};

absl::StatusOr<std::variant<Options, TextToPrint>> ParseCommandLine(const Arguments& arguments);

}  // namespace sensorium::driver
