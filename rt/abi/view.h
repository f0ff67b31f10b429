// The view: how the shadow tree's processes see the user's files. What its build would write among
// them goes into a layer, and is found there under the user's own paths. This is the layer's
// layout, for the driver and for rt/view/.
#pragma once

#include <cstdint>

namespace sensorium::abi {

inline constexpr char kLayerInShadowTree[] = "/.sensorium-shadow/view";

// The path of a settings file in the layer's directory. Once that file is gone the view is off, so
// a server that a build started does not keep it. The file is a list of NUL-ended texts: the
// installation's directory, then for a build its rules.
inline constexpr char kViewVariable[] = "SENSORIUM_VIEW";
// How the name of a build's settings file starts. Under any other, writes reach the user's files.
inline constexpr char kBuildSettingsPrefix[] = "build-";

// A rule is one of these and a directory. The longest directory that holds a path decides.
inline constexpr char kPrivateRule = '+';
inline constexpr char kSharedRule = '-';

// Each of these two mirrors "/". The first has what the build wrote. The second has an empty
// stand-in for each name in a directory that the build changed, and is what listing it reads.
inline constexpr char kLayerFiles[] = "/files";
inline constexpr char kLayerLists[] = "/lists";
static_assert(sizeof kLayerFiles == sizeof kLayerLists);
// What the layer's own directory lists as. A walk into the mirrors would never end.
inline constexpr char kLayerEmpty[] = "/empty";

// A link in here, named by a path's hash, says that the build has taken that path over and that the
// user's file is hidden. Its target is that file's change time in nanoseconds, or 0, and the path.
inline constexpr char kLayerMarks[] = "/marks/";
// Ends a mark's name until the file is in the layer.
inline constexpr char kUnfinishedMark = 'u';
// Ends the name of a mark which says only that a directory's names have changed.
inline constexpr char kDirectoryMark = 'd';

constexpr uint64_t MarkHash(const char* path) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (; *path != '\0'; ++path) hash = (hash ^ static_cast<unsigned char>(*path)) * 0x100000001b3;
  return hash;
}

inline constexpr uint64_t kLongestLayerPath = 900;

// In the installation's directory.
inline constexpr char kViewLibrary[] = "libsensorium-view.so";
inline constexpr char kViewProgram[] = "in-view";

}  // namespace sensorium::abi
