#include "test/unit/driver/workspace.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace sensorium::driver {
namespace {

fs::path MakeTemporaryDirectory() {
  std::string pattern = fs::temp_directory_path() / "sensorium-driver-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) std::abort();
  return Resolved(pattern);
}

}  // namespace

// Every test has a space and a letter outside ASCII in its paths.
WorkspaceTest::WorkspaceTest()
    : root_(MakeTemporaryDirectory()),
      source_(root_ / "søme project"),
      build_(source_ / "build"),
      shadow_(source_ / "build.sensorium"),
      store_(root_ / "store"),
      driver_(SENSORIUM_DRIVER),
      environment_{
          {"SENSORIUM_DIR", store_},        {"HOME", root_}, {"XDG_CACHE_HOME", root_ / "cache"},
          {"CCACHE_DIR", root_ / "ccache"}, {"CC", "gcc"},   {"CXX", "g++"}} {
  for (const char* name : {"CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_GENERATOR", "CMAKE_BUILD_TYPE",
                           "CTEST_PARALLEL_LEVEL", "CTEST_OUTPUT_ON_FAILURE", "GTEST_FILTER"}) {
    environment_[name] = std::nullopt;
  }
  fs::create_directories(build_);
}

WorkspaceTest::~WorkspaceTest() { RemoveAll(root_).IgnoreError(); }

void WorkspaceTest::Write(const fs::path& name, const std::string& contents) const {
  fs::create_directories((source_ / name).parent_path());
  ASSERT_EQ(UpdateFile(source_ / name, contents), absl::OkStatus());
}

void WorkspaceTest::WriteProject(const std::string& languages, const std::string& body) const {
  Write("CMakeLists.txt", absl::StrCat("cmake_minimum_required(VERSION 3.20)\nproject(sample ",
                                       languages, ")\nenable_testing()\n", body, "\n"));
}

void WorkspaceTest::Configure(const Arguments& arguments) const {
  Arguments command = {"cmake", "-S", source_, "-B", build_};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Outcome outcome = Run(command);
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

Outcome WorkspaceTest::Run(const Arguments& arguments) const {
  const fs::path errors = root_ / "stderr";
  Command command{{"sh", "-c", R"(exec "$@" 2>"$0")", errors}, build_, environment_};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const absl::StatusOr<CapturedOutput> output = CaptureOutput(command);
  if (!output.ok()) return {.out = "", .err = output.status().ToString()};
  return {output->status.AsShellStatus(), output->text, ReadFile(errors).value_or("")};
}

Outcome WorkspaceTest::Driver(Arguments arguments) const {
  arguments.insert(arguments.begin(), driver_);
  return Run(arguments);
}

Outcome WorkspaceTest::Shell(const std::string& script) const {
  const std::string path =
      absl::StrCat(driver_.parent_path().string(), ":", GetEnvironment("PATH"));
  return Run({"env", "PATH=" + path, "sh", "-c", script});
}

std::string WorkspaceTest::RunApp(Arguments options) const {
  options.insert(options.begin(), {"run", "app"});
  const Outcome outcome = Driver(options);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::map<fs::path, std::string> WorkspaceTest::Snapshot(const fs::path& directory) const {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_regular_file() || IsWithin(entry.path(), shadow_)) continue;
    files[entry.path()] = absl::StrCat(entry.last_write_time().time_since_epoch().count(), " ",
                                       std::hash<std::string>()(ReadFile(entry).value_or("")));
  }
  return files;
}

fs::path WorkspaceTest::UseCopyOfDriver() {
  const fs::path prefix = root_ / "an installation";
  fs::create_directories(prefix / "bin");
  fs::create_directories(prefix / "lib");
  fs::copy(driver_.parent_path() / "../lib/sensorium", prefix / "lib/sensorium",
           fs::copy_options::recursive);
  fs::copy(driver_, prefix / "bin");
  driver_ = prefix / "bin" / driver_.filename();
  return prefix / "lib/sensorium";
}

}  // namespace sensorium::driver
