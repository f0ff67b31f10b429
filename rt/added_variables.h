// A child that is given an environment of its own is still recorded, and still sees only that: its
// parent's runtime adds the recording variables, and its own takes them away again.
#pragma once

#include <alloca.h>

#include "rt/process.h"
#include "rt/system.h"

namespace sensorium::rt {

inline constexpr char kAddedNote[] = "SENSORIUM_ADDED=1";

// False if they name a spool already, or if all that the program would do is print them.
bool NeedsRecordingVariables(char* const* arguments, char* const* variables);

// Calls `start` with the variables to use.
template <typename Starter>
int WithRecordingVariables(char* const* arguments, char* const* variables, Starter start) {
  constexpr size_t kMostVariables = 4096;  // The copy is on the stack.
  size_t count = 0;
  while (variables != nullptr && variables[count] != nullptr) ++count;
  if (count > kMostVariables || !NeedsRecordingVariables(arguments, variables))
    return start(variables);
  auto** all = static_cast<const char**>(alloca((count + 4) * sizeof(char*)));
  Copy(static_cast<void*>(all), static_cast<const void*>(variables), count * sizeof(char*));
  all[count] = kAddedNote;
  all[count + 1] = g_recording_variables[0];
  all[count + 2] = g_recording_variables[1];
  all[count + 3] = nullptr;
  return start(const_cast<char* const*>(all));
}

void RemoveAddedVariables(char** variables);

}  // namespace sensorium::rt
