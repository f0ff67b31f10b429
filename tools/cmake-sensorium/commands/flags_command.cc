#include "tools/cmake-sensorium/commands/flags_command.h"

#include <iostream>

#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/probe_flags.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

absl::StatusOr<Arguments> WordsFor(const Options& options) {
  SENSORIUM_ASSIGN(const Installation installation, FindInstallation());
  if (options.flags.compiler) {
    SENSORIUM_ASSIGN(const Clang clang, FindClang(installation));
    return Arguments{clang.path};
  }
  Arguments words;
  if (options.flags.compile) {
    const ShadowOptions& traced = options.shadow;
    words = ProbeCompileFlags(installation, {Resolved(options.flags.root),
                                             {},
                                             traced.include,
                                             traced.exclude,
                                             traced.text_views,
                                             traced.focus});
  }
  if (options.flags.link) {
    CompilerCommand link;
    if (options.flags.is_static) link = ParseCompilerCommand({"-static"}, Language::kC, {});
    const Arguments linking = ProbeLinkFlags(installation, link);
    words.insert(words.end(), linking.begin(), linking.end());
  }
  // Builds pass these to steps that need only some, and Meson's checks make that warning an error.
  // Those for linking alone stay such that GCC takes them.
  if (options.flags.compile) {
    words.insert(words.begin(), "--start-no-unused-arguments");
    words.emplace_back("--end-no-unused-arguments");
  }
  return words;
}

}  // namespace

int FlagsCommand(const Options& options) {
  const absl::StatusOr<Arguments> words = WordsFor(options);
  if (!words.ok()) return ReportFailure(words.status());
  std::cout << QuoteWords(*words) << '\n';
  return 0;
}

}  // namespace sensorium::driver
