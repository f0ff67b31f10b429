#include "rt/added_variables.h"

#include "rt/abi/control.h"

namespace sensorium::rt {
namespace {

bool IsVariable(const char* variable, const char* name) {
  const char* rest = After(variable, name);
  return rest != nullptr && *rest == '=';
}

bool PrintsVariables(char* const* arguments) {
  if (arguments == nullptr || arguments[0] == nullptr) return false;
  const char* name = arguments[0] + Length(arguments[0]);
  while (name > arguments[0] && name[-1] != '/') --name;
  return Equal(name, "printenv") ||
         (Equal(name, "env") && (arguments[1] == nullptr || Equal(arguments[1], "-0")));
}

}  // namespace

bool NeedsRecordingVariables(char* const* arguments, char* const* variables) {
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    if (IsVariable(*variables, abi::kSpoolVariable)) return false;
  }
  return g_recording_variables[0] != nullptr && !PrintsVariables(arguments);
}

void RemoveAddedVariables(char** variables) {
  char** note = variables;
  while (*note != nullptr && !Equal(*note, kAddedNote)) ++note;
  if (*note == nullptr) return;
  char** kept = variables;
  for (; *variables != nullptr; ++variables) {
    if (!Equal(*variables, kAddedNote) && !IsVariable(*variables, abi::kSpoolVariable) &&
        !IsVariable(*variables, abi::kControlVariable)) {
      *kept++ = *variables;
    }
  }
  while (kept < variables) *kept++ = nullptr;
}

}  // namespace sensorium::rt
