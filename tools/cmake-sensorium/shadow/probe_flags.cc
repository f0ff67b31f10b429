#include "tools/cmake-sensorium/shadow/probe_flags.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

namespace {

// So that a word needs no quotes, which $(...) would not remove and each build tool reads its own
// way.
std::string PercentEncoded(const std::string& value) {
  std::string encoded;
  for (const unsigned char byte : value) {
    if (absl::ascii_isalnum(byte) || absl::StrContains("/._-:", static_cast<char>(byte))) {
      encoded += static_cast<char>(byte);
    } else {
      absl::StrAppend(&encoded, "%", absl::Hex(byte, absl::kZeroPad2));
    }
  }
  return encoded;
}

// Unlike -Wl it takes a comma, and unlike -Xlinker it is one word, which Meson cannot part.
std::string ForLinker(const std::string& argument) { return "--for-linker=" + argument; }

}  // namespace

Arguments ProbeCompileFlags(const Installation& installation, const ProbeSettings& settings) {
  // Valgrind before 3.20 cannot read Clang's DWARF 5. The pass finds a test's checks by the names
  // of its blocks and variables.
  Arguments flags = {"-gline-tables-only",
                     "-fdebug-default-version=4",
                     "-fno-discard-value-names",
                     "-fplugin=" + installation.version_check().string(),
                     "-fplugin=" + installation.plugin().string(),
                     "-fpass-plugin=" + installation.pass().string()};
  const auto add = [&flags](const char* key, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      flags.push_back(absl::StrCat("-fplugin-arg-sensorium-", key, "=", PercentEncoded(value)));
    }
  };
  add("root", {settings.root});
  add("work-tree", {WorkTreeOf(settings.root)});
  add("build", settings.build_dirs);
  add("include", settings.include);
  add("exclude", settings.exclude);
  add("text-view", settings.text_views);
  add("focus", settings.focus);
  return flags;
}

Arguments ProbeLinkFlags(const Installation& installation, const CompilerCommand& link) {
  if (link.HasFlag("-r")) return {};
  if (link.HasFlag("-static") || link.HasFlag("--static") || link.HasFlag("-static-pie")) {
    return {"-Wl,--push-state,--whole-archive", ForLinker(installation.static_runtime()),
            "-Wl,--pop-state", "@" + installation.static_link_flags().string()};
  }
  // A program with no probes of its own needs the runtime too, for the libraries that it loads.
  Arguments flags = {"-Wl,--push-state,--no-as-needed", ForLinker(installation.shared_runtime())};
  // LLVM's unwinder crashes when pthread_exit meets one of the landing pads that the pass adds.
  if (link.HasFlag("-stdlib=libc++")) flags.emplace_back("-lgcc_s");
  flags.insert(flags.end(),
               {"-Wl,--pop-state", ForLinker("-rpath=" + installation.directory.string())});
  return flags;
}

}  // namespace sensorium::driver
