// What it takes to start a program in the view.
#pragma once

#include <cstddef>

namespace sensorium::view {

// The first line of a script, as the kernel reads it.
struct Interpreter {
  const char* path;      // Null if the file is no script.
  const char* argument;  // Null if it has none.
  char line[256];
};

// These two take a real path.
void ReadInterpreter(const char* file, Interpreter& interpreter);
// True for a program that does not go through libc for its files: it is static, or written in Go.
bool NeedsTracer(const char* file);

// Whether the kernel alone would not start this program in the view, so that in-view has to.
bool NeedsInView(const char* program);

// The room that EnterView needs for these variables, in bytes.
size_t EnvironmentSize(char* const* variables);
// Makes in `room` a copy of the variables under which a program is in the view, and its loader
// finds the layer's libraries. `room` is aligned for pointers.
char* const* EnterView(char* const* variables, void* room);

}  // namespace sensorium::view
