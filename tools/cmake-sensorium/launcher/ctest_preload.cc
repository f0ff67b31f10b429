// lib/sensorium/libsensorium-ctest.so, which is preloaded into ctest.
//
// ctest has the project's own commands, so it finds or misses each program as it always does. The
// launcher goes in at the last moment, when ctest starts the program that it found.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/launcher/ctest_variables.h"

#define SENSORIUM_IN_PLACE_OF(name) __asm__(#name) __attribute__((visibility("default")))

namespace sensorium::driver {

using Texts = char* const*;

int ExecProgram(const char* path, Texts arguments, Texts variables) SENSORIUM_IN_PLACE_OF(execve);
int ExecOnPath(const char* name, Texts arguments) SENSORIUM_IN_PLACE_OF(execvp);
int SpawnProgram(pid_t* child, const char* path, const void* actions, const void* attributes,
                 Texts arguments, Texts variables) SENSORIUM_IN_PLACE_OF(posix_spawn);
int SpawnOnPath(pid_t* child, const char* name, const void* actions, const void* attributes,
                Texts arguments, Texts variables) SENSORIUM_IN_PLACE_OF(posix_spawnp);

namespace {

using Words = std::vector<std::string>;

// Looked up at the start, since the loader's lock may be held for good in the child of a fork.
const auto g_execve = reinterpret_cast<decltype(&ExecProgram)>(dlsym(RTLD_NEXT, "execve"));
const auto g_execvpe = reinterpret_cast<decltype(&ExecProgram)>(dlsym(RTLD_NEXT, "execvpe"));
const auto g_spawn = reinterpret_cast<decltype(&SpawnProgram)>(dlsym(RTLD_NEXT, "posix_spawn"));
const auto g_spawnp = reinterpret_cast<decltype(&SpawnProgram)>(dlsym(RTLD_NEXT, "posix_spawnp"));
const char* const g_own_path = [] {
  Dl_info library = {};
  dladdr(&g_execve, &library);
  return library.dli_fname;
}();
// The launcher's libraries are found as the driver's were, whatever a test sets.
const char* const g_library_path = std::getenv("LD_LIBRARY_PATH");

Words WordsOf(Texts texts) {
  Words words;
  for (; texts != nullptr && *texts != nullptr; ++texts) words.emplace_back(*texts);
  return words;
}

std::vector<char*> PointerList(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string ValueIn(const Words& variables, const std::string& name) {
  for (const std::string& variable : variables) {
    if (variable.starts_with(name + "=")) return variable.substr(name.size() + 1);
  }
  return "";
}

// The variables that the program would have had from ctest alone.
Words WithoutOurs(const Words& variables) {
  constexpr std::string_view kPreload = "LD_PRELOAD=";
  const std::string own = g_own_path;
  Words kept;
  for (std::string variable : variables) {
    const size_t at = variable.starts_with(kPreload) ? variable.find(own) : std::string::npos;
    if (at != std::string::npos) {
      variable.erase(at, own.size() + 1);  // With the colon after it, or else that before it.
      if (at == variable.size() && at > kPreload.size()) variable.pop_back();
      if (variable == kPreload) continue;
    }
    if (!variable.starts_with(kCtestVariablePrefix)) kept.push_back(variable);
  }
  return kept;
}

// If not, ctest has to meet that error itself.
bool CanStart(const char* program) {
  std::array<char, 256> start = {};
  if (access(program, X_OK) != 0) return false;
  const int file = open(program, O_RDONLY | O_CLOEXEC);
  const bool is_read = read(file, start.data(), start.size() - 1) > 0;
  close(file);
  const std::string line = start.data();
  const size_t first = line.find_first_not_of(" \t", 2);
  if (!is_read || !line.starts_with("#!") || first == std::string::npos || line[first] == '\n')
    return true;
  return access(line.substr(first, line.find_first_of(" \t\n", first) - first).c_str(), X_OK) == 0;
}

Words LauncherCommand(const std::string& prefix, const std::string& hex_name, const char* program,
                      const Words& arguments) {
  Words command(1);
  for (const char letter : prefix) {
    letter == kEndOfWord ? void(command.emplace_back()) : command.back().push_back(letter);
  }
  for (size_t at = 0; at + 1 < hex_name.size(); at += 2) {
    unsigned char byte = 0;
    std::from_chars(&hex_name[at], &hex_name[at + 2], byte, 16);
    command.back().push_back(static_cast<char>(byte));
  }
  command.emplace_back(program);
  command.insert(command.end(), arguments.begin() + 1, arguments.end());
  return command;
}

template <typename Start>
int StartProgram(const char* program, Texts given_arguments, Texts given_variables, Start start) {
  const Words given = WordsOf(given_variables);
  const std::string launcher = ValueIn(given, kLauncherVariable);
  const std::string test = ValueIn(given, kTestVariable);
  Words arguments = WordsOf(given_arguments);
  Words variables = WithoutOurs(given);
  if (!launcher.empty() && !test.empty() && !arguments.empty() && CanStart(program)) {
    arguments = LauncherCommand(launcher, test, program, arguments);
    program = arguments[0].c_str();
    for (std::string& variable : variables) variable.insert(variable.begin(), kForTheTest);
    if (g_library_path != nullptr)
      variables.push_back(std::string("LD_LIBRARY_PATH=") + g_library_path);
  }
  return start(program, PointerList(arguments).data(), PointerList(variables).data());
}

}  // namespace

int ExecProgram(const char* path, Texts arguments, Texts variables) {
  return StartProgram(path, arguments, variables, g_execve);
}

int ExecOnPath(const char* name, Texts arguments) {
  return StartProgram(name, arguments, environ, g_execvpe);
}

int SpawnProgram(pid_t* child, const char* path, const void* actions, const void* attributes,
                 Texts arguments, Texts variables) {
  return StartProgram(path, arguments, variables, [&](const char* program, auto... lists) {
    return g_spawn(child, program, actions, attributes, lists...);
  });
}

int SpawnOnPath(pid_t* child, const char* name, const void* actions, const void* attributes,
                Texts arguments, Texts variables) {
  return StartProgram(name, arguments, variables, [&](const char* program, auto... lists) {
    return g_spawnp(child, program, actions, attributes, lists...);
  });
}

}  // namespace sensorium::driver
