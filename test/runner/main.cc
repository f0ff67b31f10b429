// Builds one test program as a CMake project, records it with the real binaries and checks the
// answers written in its comments.
//
// usage: program-runner SOURCE VARIANT BIN_DIR

#include <re2/re2.h>
#include <sys/resource.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "query/base/files.h"
#include "query/base/process.h"
#include "test/runner/mcp_parity.h"
#include "test/runner/project.h"
#include "test/runner/script.h"
#include "test/runner/trace_invariants.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, std::string> kVariantFlags = {
    {"O0", "-O0"},
    {"O2", "-O2"},
    {"libc++", "-O1 -stdlib=libc++"},
    {"static", "-static"},
    {"other-clang", "-O1"},
    {"lto", "-O2 -flto=thin -fuse-ld=lld"},
    {"asan", "-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all"},
    {"dfsan", "-g -O0 -fsanitize=dataflow"},
    {"msan", "-g -O0 -fsanitize=memory"},
    {"tsan", "-g -O1 -fsanitize=thread"},
};

class Session {
 public:
  Session(fs::path root, std::string bin_dir)
      : root_(std::move(root)), bin_dir_(std::move(bin_dir)), source_(root_ / "project") {}

  bool SetUp(const fs::path& program, const Script& script, const std::string& flags) {
    fs::create_directories(source_ / "build");
    return WriteProject(program, script, source_).ok() &&
           Check({.command = absl::StrCat(
                      "export CC=$(cmake-sensorium flags --compiler); CXX=$CC++ CFLAGS='", flags,
                      "' CXXFLAGS='", flags, "' cmake -G Ninja .."),
                  .status = 0,
                  .expectations = {}});
  }

  bool Check(const Step& step) {
    std::vector<std::string> faults;
    const Outcome outcome =
        step.compares_with_plain ? Record(step.command, faults) : Shell(step.command);
    if ((step.status || !step.compares_with_plain) && outcome.status != step.status.value_or(0)) {
      faults.push_back(absl::StrCat("exit ", outcome.status, ", not ", step.status.value_or(0)));
    }
    const std::string text = outcome.out + outcome.err;
    for (const auto& [pattern, count] : step.expectations) {
      const RE2 expression("(?m)" + pattern);
      std::string scratch = text;
      const int found = RE2::GlobalReplace(&scratch, expression, "");
      if (!expression.ok() || (count ? found != *count : found == 0)) {
        faults.push_back(absl::StrCat(found, " matches of: ", pattern));
      }
    }
    if (!faults.empty())
      std::cerr << "$ " << step.command << '\n' << text.substr(0, 12'000) << '\n';
    for (const std::string& fault : faults) std::cerr << "FAILED: " << fault << '\n';
    return faults.empty();
  }

  // In every store, since a step may name one of its own.
  bool CheckTraces(bool are_expected) const {
    bool holds = true;
    bool found = false;
    for (const fs::path& trace :
         fs::recursive_directory_iterator(root_, fs::directory_options::skip_permission_denied)) {
      if (trace.parent_path().filename() != "traces") continue;
      found = true;
      for (const std::string& rule : BrokenInvariants(trace)) {
        std::cerr << "FAILED: in " << trace.filename() << ", " << rule << '\n';
        holds = false;
      }
    }
    if (found != are_expected) {
      std::cerr
          << (found ? "FAILED: the steps should have left no trace\n"
                    : "FAILED: the steps left no trace; if that is right, say `// traces: none`\n");
    }
    return holds && found == are_expected;
  }

  bool CheckThroughMcp() const {
    const std::vector<std::string> faults =
        McpDisagreements(root_ / "store", [this](const std::string& line) { return Shell(line); });
    for (const std::string& fault : faults) std::cerr << "FAILED: " << fault << '\n';
    return faults.empty();
  }

 private:
  Outcome Shell(const std::string& command) const {
    Outcome outcome;
    const auto status = sensorium::RunCommand(
        {.arguments = {"bash", "-c", absl::StrCat("exec 2>../../stderr\n", command)},
         .directory = source_ / "build",
         .environment = {{"SENSORIUM_DIR", root_ / "store"},
                         {"SENSORIUM_NO_INVOCATION_LOG", std::nullopt},
                         {"PATH", bin_dir_ + ":" + sensorium::GetEnvironment("PATH")}},
         .on_output = [&](std::string_view chunk) { outcome.out += chunk; }});
    if (status.ok()) outcome.status = status->AsShellStatus();
    outcome.err = sensorium::ReadFile(root_ / "stderr").value_or("");
    return outcome;
  }

  Outcome Record(const std::string& command, std::vector<std::string>& faults) const {
    std::string options = command;
    std::string arguments;
    RE2::FullMatch(command, "(.*?) ?-- (.*)", &options, &arguments);
    if (const Outcome build = Shell("ninja"); build.status != 0) faults.push_back(build.out);
    const Outcome plain = Shell(absl::StrCat("./app ", arguments));
    Outcome recorded = Shell(absl::StrCat("cmake-sensorium run ", options, " app -- ", arguments));
    if (plain.out != recorded.out || plain.status != recorded.status) {
      faults.push_back(absl::StrCat("recorded, it exits ", recorded.status,
                                    "; plainly built, it exits ", plain.status, " and prints:\n",
                                    plain.out, plain.err));
    }
    return recorded;
  }

  const fs::path root_;
  const std::string bin_dir_;
  const fs::path source_;
};

int Run(const fs::path& program, const std::string& variant, const std::string& bin_dir) {
  const absl::StatusOr<Script> script = ParseScript(sensorium::ReadFile(program).value_or(""));
  std::string root = fs::temp_directory_path() / "sensorium-program-XXXXXX";
  if (!script.ok() || !kVariantFlags.contains(variant) || mkdtemp(root.data()) == nullptr) {
    std::cerr << "cannot run " << program << " as " << variant << ": " << script.status() << '\n';
    return 2;
  }
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  Session session(root, bin_dir);
  bool passed = session.SetUp(program, *script, kVariantFlags.at(variant));
  for (const Step& step : script->steps) passed = passed && session.Check(step);
  if (program.parent_path().filename() == "corpus") passed = passed && session.CheckThroughMcp();
  passed = session.CheckTraces(script->leaves_traces) && passed;
  if (passed) fs::remove_all(root);
  if (!passed) std::cerr << "The project and its store are kept in " << root << '\n';
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace sensorium::test

int main(int argc, char** argv) {
  return argc == 4 ? sensorium::test::Run(argv[1], argv[2], argv[3]) : 2;
}
