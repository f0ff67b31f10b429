#include "query/completion/completer.h"

#include <CLI/CLI.hpp>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace sensorium::completion {
namespace {

constexpr char kShell[] = "SHELL";

std::map<std::string, std::string> Scripts() {
  return {
#include "scripts.inc"
  };
}

// Where the words typed so far have led.
struct Position {
  const CLI::App* command = nullptr;
  const CLI::Option* awaits_value = nullptr;
  size_t positionals = 0;
  bool after_separator = false;
};

Position Follow(const CLI::App& app, const Words& typed) {
  Position at{&app};
  for (const std::string& word : typed) {
    if (word == "=" || std::exchange(at.awaits_value, nullptr) != nullptr) continue;
    if (word.starts_with('-')) {
      at.after_separator |= word == "--";
      const CLI::Option* option = at.command->get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_min() > 0) at.awaits_value = option;
      continue;
    }
    const auto named = at.command->get_subcommands(
        [&word](const CLI::App* command) { return command->get_name() == word; });
    if (named.empty()) {
      ++at.positionals;
    } else {
      at = {named.front()};
    }
  }
  return at;
}

// The help spells a choice of values {a,b}.
Words ValuesFor(const CLI::Option& option, const ValuesOf& values_of) {
  const std::string placeholder = option.get_type_name();
  if (const size_t open = placeholder.find('{'); open != std::string::npos) {
    return absl::StrSplit(placeholder.substr(open), absl::ByAnyChar("{,}"), absl::SkipEmpty());
  }
  return values_of ? values_of(placeholder) : Words();
}

Words OptionNames(const CLI::App& command) {
  Words names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // The help leaves it out too.
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
  }
  return names;
}

Words Candidates(const Position& at, const std::string& partial, const ValuesOf& values_of) {
  if (at.after_separator) return {};
  if (at.awaits_value != nullptr) return ValuesFor(*at.awaits_value, values_of);
  Words words;
  if (partial.starts_with('-')) {
    const std::string name = partial.substr(0, partial.find('='));
    const CLI::Option* option = at.command->get_option_no_throw(name);
    if (option == nullptr || name == partial) return OptionNames(*at.command);
    for (const std::string& value : ValuesFor(*option, values_of)) {
      words.push_back(absl::StrCat(name, "=", value));
    }
    return words;
  }
  const auto positionals =
      at.command->get_options([](const CLI::Option* option) { return option->get_positional(); });
  if (at.positionals < positionals.size())
    return ValuesFor(*positionals[at.positionals], values_of);
  if (!positionals.empty() && positionals.back()->get_allow_extra_args()) {
    return ValuesFor(*positionals.back(), values_of);
  }
  for (const CLI::App* command : at.command->get_subcommands(nullptr)) {
    if (!command->get_group().empty()) words.push_back(command->get_name());
  }
  return words;
}

}  // namespace

Completer::Completer(CLI::App& app, ValuesOf values_of)
    : app_(app),
      command_(*app.add_subcommand("completion", "Print a shell's script for completing commands")),
      values_of_(std::move(values_of)) {
  command_.add_option(kShell)->required()->check(CLI::IsMember(Scripts()));
  command_.footer(absl::StrCat("Examples:\n  source <(", app.get_name(), " completion bash)\n  ",
                               app.get_name(), " completion fish | source"));
}

std::optional<std::string> Completer::Offer(const Words& arguments) const {
  if (arguments.size() < 2 || arguments.front() != "--complete") return std::nullopt;
  // Bash makes three words of --tier=off.
  const std::string partial = arguments.back() == "=" ? "" : arguments.back();
  const Position at = Follow(app_, {arguments.begin() + 1, arguments.end() - 1});
  std::string lines;
  for (const std::string& word : Candidates(at, partial, values_of_)) {
    if (word.starts_with(partial)) absl::StrAppend(&lines, word, "\n");
  }
  return lines;
}

std::optional<std::string> Completer::Script() const {
  if (!command_.parsed()) return std::nullopt;
  return Scripts().at(command_.get_option(kShell)->as<std::string>());
}

}  // namespace sensorium::completion
