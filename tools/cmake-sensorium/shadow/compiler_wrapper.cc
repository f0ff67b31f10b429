#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/shell_words.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/shadow/probe_flags.h"

namespace sensorium::driver {
namespace {

constexpr ptrdiff_t kFixedSettings = 6;

bool MakesWarningsErrors(const std::string& flag) {
  return flag.starts_with("-Werror") || flag == "-pedantic-errors" || flag == "--pedantic-errors";
}

bool RemovesLineTables(const std::string& flag) {
  return flag == "-g0" || flag == "-ggdb0" || flag == "-s";
}

// The compiler would then be given preprocessed text, to which no listener can be added.
bool SavesTemporaries(const std::string& flag) {
  return flag.starts_with("-save-temps") || flag.starts_with("--save-temps");
}

// Symbols stay, and may stay undefined: unlike GCC, Clang links no sanitizer into a library.
Arguments WithoutUnwantedLinkerOptions(const Arguments& words) {
  static const RE2 kUnwanted("-s|-S|--strip-(all|debug)|--fatal-warnings|--?no-undefined|-z,?defs");
  static const RE2 kInList(absl::StrCat(",(?:", kUnwanted.pattern(), "),"));
  Arguments kept;
  for (const std::string& word : words) {
    const std::string previous = kept.empty() ? "" : kept.back();
    if ((previous == "-Xlinker" && RE2::FullMatch(word, kUnwanted)) ||
        (previous == "-z" && word == "defs") || (previous == "-Wl,-z" && word == "-Wl,defs")) {
      kept.pop_back();
    } else if (word.starts_with("-Wl,")) {
      std::string list = word + ",";
      while (RE2::Replace(&list, kInList, ",")) {
      }
      list.pop_back();
      if (list != "-Wl") kept.push_back(list);
    } else {
      kept.push_back(word);
    }
  }
  return kept;
}

// A program cannot hold both GCC's runtime for a sanitizer and Clang's.
Arguments WithClangsSanitizers(Arguments words) {
  for (const auto& [library, flag] : {std::pair{"-lasan", "-fsanitize=address"},
                                      {"-lubsan", "-fsanitize=undefined"},
                                      {"-ltsan", "-fsanitize=thread"},
                                      {"-llsan", "-fsanitize=leak"}}) {
    std::ranges::replace(words, library, flag);
  }
  return words;
}

Arguments WordsWithout(const CompilerCommand& command,
                       const std::function<bool(const std::string&)>& is_dropped) {
  Arguments words;
  for (size_t i = 0; i < command.words.size(); ++i) {
    if (std::ranges::binary_search(command.flags, i) && is_dropped(command.words[i])) continue;
    words.push_back(command.words[i]);
  }
  return words;
}

void Append(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

Arguments Preamble(const WrapperSettings& settings, const CompilerCommand& command) {
  const bool is_cxx = settings.driver == Language::kCxx;
  Arguments arguments = {settings.clang};
  if (is_cxx) arguments.emplace_back("--driver-mode=g++");
  const bool own_language_only = command.compiles_cxx == is_cxx && command.compiles_c != is_cxx;
  if (own_language_only && !settings.default_standard.empty()) {
    arguments.push_back(settings.default_standard);
  }
  return arguments;
}

}  // namespace

std::string WrapperScript(const WrapperSettings& settings, const std::string& probes_version) {
  Arguments words = {settings.installation.compiler_wrapper(),
                     settings.clang,
                     settings.driver == Language::kC ? "c" : "c++",
                     settings.installation.directory,
                     settings.shadow_dir,
                     settings.flag_cache,
                     settings.default_standard};
  Append(words, settings.probe_flags);
  return absl::StrCat("#!/bin/sh\n# Written by cmake-sensorium. Probes: ", probes_version,
                      "\nexec ", QuoteWords(words), " -- \"$@\"\n");
}

std::string ScannerScriptText(const fs::path& compiler_script, const Clang& clang) {
  if (clang.scanner.empty()) {
    return absl::StrCat("#!/bin/sh\necho 'sensorium: error: C++ modules need clang-scan-deps: ",
                        "apt install clang-tools-", clang.major_version(), "' >&2\nexit 1\n");
  }
  return absl::StrCat("#!/bin/sh\n", kScannerVariable, "=", QuoteWord(clang.scanner.string()),
                      " exec ", QuoteWord(compiler_script.string()), " \"$@\"\n");
}

std::optional<WrapperSettings> ConsumeWrapperSettings(Arguments& arguments) {
  const auto end = std::ranges::find(arguments, "--");
  if (end == arguments.end() || end - arguments.begin() < kFixedSettings) return std::nullopt;
  WrapperSettings settings{.clang = arguments[0],
                           .driver = arguments[1] == "c" ? Language::kC : Language::kCxx,
                           .installation = {arguments[2]},
                           .shadow_dir = arguments[3],
                           .flag_cache = arguments[4],
                           .default_standard = arguments[5],
                           .probe_flags = {arguments.begin() + kFixedSettings, end}};
  arguments.erase(arguments.begin(), end + 1);
  return settings;
}

Arguments BuildArguments(const WrapperSettings& settings, const CompilerCommand& command,
                         const RejectedFlags& rejected_flags) {
  Arguments arguments = Preamble(settings, command);
  if (command.generates_code && (command.compiles_c || command.compiles_cxx)) {
    Append(arguments, settings.probe_flags);
  }

  std::set<std::string> flags;
  for (const size_t position : command.flags) flags.insert(command.words[position]);
  const std::set<std::string> rejected = rejected_flags(flags);
  const Arguments own = WordsWithout(command, [&](const auto& flag) {
    return rejected.contains(flag) || MakesWarningsErrors(flag) || RemovesLineTables(flag) ||
           SavesTemporaries(flag) || flag.ends_with("modules-reduced-bmi");
  });
  Append(arguments, command.links ? WithClangsSanitizers(WithoutUnwantedLinkerOptions(own)) : own);
  // A reduced interface would be written from the functions as the plugin has changed them.
  const bool writes_module = std::ranges::any_of(
      flags, [](const std::string& flag) { return flag.starts_with("-fmodule-output"); });
  if (writes_module && ReadWantedClang(settings.installation).major != "19")
    arguments.emplace_back("-fno-modules-reduced-bmi");
  // After the project's libraries, so that one of theirs named like a libc function is still
  // theirs.
  if (command.links) Append(arguments, ProbeLinkFlags(settings.installation, command));
  // -Wno-everything covers the warnings that Clang makes errors by default and GCC does not;
  // -w covers those that a #pragma makes errors.
  Append(arguments, {"-Wno-everything", "-w"});
  return arguments;
}

Arguments CheckArguments(const WrapperSettings& settings, const CompilerCommand& command,
                         std::multiset<std::string> ambient_flags,
                         const RejectedFlags& rejected_flags) {
  std::set<std::string> flags;
  for (const size_t position : command.flags) {
    if (ambient_flags.contains(command.words[position])) flags.insert(command.words[position]);
  }
  const std::set<std::string> rejected = rejected_flags(flags);
  Arguments arguments = Preamble(settings, command);
  Append(arguments, WordsWithout(command, [&](const std::string& flag) {
           // A further occurrence is the one that the check added.
           const bool is_ambient = !ambient_flags.extract(flag).empty();
           return is_ambient && (rejected.contains(flag) || MakesWarningsErrors(flag));
         }));
  return arguments;
}

std::multiset<std::string> AmbientFlags(const std::string& check_project) {
  static const RE2 kSetFlags(R"re(set\(CMAKE_\w+_FLAGS\w* "((?:[^"\\]|\\.)*)"\))re", RE2::Latin1);
  std::multiset<std::string> flags;
  re2::StringPiece rest(check_project);
  for (std::string value; RE2::FindAndConsume(&rest, kSetFlags, &value);) {
    const std::string text = absl::StrReplaceAll(value, {{"\\\"", "\""}, {"\\\\", "\\"}});
    const Arguments words = ParseCompilerCommand(SplitWords(text), Language::kC, {}).words;
    flags.insert(words.begin(), words.end());
  }
  return flags;
}

}  // namespace sensorium::driver
