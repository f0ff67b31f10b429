#include "tools/cmake-sensorium/shadow/clang.h"

#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/process.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr char kOverrideVariable[] = "SENSORIUM_CLANG";

// Empty if `program` is not a Clang.
std::string VersionOf(const fs::path& program) {
  static const RE2 kVersion(R"(clang version (\d+\.[\d.]*))");
  const absl::StatusOr<CapturedOutput> output = CaptureOutput({{program, "--version"}});
  std::string version;
  if (output.ok() && output->status.ok()) RE2::PartialMatch(output->text, kVersion, &version);
  return version;
}

// Starting Clang takes longer than all else that a command with nothing to build does.
std::string RememberedVersionOf(const fs::path& program, const fs::path& state_dir) {
  const fs::path note = state_dir / "clang-version";
  const std::string key = absl::StrCat(program.string(), " ",
                                       ModificationTime(program).time_since_epoch().count(), " ");
  if (const std::string text = ReadFile(note).value_or(""); text.starts_with(key))
    return text.substr(key.size());
  std::string version = VersionOf(program);
  if (!version.empty()) ReplaceFile(note, key + version).IgnoreError();
  return version;
}

fs::path FindTool(const char* name, const fs::path& clang, const std::string& major) {
  fs::path beside = Resolved(clang).parent_path() / name;
  return IsFile(beside) ? beside : FindOnPath(absl::StrCat(name, "-", major));
}

std::vector<fs::path> Candidates(const std::string& chosen, const WantedClang& wanted) {
  if (chosen.empty()) {
    return {wanted.directory / "clang", FindOnPath("clang-" + wanted.major), FindOnPath("clang")};
  }
  return {absl::StrContains(chosen, '/') ? Normalized(chosen) : FindOnPath(chosen)};
}

}  // namespace

WantedClang ReadWantedClang(const Installation& installation) {
  const std::pair<std::string, std::string> lines =
      absl::StrSplit(ReadFile(installation.wanted_clang()).value_or(""), '\n');
  return {lines.first, lines.second};
}

absl::StatusOr<Clang> FindClang(const Installation& installation, const fs::path& state_dir) {
  const WantedClang wanted = ReadWantedClang(installation);
  const std::string chosen = GetEnvironment(kOverrideVariable);
  std::string cause = "no matching Clang: the probes need Clang " + wanted.major;
  if (!chosen.empty()) absl::StrAppend(&cause, "; ", kOverrideVariable, " is ", chosen);
  for (const fs::path& candidate : Candidates(chosen, wanted)) {
    // A compiler cache posing as Clang would not notice that the pass has changed.
    if (!IsFile(candidate) || Resolved(candidate).filename() == "ccache") continue;
    // Any other could be a script, which stays the same while what it starts changes.
    const bool is_plain = candidate.parent_path() == wanted.directory && IsDirectory(state_dir);
    const std::string version =
        is_plain ? RememberedVersionOf(candidate, state_dir) : VersionOf(candidate);
    if (version.starts_with(wanted.major + ".")) {
      return Clang{candidate, version, FindTool("llvm-symbolizer", candidate, wanted.major),
                   FindTool("clang-scan-deps", candidate, wanted.major)};
    }
    absl::StrAppend(&cause, "; ", candidate.string(), " is ",
                    version.empty() ? "not Clang" : "version ", version);
  }
  return Problem(cause, absl::StrCat("Install it (apt install clang-", wanted.major,
                                     "), or give its path in ", kOverrideVariable, "."));
}

std::vector<std::string> BorrowedOpenMpFlags(const fs::path& clang, bool links) {
  const fs::path own = Resolved(clang).parent_path().parent_path();
  std::vector<std::string> flags;
  if (Exists(own / "lib/libomp.so")) return flags;
  for (const fs::path& other : ListDirectory(own.parent_path())) {
    if (!other.filename().string().starts_with("llvm-") || !Exists(other / "lib/libomp.so"))
      continue;
    for (const fs::path& resources : ListDirectory(other / "lib/clang")) {
      if (!Exists(resources / "include/omp.h")) continue;
      flags = {"--start-no-unused-arguments", "-idirafter", resources / "include",
               "--end-no-unused-arguments"};
      if (links) flags.push_back("-L" + (other / "lib").string());
    }
  }
  return flags;
}

}  // namespace sensorium::driver
