// Lists a directory that has both the user's files and the layer's. The kernel lists only real
// directories, so one is filled with an empty stand-in, of the right type, for each name in view.
#pragma once

#include <dirent.h>
#include <fcntl.h>

#include "rt/view/place.h"

namespace sensorium::view {

// Calls `visit` with `place` moved, without looking, to each name in the real directory `listed`.
template <typename Visit>
void ForEachName(Place& place, const char* listed, Visit visit) {
  const long directory = OwnCall(arch::kSysOpen, listed, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  alignas(dirent64) char entries[1024];
  for (long size = 0; (size = OwnCall(SYS_getdents64, directory, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      at += entry->d_reclen;
      if (rt::Equal(entry->d_name, ".") || rt::Equal(entry->d_name, "..")) continue;
      if (!place.Enter(entry->d_name, rt::Length(entry->d_name))) continue;
      visit();
      place.Leave();
    }
  }
  OwnCall(SYS_close, directory);
}

// Makes the directory of stand-ins, and leaves what is in it.
void MakeListing(Place& directory);
// Brings it up to date, and returns whether it has any name.
bool UpdateListing(Place& directory);

}  // namespace sensorium::view
