// A directory with a store of its own, in which a benchmark runs and times commands.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "query/base/process.h"

namespace sensorium::bench {

inline constexpr double kMegabyte = 1 << 20;  // As in the driver's closing lines.

namespace fs = std::filesystem;
using sensorium::Arguments;

inline constexpr char kDriver[] = SENSORIUM_BIN_DIR "/cmake-sensorium";
inline constexpr char kQuery[] = SENSORIUM_BIN_DIR "/sensorium";
inline constexpr char kUseClangForC[] = "-DCMAKE_C_COMPILER=clang-" SENSORIUM_LLVM_VERSION;
inline constexpr char kUseClangForCxx[] = "-DCMAKE_CXX_COMPILER=clang++-" SENSORIUM_LLVM_VERSION;

// A command that fails, or does not print what is `expected`, throws.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  fs::path operator/(const fs::path& name) const { return root_ / name; }
  void Write(const fs::path& name, const std::string& text) const;
  // Builds workload.c in `build`, as the targets `plain`, `profiled`, `xray` and `debug`.
  void BuildWorkload() const;

  std::string Run(const Arguments& command, const std::string& expected = "") const;
  double Seconds(const Arguments& command, const std::string& expected = "") const;
  double PeakMegabytes(Arguments command) const;

 private:
  fs::path root_;
};

double Time(const std::function<void()>& work);
double Median(std::vector<double> values);

// One line of the report: a ratio or an amount, beside its target if it has one.
void Report(const std::string& measure, const std::string& result, const std::string& target = "");

}  // namespace sensorium::bench
