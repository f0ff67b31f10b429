// lib/sensorium/in-view PROGRAM ARGUMENT0 [ARGUMENT...]
//
// Becomes a program, in the view that abi::kViewVariable names. It does what the kernel would do
// with a file of the layer's, and has the program traced if no library can serve it.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "rt/view/programs.h"
#include "rt/view/redirect.h"
#include "rt/view/tracer.h"

namespace sensorium::view {
namespace {

constexpr int kCannotStart = 126;  // As a shell has it.
constexpr int kMostInterpreters = 4;

std::string RealPathOf(const std::string& path) {
  Place place;
  const char* real = Redirect(place, DirectoryLink(AT_FDCWD).text(), path.c_str(), {});
  return real == nullptr ? path : real;
}

// Not libc's function, since this process may have the preloaded library.
int ExecFile(const std::string& file, std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  std::vector<char*> room(EnvironmentSize(environ) / sizeof(char*) + 1);
  return static_cast<int>(
      -OwnCall(SYS_execve, file.c_str(), pointers.data(), EnterView(environ, room.data())));
}

// A script is given to its interpreter under the user's path, which it may look around from.
int Become(const std::string& program, std::vector<std::string> arguments, int interpreters) {
  const std::string file = RealPathOf(program);
  Interpreter interpreter;
  ReadInterpreter(file.c_str(), interpreter);
  int error = ELOOP;
  if (interpreter.path == nullptr) {
    if (NeedsTracer(file.c_str()) && !StartTracer()) {
      std::fprintf(stderr,
                   "sensorium: error: %s is a static or Go program, so it takes ptrace to keep it "
                   "from writing to your files, and ptrace is not allowed here\n"
                   "  Allow ptrace, or use a dynamically linked build of that program.\n",
                   program.c_str());
      return kCannotStart;
    }
    error = ExecFile(file, arguments);
    if (error == ENOEXEC) interpreter = {"/bin/sh", nullptr, {}};
  }
  if (interpreter.path == nullptr || interpreters == kMostInterpreters) {
    std::fprintf(stderr, "sensorium: cannot start %s: %s\n", program.c_str(), std::strerror(error));
    return kCannotStart;
  }
  arguments[0] = program;
  if (interpreter.argument != nullptr) arguments.insert(arguments.begin(), interpreter.argument);
  arguments.insert(arguments.begin(), interpreter.path);
  return Become(interpreter.path, std::move(arguments), interpreters + 1);
}

}  // namespace
}  // namespace sensorium::view

int main(int argc, char** argv) {
  if (argc < 3 || sensorium::view::CurrentSettings() == nullptr) {
    std::fputs("sensorium: in-view is for cmake-sensorium to run\n", stderr);
    return sensorium::view::kCannotStart;
  }
  return sensorium::view::Become(argv[1], {argv + 2, argv + argc}, 0);
}
