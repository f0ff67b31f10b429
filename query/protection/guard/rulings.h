// Whether a call stays among the command's own files, sockets and processes. One that would fail
// anyway, like making a directory that exists, gets its error and does not end the command.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "query/protection/guard/call.h"

namespace sensorium::guard {

// Anyone may open these, and nothing outside is the worse for it. The command has no terminal of
// the user's, so /dev/tty can only be one that it made.
inline constexpr const char* kHarmlessDevices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                                   "/dev/random", "/dev/urandom", "/dev/tty"};

// `path` is the index of an argument.
Ruling OnOpen(Call& call, int directory, int path, int flags);
Ruling OnCreate(Call& call, const Place& place);
Ruling OnRemove(Call& call, const Place& place);
// Of a file's size, mode, owner, times or attributes.
Ruling OnChange(Call& call, const Place& place);
Ruling OnRename(Call& call, const Place& from, const Place& to);
Ruling OnLink(Call& call, const Place& from, const Place& to);
Ruling OnEnter(Call& call, const Place& place);
Ruling OnAllocate(Call& call, uint64_t bytes);

Ruling OnSocket(Call& call, int family, int protocol);
Ruling OnAddress(Call& call, uint64_t address, uint64_t size, bool binds);
// For `count` of mmsghdr, the first of which may be a mere msghdr.
Ruling OnMessages(Call& call, uint64_t address, uint64_t count);

// `target` is as for kill: 0 is the caller's own, and a negative one is a group.
Ruling OnProcess(const char* verb, pid_t target);
Ruling OnSignal(pid_t target, int signal);
Ruling OnSignalByDescriptor(Call& call, int descriptor, int signal);
// `address` is that of an f_owner_ex.
Ruling OnSignalOwner(Call& call, uint64_t address);

}  // namespace sensorium::guard
