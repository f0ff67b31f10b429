#include "test/bench/scratch.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/base/files.h"

namespace sensorium::bench {
namespace {

// Both recursive calls must stay calls, so that every recorder sees the same ones.
constexpr char kWorkloadProject[] = R"(cmake_minimum_required(VERSION 3.20)
project(bench C)
add_compile_options(-O2 -fno-optimize-sibling-calls)
foreach(target plain profiled xray debug)
  add_executable(${target} workload.c)
endforeach()
target_compile_options(profiled PRIVATE -pg)
target_link_options(profiled PRIVATE -pg)
target_compile_options(xray PRIVATE -fxray-instrument -fxray-instruction-threshold=1)
target_link_options(xray PRIVATE -fxray-instrument)
target_compile_options(debug PRIVATE -O0 -g)
)";

}  // namespace

Scratch::Scratch() {
  std::string root = fs::temp_directory_path() / "sensorium-bench-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) throw std::runtime_error("cannot create " + root);
  root_ = root;
}

Scratch::~Scratch() { sensorium::RemoveAll(root_).IgnoreError(); }

void Scratch::Write(const fs::path& name, const std::string& text) const {
  fs::create_directories((root_ / name).parent_path());
  const absl::Status written = sensorium::UpdateFile(root_ / name, text);
  if (!written.ok()) throw std::runtime_error(written.ToString());
}

void Scratch::BuildWorkload() const {
  Write("workload/CMakeLists.txt", kWorkloadProject);
  fs::copy(SENSORIUM_WORKLOAD, root_ / "workload");
  Run({"cmake", "-G", "Ninja", "-S", "workload", "-B", "build", kUseClangForC});
  Run({"cmake", "--build", "build"});
  Run({kDriver, "build", "-B", "build", "--target", "plain"});
}

std::string Scratch::Run(const Arguments& command, const std::string& expected) const {
  const auto result = sensorium::CaptureOutput(
      {.arguments = command,
       .directory = root_,
       .environment = {{"SENSORIUM_DIR", root_ / "store"}, {"CCACHE_DISABLE", "1"}}});
  if (result.ok() && result->status.ok() && absl::StrContains(result->text, expected))
    return result->text;
  throw std::runtime_error(absl::StrCat(absl::StrJoin(command, " "), " failed: ",
                                        result.ok() ? result->text : result.status().ToString()));
}

double Scratch::Seconds(const Arguments& command, const std::string& expected) const {
  return Time([&] { Run(command, expected); });
}

double Scratch::PeakMegabytes(Arguments command) const {
  command.insert(command.begin(), {"time", "--format=%M", "--output=peak"});
  Run(command);
  return std::stod(sensorium::ReadFile(root_ / "peak").value_or("")) * 1024 / kMegabyte;
}

double Time(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Report(const std::string& measure, const std::string& result, const std::string& target) {
  std::cout << absl::StrFormat("  %-50s %s%s\n", measure, result,
                               target.empty() ? "" : "  [target: " + target + "]")
            << std::flush;
}

}  // namespace sensorium::bench
