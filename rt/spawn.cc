#include "rt/spawn.h"

#include <pthread.h>
#include <spawn.h>
#include <threads.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "rt/added_variables.h"
#include "rt/address_space.h"
#include "rt/argument_list.h"
#include "rt/libc_functions.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/rows.h"
#include "rt/shared_memory_child.h"
#include "rt/stack_room.h"
#include "rt/storage.h"
#include "rt/system.h"
#include "rt/thread.h"

SENSORIUM_LIBC(pthread_create)
SENSORIUM_LIBC(execve)
SENSORIUM_LIBC(execvpe)
SENSORIUM_LIBC(fexecve)
SENSORIUM_LIBC(posix_spawn)
SENSORIUM_LIBC(posix_spawnp)
SENSORIUM_LIBC(system)
SENSORIUM_LIBC(popen)

namespace sensorium::rt {

using Texts = char* const*;
using Actions = posix_spawn_file_actions_t;

int CreateThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                 void* argument) SENSORIUM_REPLACES(pthread_create);
int CreateC11Thread(thrd_t* thread, thrd_start_t routine, void* argument)
    SENSORIUM_REPLACES(thrd_create);
int Execve(const char* path, Texts arguments, Texts variables) SENSORIUM_REPLACES(execve);
int Execvpe(const char* name, Texts arguments, Texts variables) SENSORIUM_REPLACES(execvpe);
int Fexecve(int file, Texts arguments, Texts variables) SENSORIUM_REPLACES(fexecve);
int Execv(const char* path, Texts arguments) SENSORIUM_REPLACES(execv);
int Execvp(const char* name, Texts arguments) SENSORIUM_REPLACES(execvp);
int Execl(const char* path, const char* first, ...) SENSORIUM_REPLACES(execl);
int Execlp(const char* name, const char* first, ...) SENSORIUM_REPLACES(execlp);
int Execle(const char* path, const char* first, ...) SENSORIUM_REPLACES(execle);
int Spawn(pid_t* child, const char* path, const Actions* actions,
          const posix_spawnattr_t* attributes, Texts arguments, Texts variables)
    SENSORIUM_REPLACES(posix_spawn);
int Spawnp(pid_t* child, const char* name, const Actions* actions,
           const posix_spawnattr_t* attributes, Texts arguments, Texts variables)
    SENSORIUM_REPLACES(posix_spawnp);
int System(const char* command) SENSORIUM_REPLACES(system);
FILE* Popen(const char* command, const char* mode) SENSORIUM_REPLACES(popen);

namespace {

// Carries a thread's start across pthread_create, with no allocation.
struct Start {
  void* (*routine)(void*);
  void* argument;
  abi::Origin origin;
  bool taken;
};
Start g_starts[1024];

Start* TakeStart() {
  for (Start& start : g_starts) {
    if (!Atomic(start.taken).exchange(true)) return &start;
  }
  return nullptr;
}

// A sanitizer does not know the thread yet, so nothing here may call libc.
void* RunThread(void* carried) {
  auto& start = *static_cast<Start*>(carried);
  auto* const routine = start.routine;
  void* const argument = start.argument;
  t_local.origin = start.origin;
  Atomic(start.taken) = false;
  return routine(argument);
}

abi::Origin NextOrigin() {
  const Probe probe;
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return {};
  abi::Frame& starter = *recorder->thread->top;
  StoreOpenFrames(*recorder, starter, StreamKind::kCase);
  const uint32_t case_index = recorder->current_case->index;
  abi::Origin& last = recorder->last_started[case_index == 0 ? 0 : 1];
  last = {recorder->thread->id, case_index, starter.call.number,
          last.case_index == case_index ? last.ordinal + 1 : 1};
  return last;
}

// A child that has no probes leaves no other sign of itself.
abi::ChildStart* NoteChild(int64_t pid, const char* const* arguments) {
  if (Epoch() == 0) return nullptr;
  auto* start = NewLasting<abi::ChildStart>();
  if (start == nullptr) {
    ++Atomic(g_header->child_starts_lost);
    return nullptr;
  }
  start->pid = static_cast<int32_t>(pid);
  start->ticks = Ticks();
  uint32_t& size = start->command_size;
  for (; arguments != nullptr && *arguments != nullptr && size < sizeof start->command;
       ++arguments) {
    const size_t length = Length(*arguments, sizeof start->command - size - 1);
    Copy(start->command + size, *arguments, length);
    size += length + 1;
  }
  Publish(g_header->child_starts, start, &abi::ChildStart::older);
  return start;
}

void NoteShell(const char* command) {
  const char* const arguments[] = {"sh", "-c", command, nullptr};
  if (command != nullptr) NoteChild(0, arguments);
}

template <typename Function>
int SpawnWith(Function spawn, pid_t* child, const char* target, const Actions* actions,
              const posix_spawnattr_t* attributes, Texts arguments, Texts variables) {
  pid_t unwanted = 0;
  if (child == nullptr) child = &unwanted;
  const int error = WithRecordingVariables(arguments, variables, [&](Texts all) {
    return spawn(child, target, actions, attributes, arguments, all);
  });
  if (error == 0) NoteChild(*child, arguments);
  return error;
}

template <typename Target, typename Function>
int Exec(Function exec, Target target, Texts arguments, Texts variables) {
  const bool noted = RecordProcessEnd(abi::ProcessEnd::kExec, 0);
  abi::ChildStart* start = NoteChild(Syscall(SYS_getpid), arguments);
  if (!t_is_lent) PassOnAddressLimit();
  const int result = WithRecordingVariables(
      arguments, variables, [&](Texts all) { return exec(target, arguments, all); });
  if (!t_is_lent) ApplyAddressLimit();
  if (noted) Atomic(g_header->end) = abi::ProcessEnd::kNotSeen;
  if (start != nullptr) start->pid = -1;
  return result;
}

}  // namespace

void FindSpawnFunctions() {
  Libc_pthread_create();
  Libc_execve();
  Libc_execvpe();
  Libc_fexecve();
  Libc_posix_spawn();
  Libc_posix_spawnp();
  Libc_system();
  Libc_popen();
}

int CreateThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                 void* argument) {
  Start* start = Epoch() == 0 ? nullptr : TakeStart();
  if (start != nullptr) {
    start->routine = routine;
    start->argument = argument;
    start->origin = NextOrigin();
    routine = RunThread;
    argument = start;
  }
  pthread_attr_t grown;
  int error = EAGAIN;
  if (GrowThreadStack(attributes, grown))
    error = Libc_pthread_create()(thread, &grown, routine, argument);
  if (error == EAGAIN) error = Libc_pthread_create()(thread, attributes, routine, argument);
  if (error == 0 && Epoch() != 0) ++Atomic(g_header->threads_started);
  if (error != 0 && start != nullptr) Atomic(start->taken) = false;
  return error;
}

// thrd_join takes the low half of what the routine returns.
int CreateC11Thread(thrd_t* thread, thrd_start_t routine, void* argument) {
  auto* const as_posix = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void*>(routine));
  const int error = CreateThread(thread, nullptr, as_posix, argument);
  return error == 0 ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

int Execve(const char* path, Texts arguments, Texts variables) {
  return Exec(Libc_execve(), path, arguments, variables);
}
int Execvpe(const char* name, Texts arguments, Texts variables) {
  return Exec(Libc_execvpe(), name, arguments, variables);
}
int Fexecve(int file, Texts arguments, Texts variables) {
  return Exec(Libc_fexecve(), file, arguments, variables);
}
int Execv(const char* path, Texts arguments) { return Execve(path, arguments, environ); }
int Execvp(const char* name, Texts arguments) { return Execvpe(name, arguments, environ); }

SENSORIUM_EXEC_WITH_LIST(Execl, Execve, false)
SENSORIUM_EXEC_WITH_LIST(Execlp, Execvpe, false)
SENSORIUM_EXEC_WITH_LIST(Execle, Execve, true)

int Spawn(pid_t* child, const char* path, const Actions* actions,
          const posix_spawnattr_t* attributes, Texts arguments, Texts variables) {
  return SpawnWith(Libc_posix_spawn(), child, path, actions, attributes, arguments, variables);
}

int Spawnp(pid_t* child, const char* name, const Actions* actions,
           const posix_spawnattr_t* attributes, Texts arguments, Texts variables) {
  return SpawnWith(Libc_posix_spawnp(), child, name, actions, attributes, arguments, variables);
}

int System(const char* command) {
  NoteShell(command);
  return Libc_system()(command);
}

FILE* Popen(const char* command, const char* mode) {
  NoteShell(command);
  return Libc_popen()(command, mode);
}

}  // namespace sensorium::rt
