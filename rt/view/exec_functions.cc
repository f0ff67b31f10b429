// libc's functions that start programs, as a process in the view gets them. Each keeps the new
// program in the view, whatever environment it is given.
#include <alloca.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdlib>

#include "rt/abi/view.h"
#include "rt/argument_list.h"
#include "rt/view/next_function.h"
#include "rt/view/programs.h"

namespace sensorium::view {

using Texts = char* const*;

int Execve(const char* path, Texts arguments, Texts variables) SENSORIUM_STANDS_IN_FOR(execve);
int Execvpe(const char* name, Texts arguments, Texts variables) SENSORIUM_STANDS_IN_FOR(execvpe);
int Execv(const char* path, Texts arguments) SENSORIUM_STANDS_IN_FOR(execv);
int Execvp(const char* name, Texts arguments) SENSORIUM_STANDS_IN_FOR(execvp);
int Execl(const char* path, const char* first, ...) SENSORIUM_STANDS_IN_FOR(execl);
int Execlp(const char* name, const char* first, ...) SENSORIUM_STANDS_IN_FOR(execlp);
int Execle(const char* path, const char* first, ...) SENSORIUM_STANDS_IN_FOR(execle);
int Spawn(pid_t* child, const char* path, const void* actions, const void* attributes,
          Texts arguments, Texts variables) SENSORIUM_STANDS_IN_FOR(posix_spawn);
int Spawnp(pid_t* child, const char* name, const void* actions, const void* attributes,
           Texts arguments, Texts variables) SENSORIUM_STANDS_IN_FOR(posix_spawnp);

namespace {

constinit NextFunction g_execve("execve");
constinit NextFunction g_execvpe("execvpe");
constinit NextFunction g_spawn("posix_spawn");
constinit NextFunction g_spawnp("posix_spawnp");

// The loader's lock may be held for good in the child of a fork.
__attribute__((constructor)) void FindExecFunctions() {
  g_execve.Find();
  g_execvpe.Find();
}

bool IsInView() {
  const Settings* settings = CurrentSettings();
  return settings != nullptr && (!settings->is_build || IsBuildRunning());
}

// Calls `start` with the program, arguments and variables to use.
template <typename Start>
int StartInView(const char* path, Texts arguments, Texts variables, Start start) {
  if (!IsInView()) return static_cast<int>(start(path, arguments, variables));
  void* room = alloca(EnvironmentSize(variables));
  variables = EnterView(variables, room);
  if (!NeedsInView(path)) {
    return static_cast<int>(WithRealPath(
        AT_FDCWD, path, {}, [&](const char* real) { return start(real, arguments, variables); }));
  }
  const char* installation = CurrentSettings()->installation;
  auto* in_view =
      static_cast<char*>(alloca(rt::Length(installation) + sizeof abi::kViewProgram + 1));
  rt::AppendText(rt::AppendText(rt::AppendText(in_view, installation), "/"), abi::kViewProgram);
  size_t count = 0;
  while (arguments != nullptr && arguments[count] != nullptr) ++count;
  auto** all = static_cast<const char**>(alloca((count + 3) * sizeof(char*)));
  all[0] = in_view;
  all[1] = path;
  for (size_t i = 0; i < count; ++i) all[i + 2] = arguments[i];
  all[count + 2] = nullptr;
  return static_cast<int>(start(in_view, const_cast<Texts>(all), variables));
}

// The same for a name that libc would look for on PATH, where it does not see the layer.
template <typename Start>
int SearchAndStart(const char* name, Texts arguments, Texts variables, Start start) {
  const char* directories = std::getenv("PATH");
  const size_t name_size = rt::Length(name);
  bool is_path = name_size == 0;
  for (size_t i = 0; i < name_size; ++i) is_path |= name[i] == '/';
  if (is_path || !IsInView()) return StartInView(name, arguments, variables, start);
  if (directories == nullptr) directories = "/bin:/usr/bin";
  auto* candidate = static_cast<char*>(alloca(rt::Length(directories) + name_size + 3));
  for (const char* rest = directories;; ++rest) {
    char* end = candidate;
    while (*rest != '\0' && *rest != ':') *end++ = *rest++;
    rt::AppendText(rt::AppendText(end, end == candidate ? "./" : "/"), name);
    const long found = WithRealPath(AT_FDCWD, candidate, {}, [](const char* real) -> long {
      const long as_directory = OwnCall(arch::kSysOpen, real, O_PATH | O_DIRECTORY | O_CLOEXEC);
      OwnCall(SYS_close, as_directory);
      return as_directory < 0 && OwnCall(arch::kSysAccess, real, X_OK) == 0 ? 1 : 0;
    });
    if (found != 0) return StartInView(candidate, arguments, variables, start);
    if (*rest == '\0') return static_cast<int>(start(name, arguments, variables));
  }
}

}  // namespace

int Execve(const char* path, Texts arguments, Texts variables) {
  return StartInView(path, arguments, variables, [](auto... given) { return g_execve(given...); });
}

int Execvpe(const char* name, Texts arguments, Texts variables) {
  return SearchAndStart(name, arguments, variables,
                        [](auto... given) { return g_execvpe(given...); });
}

int Execv(const char* path, Texts arguments) { return Execve(path, arguments, environ); }
int Execvp(const char* name, Texts arguments) { return Execvpe(name, arguments, environ); }

SENSORIUM_EXEC_WITH_LIST(Execl, Execve, false)
SENSORIUM_EXEC_WITH_LIST(Execlp, Execvpe, false)
SENSORIUM_EXEC_WITH_LIST(Execle, Execve, true)

int Spawn(pid_t* child, const char* path, const void* actions, const void* attributes,
          Texts arguments, Texts variables) {
  return StartInView(path, arguments, variables, [&](const char* program, auto... lists) {
    return g_spawn(child, program, actions, attributes, lists...);
  });
}

int Spawnp(pid_t* child, const char* name, const void* actions, const void* attributes,
           Texts arguments, Texts variables) {
  return SearchAndStart(name, arguments, variables, [&](const char* program, auto... lists) {
    return g_spawnp(child, program, actions, attributes, lists...);
  });
}

}  // namespace sensorium::view
