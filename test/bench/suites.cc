// What building and testing a whole project costs, against a plain Clang build of it.

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/files.h"
#include "query/trace/store/store.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"
#include "tools/cmake-sensorium/shadow/cmake_cache.h"

namespace sensorium::bench {
namespace {

constexpr int kRounds = 3;
constexpr char kGoogleTestProject[] = R"(cmake_minimum_required(VERSION 3.20)
project(samples CXX)
enable_testing()
file(GLOB samples suite/samples/sample[124].cc suite/samples/sample[1-8]_unittest.cc)
add_executable(samples suite/src/gtest-all.cc suite/src/gtest_main.cc ${samples})
target_include_directories(samples PRIVATE suite suite/include)
add_test(NAME samples COMMAND samples --gtest_repeat=20)
)";

// ctest's own report of its time.
double TestSeconds(const std::string& output) {
  constexpr std::string_view kLabel = "Total Test time (real) =";
  return std::stod(output.substr(output.rfind(kLabel) + kLabel.size()));
}

void Measure(const Scratch& scratch, const fs::path& source, Arguments options,
             const Arguments& traced) {
  options.insert(options.begin(), {"cmake", "-G", "Ninja", "-S", source, "-B", "plain"});
  options.insert(options.end(), {kUseClangForC, kUseClangForCxx});
  const auto driver = [&traced](Arguments command) {
    command.insert(command.begin(), kDriver);
    command.insert(command.end(), {"-B", "plain"});
    command.insert(command.end(), traced.begin(), traced.end());
    return command;
  };
  const double plain_build =
      scratch.Seconds(options) + scratch.Seconds({"cmake", "--build", "plain"});
  const double probed_build = scratch.Seconds(driver({"build"}));

  std::vector<double> plain;
  std::vector<double> recorded;
  std::vector<double> off;
  std::vector<double> off_tests;
  std::vector<double> idle;
  for (int round = 0; round < kRounds; ++round) {
    fs::remove_all(scratch / "store");
    plain.push_back(scratch.Seconds({"ctest", "--test-dir", "plain"}));
    recorded.push_back(scratch.Seconds(driver({"test"})));
    std::string output;
    off.push_back(Time([&] { output = scratch.Run(driver({"test", "--tier", "off"})); }));
    off_tests.push_back(TestSeconds(output));
    idle.push_back(scratch.Seconds(driver({"build"})));
  }
  const trace::Store store(scratch / "store");
  const auto processes = static_cast<double>(ListDirectory(store.TracesDirectory()).size());
  const double ctest = Median(plain);
  const auto against = [](double seconds, double base) {
    return absl::StrFormat("%7.2f  %.2f times", seconds, seconds / base);
  };
  Report("configure and build, plain", absl::StrFormat("%7.2f", plain_build));
  Report("cmake-sensorium build", against(probed_build, plain_build), "at most 1.3");
  Report("ctest, plain", absl::StrFormat("%7.2f", ctest));
  Report("cmake-sensorium test, conversion included", against(Median(recorded), ctest),
         absl::StrFormat("at most %.2f s", 2 * ctest + 0.5));
  Report("its traces, in MB",
         absl::StrFormat("%7.1f", static_cast<double>(store.BytesOfTraces()) / kMegabyte),
         absl::StrFormat("at most %.1f", 20 + (48 * processes / 1024)));
  Report("the driver with nothing to build", absl::StrFormat("%7.2f", Median(idle)),
         "at most 0.03 s");
  Report("cmake-sensorium test --tier off", against(Median(off), ctest),
         absl::StrFormat("at most %.2f s", 1.2 * ctest + 0.03));
  Report("the same, only its ctest", against(Median(off_tests), ctest));
}

}  // namespace

void MeasureOwnSuite() {
  std::cout << "seconds for GoogleTest's samples, with the framework traced\n";
  const Scratch scratch;
  scratch.Write("project/CMakeLists.txt", kGoogleTestProject);
  fs::copy("/usr/src/googletest/googletest", scratch / "project/suite",
           fs::copy_options::recursive);
  Measure(scratch, "project", {}, {"--include", "suite"});
}

void MeasureSuite(const fs::path& build_tree) {
  const driver::CMakeCache cache =
      driver::ParseCMakeCache(sensorium::ReadFile(build_tree / "CMakeCache.txt").value_or(""));
  Arguments options;
  for (const auto& [name, entry] : cache) {
    const bool is_option =
        entry.type == "BOOL" || entry.type == "STRING" || entry.type == "UNINITIALIZED";
    if (is_option && name.find("_COMPILER") == std::string::npos)
      options.push_back(driver::DefinitionArgument(name, entry));
  }
  const fs::path source = driver::CacheValue(cache, "CMAKE_HOME_DIRECTORY");
  std::cout << "seconds for " << source.string() << '\n';
  Measure(Scratch(), source, options, {});
}

}  // namespace sensorium::bench
