#include "query/protection/guard/processes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace sensorium::guard {
namespace {

void AddChildren(pid_t parent, std::vector<pid_t>& children) {
  for (const std::string& thread : NamesIn(ProcPath(parent, "task"))) {
    std::string list = TextOf(ProcPath(parent, "task/" + thread + "/children"));
    char* next = list.data();
    while (const auto child = static_cast<pid_t>(std::strtol(next, &next, 10))) {
      children.push_back(child);
    }
  }
}

}  // namespace

Failure AdoptOrphans() {
  if (LinkTarget("/proc/self") != std::to_string(getpid())) {
    return "/proc does not show this process";
  }
  if (access("/proc/thread-self/children", R_OK) != 0) return Cannot("list a process's children");
  return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? "" : Cannot("adopt orphans");
}

std::vector<pid_t> OwnProcesses(size_t enough) {
  std::vector<pid_t> found;
  AddChildren(getpid(), found);
  for (size_t i = 0; i < found.size() && found.size() <= enough; ++i) AddChildren(found[i], found);
  return found;
}

bool IsOwnProcess(pid_t id) {
  const auto parent_of = [](pid_t child) {
    return static_cast<pid_t>(NumberAfter(TextOf(ProcPath(child, "status")), "\nPPid:"));
  };
  // An ancestor may end during the climb, which leaves `id` with another.
  for (int attempt = 0; attempt < 3; ++attempt) {
    for (pid_t above = parent_of(id); above > 0; above = parent_of(above)) {
      if (above == getpid()) return true;
    }
  }
  return false;
}

bool IsOwnGroup(pid_t group) {
  // A group lies within one session, and the command's sessions hold nothing else.
  return std::ranges::any_of(OwnProcesses(SIZE_MAX),
                             [&](pid_t member) { return getpgid(member) == group; });
}

// Only children are killed by their ids, since those cannot pass to another process before they are
// waited for. Their own children come next. Killing a whole group at once outruns any forking.
void KillOwnProcesses() {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  while (true) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) {
    }
    if (ended < 0) return;
    std::vector<pid_t> children;
    AddChildren(getpid(), children);
    for (const pid_t child : children) {
      const pid_t group = getpgid(child);
      if (group > 1 && group != getpgrp()) kill(-group, SIGKILL);
      kill(child, SIGKILL);
    }
    const timespec patience = {.tv_sec = 0, .tv_nsec = 2'000'000};
    sigtimedwait(&child_ended, nullptr, &patience);
  }
}

}  // namespace sensorium::guard
