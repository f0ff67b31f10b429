#include "rt/view/redirect.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "rt/abi/view.h"
#include "rt/view/listing.h"

namespace sensorium::view {
namespace {

bool OnlyReads(Use use) { return use == Use::kRead || use == Use::kList || use == Use::kEnter; }
bool KeepsContents(Use use) { return use != Use::kOverwrite && use != Use::kUnlink; }

const char* Original(const Place& place) { return place.is_diverted() ? place.path() : nullptr; }

const char* Visible(Place& place, Use use) {
  if (!S_ISDIR(place.own()) || !S_ISDIR(place.original())) {
    return place.own() != 0 || place.is_hidden() ? place.InFiles() : Original(place);
  }
  if (use == Use::kEnter || !IsMarked(place.path(), abi::kDirectoryMark)) return Original(place);
  // Also for stat, since programs check that what they opened is what they had looked at.
  use == Use::kList ? void(UpdateListing(place)) : MakeListing(place);
  return place.InLists();
}

// A path on which every call fails as it should.
const char* Broken(Place& place) {
  if (!place.is_diverted()) return nullptr;
  const bool is_own = place.own() != 0 || place.is_hidden();
  place.Enter("-", 1);
  return is_own ? place.InFiles() : place.path();
}

// With its permissions and times, which build tools go by.
bool CopyFile(const char* from, const char* to, bool with_contents) {
  struct stat status;
  if (OwnCall(arch::kSysLstat, from, &status) != 0) return false;
  bool is_copied = false;
  if (S_ISLNK(status.st_mode)) {
    char target[PATH_MAX];
    const long size = OwnCall(arch::kSysReadlink, from, target, sizeof target - 1);
    target[size < 0 ? 0 : size] = '\0';
    is_copied = OwnCall(arch::kSysSymlink, target, to) == 0;
  } else if (!S_ISREG(status.st_mode) || !with_contents) {
    is_copied = OwnCall(arch::kSysMknod, to, status.st_mode) == 0;
  } else {
    const long source = OwnCall(arch::kSysOpen, from, O_RDONLY | O_CLOEXEC);
    const long copy = OwnCall(arch::kSysOpen, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    long sent = 0;
    while ((sent = OwnCall(SYS_sendfile, copy, source, 0, 1 << 30)) > 0) {
    }
    is_copied = sent == 0;
    OwnCall(SYS_close, source);
    OwnCall(SYS_close, copy);
  }
  if (!S_ISLNK(status.st_mode)) OwnCall(arch::kSysChmod, to, status.st_mode & ALLPERMS);
  const timespec times[] = {status.st_atim, status.st_mtim};
  OwnCall(SYS_utimensat, AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW);
  return is_copied;
}

void MakeOwnParents(Place& place) {
  place.ForEachAncestor([&] { OwnCall(arch::kSysMkdir, place.InFiles(), ACCESSPERMS); });
}

void MarkParent(Place& place) {
  size_t depth = 0;
  place.ForEachAncestor([&] { ++depth; });
  place.ForEachAncestor([&] {
    if (--depth == 0) MarkDirectory(place.path());
  });
}

// Whole or not at all, since other steps of the build may be reading it.
bool CopyIntoLayer(Place& place, bool with_contents) {
  char draft[kLongestLayerPath + 40];
  char* end = rt::AppendText(rt::AppendText(draft, CurrentSettings()->layer), "/draft-");
  *rt::AppendNumber(end, OwnCall(SYS_gettid)) = '\0';
  OwnCall(arch::kSysUnlink, draft);
  if (CopyFile(place.path(), draft, with_contents) &&
      OwnCall(arch::kSysLink, draft, place.InFiles()) == -EPERM) {
    OwnCall(arch::kSysRename, draft, place.InFiles());  // The file system has no hard links.
  }
  OwnCall(arch::kSysUnlink, draft);
  return ModeOf(place.InFiles()) != 0;
}

// Gives the layer this place, with all that is in it, and hides the user's.
void TakeOver(Place& place, bool with_contents) {
  if (place.is_hidden()) return;
  MakeOwnParents(place);
  MarkParent(place);
  BeginMark(place.path());
  if (S_ISDIR(place.original())) {
    OwnCall(arch::kSysMkdir, place.InFiles(), (place.original() & ALLPERMS) | S_IRWXU);
    place.Look();
    ForEachName(place, place.path(), [&] {
      place.Look();
      TakeOver(place, true);
    });
  } else if (place.own() == 0 && place.original() != 0 && !CopyIntoLayer(place, with_contents)) {
    return;
  }
  FinishMark(place.path());
}

// Makes this place the user's again, with what the layer had there.
void GiveBack(Place& place) {
  const bool had_file = place.own() != 0 || IsMarked(place.path());
  place.ForEachAncestor([&] {
    if (!IsMarked(place.path()) && ModeOf(place.path()) != 0) return;
    OwnCall(arch::kSysMkdir, place.path(), ACCESSPERMS);
    MarkDirectory(place.path());
    RemoveMark(place.path());
  });
  if (had_file) OwnCall(arch::kSysUnlink, place.path());
  if (place.own() != 0 && !CopyFile(place.InFiles(), place.path(), true)) return;
  RemoveMark(place.path());
  OwnCall(arch::kSysUnlink, place.InFiles());
}

// Whether the call has no file to change, and so will fail without help.
bool ChangesNothing(const Place& place, Request request) {
  const uint32_t mode = place.mode();
  if (mode == 0) return !request.may_create;
  switch (request.use) {
    case Use::kWrite:
    case Use::kOverwrite:
      return !S_ISREG(mode);
    case Use::kUnlink:
      return S_ISDIR(mode);
    case Use::kRemoveDirectory:
      return !S_ISDIR(mode);
    case Use::kSetAttributes:
    case Use::kMove:
      return S_ISCHR(mode) || S_ISBLK(mode);
    case Use::kRead:
    case Use::kList:
    case Use::kEnter:
    case Use::kCreate:
      return true;
  }
  return true;
}

const char* ChangeInLayer(Place& place, Use use) {
  if (use == Use::kSetAttributes && S_ISDIR(place.original())) {
    MakeListing(place);  // Nothing reads its attributes for long, and no file is copied.
    return place.InLists();
  }
  TakeOver(place, KeepsContents(use));
  return place.InFiles();
}

bool IsEmptyDirectory(Place& place) {
  bool is_empty = true;
  ForEachName(place, place.path(), [&] { is_empty = false; });
  return is_empty;
}

// Whether the user has a file where the view has a directory on the way here.
bool IsBlockedByFile(Place& place) {
  bool is_blocked = false;
  place.ForEachAncestor([&] {
    const uint32_t mode = ModeOf(place.path());
    is_blocked |= mode != 0 && !S_ISDIR(mode);
  });
  return is_blocked;
}

const char* ChangeOriginal(Place& place, Use use) {
  // A new file may be in a directory that only the layer has.
  if (place.own() == 0 && !place.is_hidden() && (place.original() != 0 || !place.is_diverted()))
    return Original(place);
  if (S_ISDIR(place.own()) && S_ISDIR(place.original())) {
    if (use == Use::kSetAttributes) return place.path();
    if (use == Use::kRemoveDirectory && IsEmptyDirectory(place) &&
        OwnCall(arch::kSysRmdir, place.InFiles()) == 0) {
      return place.path();
    }
  }
  // Where the build changed the shape of the tree, the user's files have no place for this.
  if (use == Use::kSetAttributes || S_ISDIR(place.own()) || S_ISDIR(ModeOf(place.path())) ||
      IsBlockedByFile(place)) {
    return ChangeInLayer(place, use);
  }
  GiveBack(place);
  return place.path();
}

bool IsPrivate(const Place& place) {
  return RuleFor(place.path()) != abi::kSharedRule &&
         (place.met_private() || place.is_hidden() || (place.own() != 0 && place.original() == 0));
}

}  // namespace

Request OpenRequest(long flags) {
  const bool creates = (flags & O_CREAT) != 0;
  if ((flags & O_TMPFILE) == O_TMPFILE) return {Use::kEnter};
  if (creates && (flags & O_EXCL) != 0) return {Use::kCreate, false, true};
  const Use use = (flags & O_TRUNC) != 0            ? Use::kOverwrite
                  : (flags & O_ACCMODE) != O_RDONLY ? Use::kWrite
                  : creates                         ? Use::kCreate
                                                    : Use::kList;
  return {use, (flags & O_NOFOLLOW) == 0, creates};
}

bool MayRedirect(Request request) {
  const Settings* settings = CurrentSettings();
  if (settings == nullptr) return false;
  if (!settings->is_build) return HasChanges();
  return (!OnlyReads(request.use) || HasChanges()) && IsBuildRunning();
}

const char* Redirect(Place& place, const char* directory, const char* path, Request request) {
  if (!place.Find(directory, path, request.follows_link)) return nullptr;
  if (place.is_broken()) return Broken(place);
  const bool is_build = CurrentSettings()->is_build;
  if (ChangesNothing(place, request) || (is_build && !IsPrivate(place))) {
    return OnlyReads(request.use) || place.own() == 0 || place.original() == 0
               ? Visible(place, request.use)
               : Visible(place, Use::kEnter);
  }
  if (request.use == Use::kRemoveDirectory && place.original() != 0 &&
      (is_build || place.own() != 0) && UpdateListing(place)) {
    return place.InLists();  // Which is not empty either.
  }
  return is_build ? ChangeInLayer(place, request.use) : ChangeOriginal(place, request.use);
}

DirectoryLink::DirectoryLink(int descriptor, long process) {
  char* end = rt::AppendText(text_, "/proc/");
  end = process == 0 ? rt::AppendText(end, "thread-self") : rt::AppendNumber(end, process);
  if (descriptor == AT_FDCWD) {
    rt::AppendText(end, "/cwd");
  } else {
    *rt::AppendNumber(rt::AppendText(end, "/fd/"), static_cast<unsigned>(descriptor)) = '\0';
  }
}

}  // namespace sensorium::view
