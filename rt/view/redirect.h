// Decides which real file a call on a path is given, and prepares that file.
//
// The call itself is always made, by the program, so it succeeds or fails for the kernel's own
// reasons. For a build, a file of the user's that is about to change is first copied into the layer
// and hidden; one that is about to be removed is replaced by an empty one, which the call removes.
// A test's writes go the other way. They belong among the user's files, so a file of the layer's
// that a test changes is first moved out there.
#pragma once

#include <fcntl.h>

#include <cstdint>

#include "rt/view/place.h"

namespace sensorium::view {

enum class Use : uint8_t {
  kRead,
  kList,   // Reads, and a directory may then be listed.
  kEnter,  // Wants the directory itself.
  kSetAttributes,
  kWrite,
  kOverwrite,
  kCreate,  // Fails if the file exists.
  kMove,
  kUnlink,
  kRemoveDirectory,
};

struct Request {
  Use use = Use::kRead;
  bool follows_link = true;
  bool may_create = false;
};

// For open's flags.
Request OpenRequest(long flags);

// False, quickly, for most requests of most processes.
bool MayRedirect(Request request);

// The path to use instead, which lies in `place`, or null to leave the call as it is. `directory`
// is as for Place::Find.
const char* Redirect(Place& place, const char* directory, const char* path, Request request);

// The link under /proc to a process's descriptor, or for AT_FDCWD to its working directory.
class DirectoryLink {
 public:
  explicit DirectoryLink(int descriptor, long process = 0);
  const char* text() const { return text_; }

 private:
  char text_[64];
};

}  // namespace sensorium::view
