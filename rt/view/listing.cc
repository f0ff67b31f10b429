#include "rt/view/listing.h"

#include <sys/stat.h>

namespace sensorium::view {
namespace {

void RemoveStandIn(Place& place) {
  if (OwnCall(arch::kSysUnlink, place.InLists()) == 0) return;
  ForEachName(place, place.InLists(), [&] { RemoveStandIn(place); });
  OwnCall(arch::kSysRmdir, place.InLists());
}

uint32_t StandInType(uint32_t mode) {
  return S_ISCHR(mode) || S_ISBLK(mode) ? S_IFIFO : mode & S_IFMT;
}

void MakeStandIn(Place& place) {
  if (S_ISDIR(place.mode())) {
    OwnCall(arch::kSysMkdir, place.InLists(), (place.mode() & ALLPERMS) | S_IRWXU);
  } else if (S_ISLNK(place.mode())) {
    OwnCall(arch::kSysSymlink, place.path(), place.InLists());
  } else {
    OwnCall(arch::kSysMknod, place.InLists(), StandInType(place.mode()));
  }
}

}  // namespace

void MakeListing(Place& directory) {
  if (S_ISDIR(ModeOf(directory.InLists()))) return;
  const auto make = [&] {
    OwnCall(arch::kSysUnlink, directory.InLists());  // The name may have been a file's.
    OwnCall(arch::kSysMkdir, directory.InLists(), ACCESSPERMS);
  };
  directory.ForEachAncestor(make);
  make();
}

bool UpdateListing(Place& directory) {
  MakeListing(directory);
  ForEachName(directory, directory.InLists(), [&] {
    directory.Look();
    if (StandInType(directory.mode()) != (ModeOf(directory.InLists()) & S_IFMT)) {
      RemoveStandIn(directory);
    }
  });
  bool has_names = false;
  const auto add = [&] {
    directory.Look();
    if (directory.mode() == 0) return;
    has_names = true;
    MakeStandIn(directory);
  };
  ForEachName(directory, directory.InFiles(), add);
  ForEachName(directory, directory.path(), add);
  directory.Look();
  return has_names;
}

}  // namespace sensorium::view
