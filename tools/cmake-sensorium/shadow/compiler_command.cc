#include "tools/cmake-sensorium/shadow/compiler_command.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/strings/str_split.h"
#include "query/base/shell_words.h"

namespace sensorium::driver {
namespace {

constexpr int kMaxResponseFileDepth = 16;

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool StartsWithOneOf(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [word](auto prefix) { return word.starts_with(prefix); });
}

bool TakesNextWord(std::string_view word) {
  return word.starts_with("-X") ||
         IsOneOf(word, {"-o",           "-x",         "-D",
                        "-U",           "-I",         "-L",
                        "-l",           "-B",         "-F",
                        "-T",           "-e",         "-u",
                        "-z",           "-MF",        "-MT",
                        "-MQ",          "-MJ",        "-include",
                        "-include-pch", "-imacros",   "-isystem",
                        "-iquote",      "-idirafter", "-iprefix",
                        "-iwithprefix", "-isysroot",  "-iwithprefixbefore",
                        "-cxx-isystem", "--sysroot",  "-target",
                        "-arch",        "-mllvm",     "--param",
                        "--config",     "-rpath",     "-resource-dir"});
}

// These carry a path, a macro or words for another tool, and mean the same to every compiler.
bool IsCommonGround(std::string_view word) {
  return StartsWithOneOf(word, {"-o", "-x", "-D", "-U", "-I", "-L", "-l", "-B", "-T", "-M", "-i",
                                "-Wl,", "-Wp,", "--sysroot=", "--target="});
}

bool GeneratesNoCode(std::string_view word) {
  return IsOneOf(word, {"-E", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help"});
}

std::optional<Language> LanguageOf(const fs::path& input, std::string_view forced,
                                   Language driver) {
  if (IsOneOf(forced, {"c", "c-header"})) return Language::kC;
  if (IsOneOf(forced, {"c++", "c++-header", "c++-module"})) return Language::kCxx;
  if (forced != "none") return std::nullopt;
  const std::string extension = input.extension();
  if (extension == ".c") return driver;
  if (IsOneOf(extension, {".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP", ".CXX",
                          ".cppm", ".ccm", ".cxxm", ".c++m"})) {
    return Language::kCxx;
  }
  return std::nullopt;
}

void AppendExpanded(const std::string& word, const fs::path& directory, int depth, Arguments& out) {
  constexpr std::string_view kSanitize = "-fsanitize=";
  if (word.starts_with(kSanitize)) {
    const Arguments names = absl::StrSplit(word.substr(kSanitize.size()), ',');
    for (const std::string& name : names) out.push_back(std::string(kSanitize) + name);
    return;
  }
  if (word.starts_with('@') && depth < kMaxResponseFileDepth) {
    if (const std::optional<std::string> text = ReadFile(directory / word.substr(1))) {
      for (const std::string& inner : SplitWords(*text)) {
        AppendExpanded(inner, directory, depth + 1, out);
      }
      return;
    }
  }
  out.push_back(word);
}

}  // namespace

bool CompilerCommand::HasFlag(std::string_view flag) const {
  return std::ranges::any_of(flags, [&](size_t position) { return words[position] == flag; });
}

CompilerCommand ParseCompilerCommand(const Arguments& arguments, Language driver,
                                     const fs::path& directory) {
  CompilerCommand command;
  for (const std::string& word : arguments) AppendExpanded(word, directory, 0, command.words);

  std::string forced_language = "none";
  bool has_input = false;
  bool stops_before_linking = false;
  for (size_t i = 0; i < command.words.size(); ++i) {
    const std::string& word = command.words[i];
    if (TakesNextWord(word)) {
      if (++i < command.words.size() && word == "-x") forced_language = command.words[i];
      if (i < command.words.size() && word == "-o") command.output = command.words[i];
    } else if (word.starts_with("-x")) {
      forced_language = word.substr(2);
    } else if (GeneratesNoCode(word)) {
      command.generates_code = false;
    } else if (IsOneOf(word, {"-c", "-S", "--precompile"})) {
      stops_before_linking = true;
    } else if (word == "-" || !word.starts_with('-')) {
      has_input = true;
      const std::optional<Language> language = LanguageOf(word, forced_language, driver);
      command.compiles_c |= language == Language::kC;
      command.compiles_cxx |= language == Language::kCxx;
    } else if (!IsCommonGround(word)) {
      command.flags.push_back(i);
    }
  }
  command.generates_code &= has_input;
  command.links = command.generates_code && !stops_before_linking;
  if (command.generates_code && std::ranges::count(command.words, "-c") != 0 &&
      std::ranges::count(command.words, "-S") == 0) {
    command.object = command.output;
  }
  return command;
}

}  // namespace sensorium::driver
