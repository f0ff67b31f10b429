#include "rt/view/calls.h"

namespace sensorium::view {
namespace {

constexpr Request kReadLink = {Use::kRead, false};
constexpr Request kSetLinkAttributes = {Use::kSetAttributes, false};
constexpr Request kCreate = {Use::kCreate, false, true};
constexpr Request kMoveFrom = {Use::kMove, false};
constexpr Request kMoveTo = {Use::kMove, false, true};
constexpr Request kUnlink = {Use::kUnlink, false};
constexpr Request kRemoveDirectory = {Use::kRemoveDirectory, false};

}  // namespace

CallPaths PathsOf(long number, const CallArguments& arguments) {
  const auto plain = [](int position, Request request) {
    return PathArgument{position, AT_FDCWD, request};
  };
  // A path that follows a directory's descriptor.
  const auto at = [&](int position, Request request) {
    return PathArgument{position, static_cast<int>(arguments[position - 1]), request};
  };
  const auto follows = [&](int flags) { return (arguments[flags] & AT_SYMLINK_NOFOLLOW) == 0; };
  switch (number) {
    case arch::kSysOpen:
      return {plain(0, OpenRequest(arguments[1]))};
    case SYS_openat:
      return {at(1, OpenRequest(arguments[2]))};
    case arch::kSysCreat:
      return {plain(0, OpenRequest(O_WRONLY | O_CREAT | O_TRUNC))};
    case SYS_truncate:
      return {plain(0, {Use::kWrite})};
    case arch::kSysStat:
    case SYS_statfs:
    case arch::kSysAccess:
    case SYS_execve:
    case SYS_getxattr:
    case SYS_listxattr:
      return {plain(0, {Use::kRead})};
    case arch::kSysLstat:
    case arch::kSysReadlink:
    case SYS_lgetxattr:
    case SYS_llistxattr:
      return {plain(0, kReadLink)};
    case SYS_newfstatat:
    case SYS_faccessat2:
      return {at(1, {Use::kRead, follows(3)})};
    case SYS_statx:
      return {at(1, {Use::kRead, follows(2)})};
    case SYS_faccessat:
    case SYS_execveat:
      return {at(1, {Use::kRead})};
    case SYS_readlinkat:
      return {at(1, kReadLink)};
    case SYS_chdir:
      return {plain(0, {Use::kEnter})};
    case arch::kSysChmod:
    case arch::kSysChown:
    case arch::kSysUtime:
    case arch::kSysUtimes:
    case SYS_setxattr:
    case SYS_removexattr:
      return {plain(0, {Use::kSetAttributes})};
    case arch::kSysLchown:
    case SYS_lsetxattr:
    case SYS_lremovexattr:
      return {plain(0, kSetLinkAttributes)};
    case SYS_fchmodat:
    case arch::kSysFutimesat:
      return {at(1, {Use::kSetAttributes})};
    case arch::kSysFchmodat2:
    case SYS_utimensat:
      return {at(1, {Use::kSetAttributes, follows(3)})};
    case SYS_fchownat:
      return {at(1, {Use::kSetAttributes, follows(4)})};
    case arch::kSysMkdir:
    case arch::kSysMknod:
      return {plain(0, kCreate)};
    case SYS_mkdirat:
    case SYS_mknodat:
      return {at(1, kCreate)};
    case arch::kSysSymlink:
      return {plain(1, kCreate)};
    case SYS_symlinkat:
      return {at(2, kCreate)};
    // A second name for the user's own file would let later writes through.
    case arch::kSysLink:
      return {plain(0, kSetLinkAttributes), plain(1, kCreate)};
    case SYS_linkat:
      return {at(1, {Use::kSetAttributes, (arguments[4] & AT_SYMLINK_FOLLOW) != 0}),
              at(3, kCreate)};
    case arch::kSysRename:
      return {plain(0, kMoveFrom), plain(1, kMoveTo)};
    case SYS_renameat:
    case SYS_renameat2:
      return {at(1, kMoveFrom), at(3, kMoveTo)};
    case arch::kSysUnlink:
      return {plain(0, kUnlink)};
    case arch::kSysRmdir:
      return {plain(0, kRemoveDirectory)};
    case SYS_unlinkat:
      return {at(1, (arguments[2] & AT_REMOVEDIR) != 0 ? kRemoveDirectory : kUnlink)};
    default:
      return {};
  }
}

}  // namespace sensorium::view
