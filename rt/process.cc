#include "rt/process.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "rt/abi/probes.h"
#include "rt/added_variables.h"
#include "rt/address_space.h"
#include "rt/allocator_functions.h"
#include "rt/cases.h"
#include "rt/evidence.h"
#include "rt/experiment.h"
#include "rt/faults.h"
#include "rt/focus.h"
#include "rt/fork.h"
#include "rt/jumps.h"
#include "rt/libc_functions.h"
#include "rt/output_functions.h"
#include "rt/pool.h"
#include "rt/proc_stat.h"
#include "rt/retention.h"
#include "rt/signals.h"
#include "rt/spawn.h"
#include "rt/stack_room.h"
#include "rt/system.h"
#include "rt/usage.h"
#include "rt/waits.h"
#include "rt/ways.h"

SENSORIUM_UNFAKED(on_exit)

namespace sensorium::rt {

const char* g_recording_variables[2];

[[noreturn]] void Exit(int status) SENSORIUM_REPLACES(_exit);
[[noreturn]] void ExitNow(int status) SENSORIUM_REPLACES(_Exit);

namespace {

// A ProcessRecord and its texts, copied at the start: a program may overwrite its arguments.
Bytes g_description;
uint64_t g_arguments_hash;

char* AppendAll(char* to, char* const* texts, uint32_t& count) {
  for (; texts != nullptr && *texts != nullptr; ++texts, ++count) {
    Copy(to, *texts, Length(*texts) + 1);
    to += Length(*texts) + 1;
  }
  return to;
}

size_t SizeOfAll(char* const* texts) {
  size_t size = 0;
  for (; texts != nullptr && *texts != nullptr; ++texts) size += Length(*texts) + 1;
  return size;
}

// Returns the copy of the variables, or null.
char* DescribeProcess(char** arguments, char** variables) {
  auto* record = static_cast<abi::ProcessRecord*>(
      MapPrivate(sizeof(abi::ProcessRecord) + size_t{2} * PATH_MAX + SizeOfAll(arguments) +
                 SizeOfAll(variables) + 1));
  if (record == nullptr) return nullptr;
  auto* end = reinterpret_cast<char*>(record + 1);
  Syscall(arch::kSysReadlink, "/proc/self/exe", end, PATH_MAX - 1);
  end += Length(end) + 1;
  Syscall(SYS_getcwd, end, PATH_MAX);
  end += Length(end) + 1;
  char* copied_variables = AppendAll(end, arguments, record->argument_count);
  g_arguments_hash = abi::ClassHash(end, copied_variables - end);
  end = AppendAll(copied_variables, variables, record->variable_count);
  g_description = {record, static_cast<size_t>(end - reinterpret_cast<char*>(record))};
  return copied_variables;
}

const char* ValueIfNamed(const char* variable, const char* name) {
  const char* rest = variable == nullptr ? nullptr : After(variable, name);
  return rest != nullptr && rest[0] == '=' && rest[1] != '\0' ? rest + 1 : nullptr;
}

bool IsSwitchedOn(char* const* variables) {
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    // A set-user-id program must not write where its caller says.
    if (ValueIfNamed(*variables, abi::kSpoolVariable) != nullptr)
      return AuxiliaryValue(AT_SECURE) == 0;
  }
  return false;
}

bool HasOneThread() {
  struct stat tasks;  // A directory has two links, and one for each directory in it.
  return Syscall(arch::kSysStat, "/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

// Registered before any of the program's handlers, so it runs after them.
void OnExit(int status, void* /*unused*/) { RecordExit(status); }

// glibc passes main's arguments to constructors. In a static program this one must come first.
__attribute__((constructor(101))) void Initialise(int /*count*/, char** arguments,
                                                  char** variables) {
  FindSpawnFunctions();
  FindWaitFunctions();
  FindJumpFunctions();
  FindOutputFunctions();
  FindAllocator();
  ReadAddressLimit();
  GrowMainStack();
  if (!IsSwitchedOn(variables)) return;
  StartMemorySanitizer();
  const char* variable = DescribeProcess(arguments, variables);
  RemoveAddedVariables(variables);
  if (variable == nullptr) return;
  auto& [spool, control] = g_recording_variables;
  for (; *variable != '\0'; variable += Length(variable) + 1) {
    if (ValueIfNamed(variable, abi::kSpoolVariable) != nullptr) spool = variable;
    if (ValueIfNamed(variable, abi::kControlVariable) != nullptr) control = variable;
  }
  OpenControl(ValueIfNamed(control, abi::kControlVariable));
  if (spool == nullptr || !OpenSpool(ValueIfNamed(spool, abi::kSpoolVariable))) return;
  OpenExperiment(ValueIfNamed(spool, abi::kSpoolVariable));
  WatchSignals();
  WatchSanitizers();
  WatchForks();
  Libc_on_exit()(OnExit, nullptr);
  StartRecording(false, nullptr);
  if (g_experiment != nullptr)
    NoteProcessStart(static_cast<const char*>(g_description.data) + sizeof(abi::ProcessRecord));
}

}  // namespace

uint64_t ArgumentsHash() { return g_arguments_hash; }

bool IsRecordedProcess() { return Epoch() != 0 && Syscall(SYS_getpid) == g_header->pid; }

bool RecordProcessEnd(abi::ProcessEnd end, int code) {
  abi::ProcessEnd expected = abi::ProcessEnd::kNotSeen;
  if (!IsRecordedProcess()) return false;
  // What runs after exit's handlers may still crash, or choose another status.
  if (g_header->end == abi::ProcessEnd::kExit && end != abi::ProcessEnd::kSanitizer) {
    expected = abi::ProcessEnd::kExit;
  }
  const bool is_first_ending = expected == abi::ProcessEnd::kNotSeen;
  if (!Atomic(g_header->end).compare_exchange_strong(expected, end)) return false;
  g_header->end_code = code;
  g_header->end_thread = t_local.thread == nullptr ? 0 : t_local.thread->id;
  RecordUsage();
  SampleClock();
  if (is_first_ending && t_local.thread != nullptr && t_local.thread->segment != nullptr &&
      t_local.thread->segment->state == abi::SegmentState::kOpen) {
    AddStoredWeight(*t_local.thread->segment);
  }
  if (end == abi::ProcessEnd::kExit && t_local.gate != kBusyGate && HasOneThread()) TrimSpool();
  return true;
}

Recorder* StartRecording(bool in_forked_child, abi::Thread* inherited) {
  ForgetLasting();
  ResetEvidence();
  ResetFocus();
  StartThreads(in_forked_child);
  if (!StartCases()) return nullptr;
  t_local.gate = kBusyGate;
  Atomic(g_epoch_page.epoch) = kFirstEpoch;
  BeginGeneration();
  __sensorium_is_on = true;
  Recorder* recorder = StartThread(inherited);
  if (recorder != nullptr) {
    Append(recorder->thread->kept, abi::Claim::kCounts, abi::RecordKind::kProcess, {g_description});
  }
  WatchHeap();
  t_local.gate = kSlowGate;
  return recorder;
}

void RecordExit(int status) {
  RecordFaultBeforeExit();
  if (g_experiment != nullptr) NoteExit(status & 0xff);
  RecordProcessEnd(abi::ProcessEnd::kExit, status & 0xff);
}

void Exit(int status) {
  RecordExit(status);
  for (;;) Syscall(SYS_exit_group, status);
}

void ExitNow(int status) { Exit(status); }

}  // namespace sensorium::rt
