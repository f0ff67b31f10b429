#include "query/model/cpp/cpp.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/model/cpp/raises.h"
#include "query/trace/qualname.h"
#include "query/trace/stored_meta.h"

namespace sensorium::lang {
namespace {

constexpr char kDriver[] = "cmake-sensorium";

// A stored call's spool records and its rows in the trace, with room for large values.
constexpr double kBytesPerStoredCall = 1024;
constexpr double kGibibyte = 1024.0 * 1024 * 1024;
constexpr double kDefaultMaxBytes = 4 * kGibibyte;
constexpr double kLargestAdvisedBytes = 16 * kGibibyte;
// A hang whose end nobody saw is known only to have lasted until its last record.
constexpr double kShortestRerunSeconds = 2;

// A command line of the driver's, open to changes.
class DriverCommand {
 public:
  // `argv` holds at least the program and its subcommand.
  explicit DriverCommand(const std::vector<std::string>& argv) : subcommand_(argv[1]) {
    const auto separator = std::find(argv.begin() + 2, argv.end(), "--");
    arguments_.assign(argv.begin() + 2, separator);
    passed_on_.assign(separator, argv.end());
  }

  bool RunsCtest() const { return subcommand_ == "test"; }

  bool Has(const std::string& option) const {
    return std::ranges::any_of(arguments_, [&](const std::string& word) {
      return word == option || word.starts_with(option + "=");
    });
  }

  void Remove(const std::string& option) { RemoveFrom(arguments_, option); }

  void RemoveCtestOptions(std::initializer_list<const char*> options) {
    for (const char* option : options) {
      RemoveFrom(arguments_, option);
      RemoveFrom(passed_on_, option);
    }
  }

  void AddForCtest(const std::vector<std::string>& words) {
    std::vector<std::string>& last = passed_on_.empty() ? arguments_ : passed_on_;
    last.insert(last.end(), words.begin(), words.end());
  }

  // New options go first, since `run` takes none after its target.
  void Add(const std::string& option, const std::string& value) {
    if (value.starts_with('-')) {
      added_.push_back(absl::StrCat(option, "=", value));
    } else {
      added_.insert(added_.end(), {option, value});
    }
  }

  void Set(const std::string& option, const std::string& value) {
    Remove(option);
    Add(option, value);
  }

  void SetAll(const std::string& option, const std::vector<std::string>& values) {
    Remove(option);
    for (const std::string& value : values) Add(option, value);
  }

  void SelectOnlyTest(const std::string& name) {
    RemoveCtestOptions({"-R", "--tests-regex", "-I", "--tests-information"});
    std::erase(arguments_, "--rerun-failed");
    std::erase(passed_on_, "--rerun-failed");
    std::string pattern = "^";
    for (const char c : name) {
      if (std::string_view(R"(\^$.|?*+()[])").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
    AddForCtest({"-R", pattern + "$"});
  }

  std::vector<std::string> Argv() const {
    std::vector<std::string> argv = {kDriver, subcommand_};
    for (const auto* words : {&added_, &arguments_, &passed_on_}) {
      argv.insert(argv.end(), words->begin(), words->end());
    }
    return argv;
  }

 private:
  // Removes `--option value` and `--option=value`; for a short option, `-Ovalue` too.
  static void RemoveFrom(std::vector<std::string>& words, const std::string& option) {
    const std::string joined = option.starts_with("--") ? option + "=" : option;
    for (auto word = words.begin(); word != words.end();) {
      if (*word == option) {
        word = words.erase(word, word + 1 == words.end() ? word + 1 : word + 2);
      } else {
        word = word->starts_with(joined) ? words.erase(word) : word + 1;
      }
    }
  }

  std::string subcommand_;
  std::vector<std::string> added_;
  std::vector<std::string> arguments_;
  std::vector<std::string> passed_on_;  // From `--` on.
};

// The ceiling that storing `calls` needs, if it is above the one that the run had.
std::optional<std::string> HigherCeiling(const trace::RunMeta& meta, int64_t calls) {
  const double ceiling = meta.max_bytes ? static_cast<double>(*meta.max_bytes) : kDefaultMaxBytes;
  double needed = static_cast<double>(calls) * kBytesPerStoredCall;
  if (meta.HitLimit("max_bytes")) needed = std::max(needed, 2 * ceiling);
  if (needed <= ceiling) return std::nullopt;
  return absl::StrCat(std::llround(std::ceil(needed / kGibibyte)), "G");
}

void Grant(const RerecordOptions& wanted, const trace::RunMeta& meta, DriverCommand& command) {
  if (wanted.stored_calls) {
    // Without a framework every case still runs, and --case alone picks the one to store.
    if (!wanted.task || (!command.Has("--test-fn") && meta.cases_inferred_from.empty()))
      command.Set("--retain", "all");
    if (const auto ceiling = HigherCeiling(meta, *wanted.stored_calls)) {
      command.Set("--max-bytes", *ceiling);
    }
  }
  std::vector<std::string> focus = meta.focus;
  for (const std::string& spec : wanted.focus) {
    if (std::ranges::count(focus, spec) > 0) continue;
    focus.push_back(spec);
    command.Add("--focus", spec);
  }
  if (wanted.task) {
    command.Remove("--task");
    command.Set("--case", *wanted.task);
  }
  if (const auto& test = meta.ctest_test; test && command.RunsCtest()) {
    command.SelectOnlyTest(*test);
  }
}

}  // namespace

const Spelling& Cpp::spelling() const {
  static constexpr Spelling kSpelling = {
      .yes = "true", .no = "false", .null = "nullptr", .quote = '"', .no_result = "void"};
  return kSpelling;
}

std::string Cpp::FamilyName(const std::string& qualname) const {
  return trace::WithoutTemplateArguments(qualname);
}

std::optional<std::string> Cpp::DescribeDeparture(const trace::Exception& cause,
                                                  std::optional<int64_t> line) const {
  const std::string at = line > 0 ? absl::StrCat(" at L", line.value_or(0)) : "";
  if (cause.kind == "abandoned") return absl::StrCat("abandoned (destroyed", at, ")");
  if (cause.kind == "unrecorded") return "ended; how was not recorded";
  for (const char* way : {"longjmp", "pthread_exit", "exit", "exec"}) {
    if (cause.kind == way) return absl::StrCat("left by ", way, at);
  }
  return std::nullopt;
}

void Cpp::VisitRaises(trace::Reader& reader, const trace::Outline& outline, EventRange range,
                      RaiseVisitor visit) const {
  const NextRaise next_thrown = JudgeCppExceptions(reader, outline, range);
  const NextRaise next_error = JudgeCppErrorValues(reader, range);
  std::optional<Raise> thrown = next_thrown();
  for (std::optional<Raise> error = next_error(); error; error = next_error()) {
    for (; thrown && thrown->origin.id < error->origin.id; thrown = next_thrown()) visit(*thrown);
    visit(*error);
  }
  for (; thrown; thrown = next_thrown()) visit(*thrown);
}

std::vector<std::string> Cpp::InvocationCommand(const trace::RunListing& meta) const {
  std::vector<std::string> argv = meta.driver_command;
  if (!argv.empty()) argv.front() = std::filesystem::path(argv.front()).filename();
  return argv;
}

std::string Cpp::FocusSpec(const trace::RunMeta& /*meta*/, const trace::Code& code) const {
  // A lambda is focused along with the function around it.
  const std::string family = FamilyName(code.qualname);
  return family.substr(0, family.find("::<lambda"));
}

std::optional<std::string> Cpp::RerecordCommand(const trace::RunMeta& meta,
                                                const RerecordOptions& wanted) const {
  if (static_cast<double>(wanted.stored_calls.value_or(0)) * kBytesPerStoredCall >
      std::max(kLargestAdvisedBytes, static_cast<double>(meta.max_bytes.value_or(0))))
    return std::nullopt;
  std::vector<std::string> argv = meta.driver_command;
  std::optional<std::string> directory = meta.driver_cwd;
  if (argv.size() < 2 || argv[1] == "convert") {
    // The program was started by hand.
    argv = meta.argv;
    if (argv.empty()) return std::nullopt;
    argv.front() = meta.exe.value_or(argv.front());
    argv.insert(argv.begin(), {kDriver, "exec", "--"});
    for (const std::string& spec : meta.focus) {
      argv.insert(argv.begin() + 2, {"--focus", spec});
    }
    directory = meta.cwd;
  }
  DriverCommand command(argv);
  command.Remove("--refocus-of");
  Grant(wanted, meta, command);
  return absl::StrCat(directory ? "cd " + text::ShellWord(*directory) + " && " : "",
                      text::ShellCommand(command.Argv()));
}

std::optional<std::vector<std::string>> Cpp::RerunCommand(const trace::RunMeta& meta,
                                                          const Rerun& rerun) const {
  const std::vector<std::string>& argv = meta.driver_command;
  if (argv.size() < 2) return std::nullopt;
  DriverCommand command(argv);
  command.Set("--refocus-of", rerun.original);
  command.SetAll("--focus", rerun.focus);
  if (rerun.window) command.Set("--window", *rerun.window);
  if (meta.include.is_recorded) command.SetAll("--include", meta.include);
  if (meta.exclude.is_recorded) command.SetAll("--exclude", meta.exclude);
  if (rerun.build_dir) {
    command.Remove("--preset");
    command.Remove("--shadow");
    command.Set("-B", *rerun.build_dir);
  }
  if (meta.incomplete) {
    const double seconds = meta.launch_seconds.value_or(0) * meta.timeout_scale.value_or(1);
    command.Set("--stop-after", absl::StrCat(std::ceil(std::max(seconds, kShortestRerunSeconds))));
  }
  if (command.RunsCtest()) {
    // The test is to run once, and the reports of the whole suite are to stay as they are.
    command.RemoveCtestOptions(
        {"--repeat", "--repeat-until-fail", "-O", "--output-log", "--output-junit"});
    if (meta.run_by_build && !command.Has("-N")) command.AddForCtest({"-N"});
  }
  Grant({.task = rerun.task}, meta, command);
  return command.Argv();
}

std::vector<std::string> Cpp::InfoKeys() const {
  return {trace::kShownForCpp.begin(), trace::kShownForCpp.end()};
}

}  // namespace sensorium::lang
