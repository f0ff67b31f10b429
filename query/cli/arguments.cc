#include "query/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <set>
#include <sstream>
#include <type_traits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/completion/completer.h"
#include "query/trace/store/store.h"
#include "re2/re2.h"

namespace sensorium::cli {
namespace {

// CLI11 would take `-> 3` for a short option and `++` for the end of a subcommand, and both are
// things to search for. No argument can hold a NUL, so one in front marks a word as plain text.
constexpr char kPlainMark = '\0';

std::string Mark(const std::string& word, const std::set<std::string>& short_flags) {
  const bool is_flag = short_flags.contains(word) || word.starts_with("--");
  return !is_flag && (word.starts_with('-') || word == "++") ? kPlainMark + word : word;
}

std::string Unmark(std::string text) {
  std::erase(text, kPlainMark);
  return text;
}

template <typename Target>
void Assign(const query::Parameter& parameter, const std::string& word, Target& target) {
  if constexpr (std::is_assignable_v<Target&, std::string>) {
    const std::vector<std::string>& choices = parameter.choices;
    if (!choices.empty() && std::ranges::count(choices, word) == 0) {
      throw CLI::ValidationError(absl::StrCat(parameter.name, " takes one of ",
                                              absl::StrJoin(choices, ", "), ", not '", word, "'"));
    }
    target = word;
  } else {
    int64_t number = 0;
    if (!absl::SimpleAtoi(word, &number)) {
      throw CLI::ValidationError(
          absl::StrCat(parameter.name, " takes an integer, not '", word, "'"));
    }
    target = number;
  }
}

void Declare(CLI::App& command, const query::Parameter& parameter, bool* target) {
  command.add_flag(parameter.name, *target, parameter.help);
}

void Declare(CLI::App& command, const query::Parameter& parameter,
             std::vector<std::string>* target) {
  command
      .add_option_function<std::vector<std::string>>(
          parameter.name,
          [target](const std::vector<std::string>& words) {
            for (const std::string& word : words) target->push_back(Unmark(word));
          },
          parameter.help)
      ->type_name(parameter.placeholder)
      ->allow_extra_args(!parameter.name.starts_with('-'));
}

template <typename Target>
void Declare(CLI::App& command, const query::Parameter& parameter, Target* target) {
  std::string help = parameter.help;
  const std::string choices = absl::StrCat("{", absl::StrJoin(parameter.choices, ","), "}");
  if constexpr (std::is_same_v<Target, int64_t>) absl::StrAppend(&help, " (default ", *target, ")");
  command
      .add_option_function<std::string>(
          parameter.alias.empty() ? parameter.name : parameter.name + "," + parameter.alias,
          [&parameter, target](const std::string& word) {
            Assign(parameter, Unmark(word), *target);
          },
          help)
      ->type_name(parameter.choices.empty() ? parameter.placeholder : choices)
      ->multi_option_policy(parameter.name.starts_with('-') ? CLI::MultiOptionPolicy::TakeLast
                                                            : CLI::MultiOptionPolicy::Throw)
      ->required(std::is_same_v<Target, std::string>);
}

// For a shell to offer, the newest first.
std::vector<std::string> RunNames(const std::string& placeholder) {
  if (!placeholder.starts_with("RUN")) return {};
  // A shell puts the word on the command line as it is, and anyone can name a file in the store.
  static const RE2 kPlainWord(R"([\w.-]+)");
  std::vector<std::string> names = {"last"};
  const auto runs = trace::Store(trace::Store::DefaultRoot()).ListRuns();
  if (!runs.ok()) return names;
  for (const trace::StoredRun& run : *runs) {
    if (RE2::FullMatch(run.id, kPlainWord)) names.push_back(run.id);
  }
  std::reverse(names.begin() + 1, names.end());
  return names;
}

absl::Status UsageError(const CLI::App& app, const std::string& problem) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return absl::InvalidArgumentError(absl::StrCat(
      problem, "; see `sensorium ", chosen.empty() ? "" : chosen[0]->get_name() + " ", "--help`"));
}

}  // namespace

absl::StatusOr<ParsedArguments> ParseArguments(const std::vector<std::string>& arguments,
                                               const std::vector<query::Signature>& signatures) {
  CLI::App app("Answers questions about the runs that cmake-sensorium recorded.", "sensorium");
  app.set_version_flag("--version", "sensorium " SENSORIUM_VERSION);
  app.require_subcommand(0, 1);
  const CLI::Option* schema =
      app.add_flag("--schema")->description("Print the JSON Schema of what --json prints");
  app.footer(
      "Exit status: 0 yes, 1 no, 2 the call is wrong, 3 this recording cannot decide.\n\n"
      "Examples:\n  sensorium doctor\n  sensorium tree last --task Suite.Case\n  sensorium view "
      "last");
  std::set<std::string> short_flags = {"-h"};
  for (const query::Signature& signature : signatures) {
    CLI::App& command = *app.add_subcommand(signature.name, signature.summary);
    command.footer("Examples:\n  " + absl::StrJoin(signature.examples, "\n  "));
    for (const query::Parameter& parameter : signature.parameters) {
      std::visit([&](auto* target) { Declare(command, parameter, target); }, parameter.target);
      if (!arguments.empty() && arguments[0] == signature.name) {
        short_flags.insert({parameter.name, parameter.alias});
      }
    }
  }

  const completion::Completer completer(app, RunNames);
  if (const auto offer = completer.Offer(arguments)) return ParsedArguments{std::nullopt, *offer};

  std::vector<std::string> reversed(arguments.size());
  std::ranges::transform(arguments, reversed.rbegin(),
                         [&](const std::string& word) { return Mark(word, short_flags); });
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return ParsedArguments{std::nullopt, text.str()};
  } catch (const CLI::ExtrasError&) {
    return UsageError(app, "not expected: " + Unmark(absl::StrJoin(app.remaining(true), " ")));
  } catch (const CLI::ParseError& error) {
    return UsageError(app, error.what());
  }
  if (const auto script = completer.Script()) return ParsedArguments{std::nullopt, *script};
  if (schema->count() > 0) return ParsedArguments{std::nullopt, "", /*wants_schema=*/true};
  for (size_t index = 0; index < signatures.size(); ++index) {
    if (app.got_subcommand(signatures[index].name)) return ParsedArguments{index, ""};
  }
  return UsageError(app, "name a command, such as `runs`");
}

}  // namespace sensorium::cli
