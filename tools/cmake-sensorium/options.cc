#include "tools/cmake-sensorium/options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "query/trace/quantity.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/errors.h"

namespace sensorium::driver {
namespace {

constexpr char kSeeHelp[] = "See `cmake-sensorium --help` and `cmake-sensorium COMMAND --help`.";
constexpr uint64_t kMinMaxBytes = uint64_t{4} << 20;

// Values that need more checking than CLI11 gives them.
struct RawValues {
  std::vector<std::string> definitions;
  std::string tier = "call";
  std::string retain = "auto";
  std::string max_bytes = "4G";
};

void AddRepeatable(CLI::App& app, const char* name, std::vector<std::string>& values,
                   const char* value_name, const char* help) {
  // One value each time, or it would swallow the target or ctest's arguments.
  app.add_option(name, values, help)->type_name(value_name)->allow_extra_args(false);
}

void AddLocationOptions(CLI::App& app, ProjectLocation& location) {
  app.add_option("-B", location.directory, "Your build tree (default: the current directory)")
      ->type_name("DIR");
  app.add_option("--preset", location.preset, "The build tree of this configure preset")
      ->type_name("NAME");
  app.add_option("--shadow", location.shadow,
                 "Where the shadow tree goes (default: <build>.sensorium)")
      ->type_name("DIR");
}

// Those that need no build.
void AddRetentionOptions(CLI::App& app, Options& options, RawValues& raw) {
  app.add_option("--case,--task", options.case_name, "Run only this test case")->type_name("NAME");
  AddRepeatable(app, "--test-fn", options.test_fns, "GLOB",
                "Treat each call of these functions as a test case");
  AddRepeatable(app, "--focus", options.shadow.focus, "SPEC",
                "Record each statement of fn, ns::fn, ns::Class, ns or file.cpp:fn");
  app.add_option("--window", options.shadow.window,
                 "Record statements only while this function runs")
      ->type_name("QUALNAME");
  app.add_option("--refocus-of", options.refocus_of,
                 "Mark the traces as a rerun of this one, as `sensorium refocus` does")
      ->type_name("RUN");
  app.add_option("--stop-after", options.stop_after,
                 "Kill each recorded test or program that runs longer than this")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e7));
  app.add_option("--tier", raw.tier,
                 "off runs the same binaries and records nothing (default: call)")
      ->check(CLI::IsMember({"off", "call"}));
  app.add_option("--retain", raw.retain, "all stores every call, up to --max-bytes (default: auto)")
      ->check(CLI::IsMember({"auto", "all"}));
  app.add_option("--max-bytes", raw.max_bytes, "The ceiling on spools plus traces (default: 4G)")
      ->type_name("SIZE");
}

void AddTracingOptions(CLI::App& app, ShadowOptions& shadow) {
  AddRepeatable(app, "--include", shadow.include, "GLOB", "Also trace these files");
  AddRepeatable(app, "--exclude", shadow.exclude, "GLOB", "Do not trace these files");
  AddRepeatable(app, "--text-view", shadow.text_views, "TYPE:DATA,SIZE",
                "Show this type's pointer and length as text");
}

void AddFlagsOptions(CLI::App& app, Options& options) {
  FlagsOptions& flags = options.flags;
  app.add_flag("--compile", flags.compile, "Those for compiling");
  CLI::Option* link = app.add_flag("--link", flags.link, "Those for linking");
  app.add_flag("--static", flags.is_static, "For a program that is linked with -static")
      ->needs(link);
  app.add_flag("--compiler", flags.compiler, "Print the Clang that they work with instead")
      ->excludes("--compile", "--link");
  app.add_option("--root", flags.root, "The source directory (default: the current directory)")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory);
  AddRepeatable(app, "--focus", options.shadow.focus, "SPEC",
                "Compile this focus in; `exec --focus` switches it on");
  AddTracingOptions(app, options.shadow);
}

void AddLookOptions(CLI::App& app, LookOptions& look) {
  app.add_option("--at", look.reference, "A run or an invocation (default: all that is running)");
  app.add_flag("--follow", look.follow, "Look again until it has ended");
  app.add_flag("--with-ended", look.with_ended, "Also the processes that have ended");
}

void AddRecordingOptions(CLI::App& app, Options& options, RawValues& raw) {
  AddLocationOptions(app, options.location);
  ShadowOptions& shadow = options.shadow;
  AddRepeatable(app, "-D", raw.definitions, "VAR=VALUE", "A cache entry for the shadow tree only");
  app.add_option("--config", shadow.configuration,
                 "The configuration of a multi-config tree (default: Debug)")
      ->type_name("NAME");
  AddRepeatable(app, "--target", options.targets, "NAME", "Build only these targets");
  AddTracingOptions(app, shadow);
  AddRetentionOptions(app, options, raw);
  app.add_option("--timeout-scale", shadow.timeout_scale,
                 "Multiplies the project's test and discovery timeouts (default: 4)")
      ->type_name("N");
}

absl::Status ApplyRawValues(const RawValues& raw, Options& options) {
  options.record = raw.tier != "off";
  options.retain_all = raw.retain == "all";
  const absl::StatusOr<uint64_t> max_bytes = ParseMaxBytes(raw.max_bytes);
  if (!max_bytes.ok()) return max_bytes.status();
  options.max_bytes = *max_bytes;
  for (const std::string& text : raw.definitions) {
    const auto definition = ParseDefinition(text);
    if (!definition) {
      return Problem(absl::StrCat("-D ", text, " has no value"), "Write -D VAR=VALUE.");
    }
    options.shadow.definitions.insert_or_assign(definition->first, definition->second);
  }
  return absl::OkStatus();
}

absl::Status CheckValues(const Options& options) {
  const double scale = options.shadow.timeout_scale;
  if (std::isnan(scale) || scale < 0.01 || scale > 10000) {
    return Problem(absl::StrCat("--timeout-scale ", scale, " is out of range"),
                   "Give a factor from 0.01 to 10000.");
  }
  static const RE2 kTextView(".+:[^:,]+,[^:,]+");
  for (const std::string& view : options.shadow.text_views) {
    if (RE2::FullMatch(view, kTextView)) continue;
    return Problem(absl::StrCat("--text-view ", view, " does not name a type and two members"),
                   "Write it like leveldb::Slice:data_,size_.");
  }
  static const RE2 kSpec(R"([^\x00-\x1f]*[^\x00-\x20][^\x00-\x1f]*)", RE2::Latin1);
  for (const std::string& spec : options.shadow.focus) {
    if (RE2::FullMatch(spec, kSpec)) continue;
    return Problem(absl::StrCat("--focus '", absl::CEscape(spec), "' is not a name"),
                   "Write fn, ns::fn, ns::Class, ns or file.cpp:fn.");
  }
  if (!options.shadow.window.empty() && options.shadow.focus.empty()) {
    return Problem(absl::StrCat("--window ", options.shadow.window, " has no focus to narrow"),
                   "Add --focus with the functions whose statements you want.");
  }
  for (const std::string& word : options.passed_on) {
    // ctest would ignore these, and the trace would silently lack what was asked for.
    if (options.subcommand == Subcommand::kTest && RE2::FullMatch(word, "--(focus|window)(=.*)?")) {
      return Problem(absl::StrCat(word, " is not an option of ctest"), "Write it before --.");
    }
  }
  if (options.subcommand == Subcommand::kExec && options.passed_on.empty()) {
    return Problem("`exec` has no command to run", "Write it after --.");
  }
  const FlagsOptions& flags = options.flags;
  if (options.subcommand == Subcommand::kFlags && !flags.compile && !flags.link &&
      !flags.compiler) {
    return Problem("`flags` was not told which", "Give --compile, --link or --compiler.");
  }
  const bool takes_more = options.subcommand == Subcommand::kExec ||
                          options.subcommand == Subcommand::kTest ||
                          options.subcommand == Subcommand::kRun;
  if (!takes_more && !options.passed_on.empty()) {
    return Problem("only `test`, `run` and `exec` take arguments after --", kSeeHelp);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<uint64_t> ParseMaxBytes(const std::string& text) {
  const absl::StatusOr<int64_t> bytes = trace::ParseBytes(text);
  if (bytes.ok() && std::cmp_greater_equal(*bytes, kMinMaxBytes)) return *bytes;
  const absl::string_view fault = bytes.ok() ? "is too small" : bytes.status().message();
  return Problem(absl::StrCat("--max-bytes ", text, " ", fault),
                 "Give a whole number with K, M or G, at least 4M.");
}

absl::StatusOr<std::variant<Options, Information>> ParseCommandLine(const Arguments& arguments) {
  Options options;
  options.as_typed = arguments;
  RawValues raw;

  CLI::App app("Builds a CMake project with probes and records what its programs do.",
               "cmake-sensorium");
  app.set_version_flag(
      "--version", "cmake-sensorium " SENSORIUM_VERSION " (for Clang " SENSORIUM_LLVM_VERSION ")");
  app.require_subcommand(0, 1);
  const auto add = [&](const char* name, Subcommand subcommand, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&options, subcommand] {
      options.subcommand = subcommand;
    });
  };
  CLI::App& test = add("test", Subcommand::kTest, "Build, run ctest and record each process");
  AddRecordingOptions(test, options, raw);
  test.allow_extras()->footer("Other options, and everything after --, go to ctest.");
  CLI::App& run = add("run", Subcommand::kRun, "Build, run and record one executable target");
  AddRecordingOptions(run, options, raw);
  run.add_option("TARGET", options.run_target, "The target")->required();
  run.footer("Everything after -- goes to the program.");
  AddRecordingOptions(add("build", Subcommand::kBuild, "Only build"), options, raw);
  CLI::App& exec =
      add("exec", Subcommand::kExec, "Record a command that starts programs built with probes");
  AddRetentionOptions(exec, options, raw);
  exec.footer("The command follows --.");
  AddFlagsOptions(
      add("flags", Subcommand::kFlags, "Print the flags that give another build system the probes"),
      options);
  add("convert", Subcommand::kConvert, "Turn leftover spools into traces")
      .add_option("SPOOL_DIR", options.spool_dir,
                  "A directory of spools (default: all in the store)");
  add("snapshot", Subcommand::kSnapshot, "Write a trace of a recorded program that is running")
      .add_option("PID", options.pid,
                  "The program, or the driver or launcher above it (default: all that is running)")
      ->check(CLI::Range(1, std::numeric_limits<pid_t>::max()).description(""));
  AddLookOptions(*add("look", Subcommand::kLook, "For sensorium tail and anatomy").group(""),
                 options.look);
  AddLocationOptions(
      add("clean", Subcommand::kClean, "Remove the shadow tree and its leftover spools"),
      options.location);

  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(Arguments(std::make_reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return Information{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Information{absl::StrCat(version.what(), "\n")};
  } catch (const CLI::ParseError& error) {
    return Problem(error.what(), kSeeHelp);
  }
  if (app.get_subcommands().empty()) {
    return Problem("give a command: test, run, build, exec, flags, snapshot, convert or clean",
                   kSeeHelp);
  }
  options.passed_on = test.remaining();
  if (separator != arguments.end()) {
    options.passed_on.insert(options.passed_on.end(), separator + 1, arguments.end());
  }
  SENSORIUM_TRY(ApplyRawValues(raw, options));
  SENSORIUM_TRY(CheckValues(options));
  return options;
}

}  // namespace sensorium::driver
