#include "tools/cmake-sensorium/commands/options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/status.h"
#include "query/completion/completer.h"
#include "tools/cmake-sensorium/commands/option_checks.h"
#include "tools/cmake-sensorium/commands/settings_file.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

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
  app.add_option("--retain", raw.retain,
                 "cases stores every case as it runs and reruns none; all stores every call "
                 "(default: auto)")
      ->check(CLI::IsMember({"auto", "cases", "all"}));
  app.add_option("--max-bytes", raw.max_bytes, "The ceiling on spools plus traces (default: 4G)")
      ->type_name("SIZE");
  app.add_option("--store-limit", options.store_limit,
                 "Afterwards, delete old traces until the store fits, as `sensorium gc` does")
      ->type_name("SIZE");
}

void AddTracingOptions(CLI::App& app, ShadowOptions& shadow) {
  AddRepeatable(app, "--include", shadow.include, "GLOB", "Also trace these files");
  AddRepeatable(app, "--exclude", shadow.exclude, "GLOB", "Do not trace these files");
  AddRepeatable(app, "--type-view,--text-view", shadow.text_views, "TYPE:KEY=MEMBER,...",
                "Show this type as text, elements, one value or some of its fields");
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

std::string Footer(const std::string& note, const std::vector<std::string>& examples) {
  return absl::StrCat(note, note.empty() ? "" : "\n\n", "Examples:\n  cmake-sensorium ",
                      absl::StrJoin(examples, "\n  cmake-sensorium "));
}

std::string VersionLine() {
  const absl::StatusOr<Installation> installation = FindInstallation();
  if (!installation.ok()) return "cmake-sensorium " SENSORIUM_VERSION;
  return absl::StrCat("cmake-sensorium " SENSORIUM_VERSION " (for Clang ",
                      ReadWantedClang(*installation).major, ")");
}

// Gives `command` the project's own options, where it takes them and the command line is silent.
absl::Status ApplySettings(CLI::App& command, RawValues& raw, Options& options) {
  const ProjectLocation typed = options.location;
  const absl::StatusOr<Project> project = ReadProject(typed.directory);
  const bool is_build_tree = project.ok() && !project->build_dir.empty();
  fs::path source_dir = project.ok() ? project->source_dir : Normalized(".");
  if (options.subcommand == Subcommand::kFlags) source_dir = Normalized(options.flags.root);
  // Those that change no recording go on working while the file has a mistake.
  if (command.get_option_no_throw("--focus") == nullptr &&
      command.get_option_no_throw("-B") == nullptr) {
    return absl::OkStatus();
  }
  SENSORIUM_ASSIGN(const std::vector<Setting> settings, ReadSettings(source_dir));
  for (const Setting& setting : settings) {
    CLI::Option* option = command.get_option_no_throw(setting.option);
    const bool chooses_tree = setting.option == "-B" || setting.option == "--preset";
    if (option == nullptr || setting.values.empty()) continue;
    if (chooses_tree && (is_build_tree || !typed.preset.empty())) continue;
    if (setting.option == "-D") {
      // Each variable is an option of its own, and the last value wins.
      raw.definitions.insert(raw.definitions.begin(), setting.values.begin(), setting.values.end());
    } else if (option->count() == 0) {
      try {
        option->add_result(setting.values)->run_callback();
      } catch (const CLI::Error& error) {
        return Problem(absl::StrCat(setting.place, ": ", error.what()), kSeeHelp);
      }
    } else {
      continue;
    }
    if (const absl::Status status = CheckValues(raw, options); !status.ok()) {
      return absl::Status(status.code(), absl::StrCat(setting.place, ": ", status.message()));
    }
    for (const std::string& value : setting.values) {
      options.from_settings.insert(options.from_settings.end(), {setting.option, value});
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::variant<Options, TextToPrint>> ParseCommandLine(const Arguments& arguments) {
  Options options;
  options.as_typed = arguments;
  RawValues raw;

  CLI::App app("Builds a CMake project with probes and records what its programs do.",
               "cmake-sensorium");
  app.set_version_flag("--version", VersionLine);
  app.footer(Footer("A project can keep options in sensorium.toml; the command line wins.",
                    {"test -B build", "run -B build mytool -- input.txt", "exec -- make check"}));
  app.require_subcommand(0, 1);
  const auto add = [&](const char* name, Subcommand subcommand, const char* help,
                       const std::string& footer) -> CLI::App& {
    return *app.add_subcommand(name, help)->footer(footer)->callback([&options, subcommand] {
      options.subcommand = subcommand;
    });
  };
  CLI::App& test =
      add("test", Subcommand::kTest, "Build, run ctest and record each process",
          Footer("Other options, and everything after --, go to ctest.",
                 {"test -B build -j4 --output-on-failure",
                  "test --preset dev -R parser --case Parse.Empty", "test --focus shop::Total"}));
  AddRecordingOptions(test, options, raw);
  test.add_flag("--explain", options.explain, "Then run `sensorium explain` on the first failure");
  test.allow_extras();
  CLI::App& run = add(
      "run", Subcommand::kRun, "Build, run and record one executable target",
      Footer("Everything after -- goes to the program.",
             {"run -B build mytool -- input.txt", "run --retain all --test-fn 'test_*' checks"}));
  AddRecordingOptions(run, options, raw);
  run.add_option("TARGET", options.run_target, "The target")->required();

  AddRecordingOptions(add("build", Subcommand::kBuild, "Only build",
                          Footer("", {"build -B build", "build --target mytool --focus parse"})),
                      options, raw);
  CLI::App& exec =
      add("exec", Subcommand::kExec, "Record a command that starts programs built with probes",
          Footer("The command follows --.",
                 {"exec -- make check", "exec --focus parse -- mpirun -n 4 ./solver"}));
  AddRetentionOptions(exec, options, raw);

  AddFlagsOptions(
      add("flags", Subcommand::kFlags, "Print the flags that give another build system the probes",
          Footer("",
                 {"flags --compiler", "flags --compile --root . --focus parse", "flags --link"})),
      options);
  add("convert", Subcommand::kConvert, "Turn leftover spools into traces",
      Footer("", {"convert", "convert ./spools"}))
      .add_option("SPOOL_DIR", options.spool_dir,
                  "A directory of spools (default: all in the store)");
  add("snapshot", Subcommand::kSnapshot, "Write a trace of a recorded program that is running",
      Footer("", {"snapshot", "snapshot 4242"}))
      .add_option("PID", options.pid,
                  "The program, or the driver or launcher above it (default: all that is running)")
      ->check(CLI::Range(1, std::numeric_limits<pid_t>::max()).description(""));
  AddLookOptions(*add("look", Subcommand::kLook, "For sensorium tail and anatomy", "").group(""),
                 options.look);
  AddLocationOptions(
      add("clean", Subcommand::kClean, "Remove the shadow tree and its leftover spools",
          Footer("", {"clean -B build"})),
      options.location);

  const completion::Completer completer(app);
  if (const auto offer = completer.Offer(arguments)) return TextToPrint{*offer};

  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(Arguments(std::make_reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return TextToPrint{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return TextToPrint{absl::StrCat(version.what(), "\n")};
  } catch (const CLI::ParseError& error) {
    return Problem(error.what(), kSeeHelp);
  }
  if (const auto script = completer.Script()) return TextToPrint{*script};
  if (app.get_subcommands().empty()) {
    return Problem("give a command: test, run, build, exec, flags, snapshot, convert or clean",
                   kSeeHelp);
  }
  options.passed_on = test.remaining();
  if (separator != arguments.end()) {
    options.passed_on.insert(options.passed_on.end(), separator + 1, arguments.end());
  }
  SENSORIUM_TRY(CheckValues(raw, options));
  SENSORIUM_TRY(ApplySettings(*app.get_subcommands().front(), raw, options));
  SENSORIUM_TRY(CheckCombination(options));
  return options;
}

}  // namespace sensorium::driver
