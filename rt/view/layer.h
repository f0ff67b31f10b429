// The view's settings in this process, and the layer's marks (rt/abi/view.h).
//
// All of rt/view/ but the in-view program runs inside other people's programs, also between vfork
// and exec. So like the runtime it allocates nothing, takes no lock and makes its own system calls.
#pragma once

#include <cstdint>

#include "rt/abi/view.h"
#include "rt/system.h"

namespace sensorium::view {

// In the register that no call on a path uses, so that the tracer lets the view's own calls pass.
inline constexpr long kOwnCall = 0x5345'4e53'5649'4557;

template <typename... Arguments>
long OwnCall(long number, Arguments... arguments) {
  if constexpr (sizeof...(arguments) == 5) {
    return rt::Syscall(number, arguments..., kOwnCall);
  } else {
    return OwnCall(number, arguments..., 0);
  }
}

// With room for the name of a file in the layer's directory.
inline constexpr size_t kLongestLayerPath = abi::kLongestLayerPath + 124;

struct Settings {
  const char* variable;  // As NAME=value.
  const char* layer;
  const char* installation;
  const char* rules;
  bool is_build;
};

// Null if this process is not in the view.
const Settings* CurrentSettings();
// Whether the build has written anything. Until it has, every read can be left as it is.
bool HasChanges();
// False once the build that this process came from has ended.
bool IsBuildRunning();

// abi::kPrivateRule, abi::kSharedRule, or 0 if no rule covers the path.
char RuleFor(const char* path);

// The type and permissions of a file, or of a link itself. 0 if there is none.
uint32_t ModeOf(const char* path);

// The name of a path's mark, with this ending or none.
class MarkName {
 public:
  explicit MarkName(const char* path, char ending = '\0');
  const char* text() const { return text_; }

 private:
  char text_[kLongestLayerPath + 40];
};

bool IsMarked(const char* path, char ending = '\0');
// Notes the state of the user's file, before the layer gets its own; then hides the user's.
void BeginMark(const char* path);
void FinishMark(const char* path);
void MarkDirectory(const char* path);
void RemoveMark(const char* path);

}  // namespace sensorium::view
