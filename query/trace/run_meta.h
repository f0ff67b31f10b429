// A trace's `meta` table, as the converter writes it and the commands read it. A member's name is
// its key, whose meaning is in docs/trace-format.md.
//
// A key that a trace lacks, or that holds a value of another type, reads as nothing: it was not
// measured. Likewise what is empty here is not written. To add a key, add a member and name it in
// its struct's SENSORIUM_KEYS.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "query/base/enum_names.h"
#include "query/trace/payload.h"
#include "query/trace/schema.h"
#include "query/trace/sqlite.h"

// The members that are stored, each under its own name. Those of a base are listed there.
#define SENSORIUM_KEYS(...)                               \
  static constexpr std::string_view kKeys = #__VA_ARGS__; \
  void WithMembers(const auto& use) { use(__VA_ARGS__); } \
  void WithMembers(const auto& use) const { use(__VA_ARGS__); }

namespace sensorium {
struct JsonNode;
}

namespace sensorium::trace {

// A list or a map that may be absent. It then reads as empty.
template <typename Container>
struct Recorded : Container {
  Recorded& operator=(Container items) {
    Container::operator=(std::move(items));
    is_recorded = true;
    return *this;
  }

  bool is_recorded = false;
};

using Texts = std::vector<std::string>;
using MaybeText = std::optional<std::string>;

// A value that stays as it is written.
struct JsonText {
  std::string text;
};

enum class Capability : uint8_t {
  kLine,
  kLocals,
  kReturnValue,
  kTasks,
  kThreads,
  kChildren,
  kStdin,
  kRefocus,
  kErrorFlow,
  kObjectIdentity,
  kOutput
};
SENSORIUM_ENUM_NAMES(Capability, {kLine, "line"}, {kLocals, "locals"},
                     {kReturnValue, "return_value"}, {kTasks, "tasks"}, {kThreads, "threads"},
                     {kChildren, "children"}, {kStdin, "stdin"}, {kRefocus, "refocus"},
                     {kErrorFlow, "err_flow"}, {kObjectIdentity, "object_identity"},
                     {kOutput, "output"});

struct OwnEnding {
  OptionalInt code, signal;
  SENSORIUM_KEYS(code, signal)
};

struct Snapshot {
  MaybeText run, invocation;
  SENSORIUM_KEYS(run, invocation)
};

struct Usage {
  MaybeText basis;
  OptionalInt cpu_ns, peak_bytes, spool_bytes;
  SENSORIUM_KEYS(basis, cpu_ns, peak_bytes, spool_bytes)
};

struct CaptureLimits {
  OptionalInt str, sample, depth;
  SENSORIUM_KEYS(str, sample, depth)
};

struct TraceLimits {
  Texts hit;
  OptionalInt calls_elided, events_recorded, max_events, max_bytes, max_calls;
  OptionalInt resumptions;  // Of coroutines, stored or not. A gap counts those in it.
  SENSORIUM_KEYS(hit, calls_elided, events_recorded, max_events, max_bytes, max_calls, resumptions)

  // `max_calls=1024` for one of `hit`, or only its name if its size is not given.
  std::string WithSize(const std::string& limit) const;
};

struct Loss {
  // The names of those that a command asks about.
  static constexpr char kSpoolCutOff[] = "spool_cut_off";
  static constexpr char kCallsInsideProbes[] = "calls_inside_probes";
  static constexpr char kCallsWithoutRoom[] = "calls_without_room";
  static constexpr char kCallsInVforkChild[] = "calls_in_vfork_child";
  static constexpr char kFramesOutOfOrder[] = "frames_out_of_order";
  static constexpr char kRowsUnreadable[] = "rows_unreadable";
  static constexpr char kRaisesNotStored[] = "raises_not_stored";
  static constexpr char kStatementsNotStored[] = "statements_not_stored";
  static constexpr char kWaysNotStored[] = "ways_not_stored";
  static constexpr char kThreadsMerged[] = "threads_merged";
  static constexpr char kProcessesDropped[] = "passing_processes_dropped";
  static constexpr char kOutputBytes[] = "output_bytes";

  std::string name;
  OptionalInt count;
  MaybeText detail;
  SENSORIUM_KEYS(name, count, detail)
};

struct FocusCount {
  int64_t code_id = 0, statements = 0, stored = 0;
  SENSORIUM_KEYS(code_id, statements, stored)
};

struct Elision {
  std::string file, qualname;
  OptionalInt firstlineno, elided, kept;
  SENSORIUM_KEYS(file, qualname, firstlineno, elided, kept)
};

struct ChildRun {
  std::string run_id;
  OptionalInt pid;
  std::string exe;
  MaybeText task;
  SENSORIUM_KEYS(run_id, pid, exe, task)
};

struct ThreadState {
  int64_t id = 0;
  OptionalInt tid, cpu_ns, frame_id, last_event_id;
  MaybeText state;
  SENSORIUM_KEYS(id, tid, cpu_ns, frame_id, last_event_id, state)
};

struct ThreadWait {
  int64_t tid = 0;
  std::string kind;  // A WaitKind's name.
  OptionalInt awaited, address, number;
  MaybeText name, file_type;
  std::optional<bool> timed, sampled;
  SENSORIUM_KEYS(tid, kind, awaited, address, number, name, file_type, timed, sampled)
};

struct RedactionStamp {
  MaybeText mode, rule, key_id, by;
  std::optional<bool> keyed;
  Recorded<std::map<std::string, MaybeText>> env;  // Digests, by variable.
  Recorded<std::map<int64_t, MaybeText>> command;  // Digests, by position in `driver_command`.
  Recorded<std::set<std::string>> names, allow;
  OptionalInt values;
  Recorded<std::map<std::string, std::set<int64_t>>> source_lines;  // Those that spell a secret.
  SENSORIUM_KEYS(mode, rule, key_id, by, keyed, env, command, names, allow, values, source_lines)

  bool IsOn() const { return mode == "on"; }
};

// The fields that each function's body mentions. Few are ever asked for, so it is not decoded.
struct FieldsUsed {
  static FieldsUsed From(const std::map<std::string, std::set<std::string>>& by_function);
  Texts Of(const std::string& function) const;
  Texts OfAll() const;

  std::shared_ptr<const JsonNode> json;
};

// The recorded process and how it ended.
struct Process {
  Texts argv;
  OptionalInt pid, exit_status, exit_signal, mpi_rank;
  MaybeText exit_status_basis, ctest_test, ctest_verdict, parent_run;
  std::optional<OwnEnding> exit_self_reported;
  std::optional<JsonText> uncaught;
  bool failed = false;
  bool untraced = false;
  SENSORIUM_KEYS(argv, pid, exit_status, exit_signal, mpi_rank, exit_status_basis, ctest_test,
                 ctest_verdict, parent_run, exit_self_reported, uncaught, failed, untraced)

  bool has_verdict = false;  // `failed` is the recorder's word, and not inferred from the ending.
  MaybeText signal_name;     // Where a recorder gives that for the number.

  bool IsMarkedFailed() const { return has_verdict && failed; }
  bool IsMarkedPassed() const { return has_verdict && !failed; }
  OwnEnding own_ending() const { return exit_self_reported.value_or(OwnEnding()); }
  std::optional<Exception> Uncaught() const;
};

struct RefocusVerdict {
  MaybeText refocus_of, refocus_verdict, refocus_licence;
  Recorded<Texts> refocus_licence_verified, refocus_licence_reasons;
  SENSORIUM_KEYS(refocus_of, refocus_verdict, refocus_licence, refocus_licence_verified,
                 refocus_licence_reasons)
};

struct RefocusFindings {
  MaybeText refocus_task, refocus_diverge_a, refocus_diverge_b, refocus_diverge_tasks,
      refocus_thread_divergence;
  OptionalInt refocus_diverge_index, refocus_siblings;
  Recorded<Texts> refocus_licence_unverifiable, refocus_refused_reasons;
  SENSORIUM_KEYS(refocus_task, refocus_diverge_a, refocus_diverge_b, refocus_diverge_tasks,
                 refocus_thread_divergence, refocus_diverge_index, refocus_siblings,
                 refocus_licence_unverifiable, refocus_refused_reasons)
};

// What it takes to list a run or to choose one. The store's index keeps these keys.
struct RunListing : Process, RefocusVerdict {
  static RunListing From(const std::shared_ptr<const JsonNode>& json);
  static std::vector<std::string_view> Keys();

  MaybeText lang, recorder, exe, invocation;
  MaybeText ways_digest;  // Equal for runs whose cases have the same ways and verdicts.
  Recorded<Texts> driver_command;
  std::optional<double> start_ts;
  std::optional<Snapshot> snapshot;
  bool incomplete = false;
  SENSORIUM_KEYS(lang, recorder, exe, invocation, ways_digest, driver_command, start_ts, snapshot,
                 incomplete)

  std::shared_ptr<const JsonNode> stored;  // For the keys that only another recorder writes.
  bool is_finished = false;                // It says so; a trace may say neither.

  std::string RecorderName() const { return recorder.value_or("an unnamed recorder"); }
  MaybeText SnapshotOf() const { return snapshot ? snapshot->run : std::nullopt; }
};

// Writes that another recorder lost.
struct DroppedWrites {
  std::string key;
  double count = 0;
  std::string text;  // As stored: a number, or one for each thread.
};

inline constexpr char kSecondRunMatched[] = "matched";  // And the trace has its events.
inline constexpr char kSecondRunDiffered[] = "differed";

// All that is read when a trace is opened.
struct RunMeta : RunListing, RefocusFindings {
  // A value that is not JSON is reported to the database as damage.
  static RunMeta Read(Database& database);

  MaybeText run_id, cwd, place, env_hash, driver_cwd, driver_version, root, workspace_root,
      build_dir, compiler, build_type, retain, window, focus_case, fingerprint_basis,
      fingerprint_algorithm;
  OptionalInt trace_format, ppid, start_ns, main_thread_ident, threads_started, spawn_syscalls,
      audit_errors, task_errors, max_bytes, calls_total, calls_stored, truncated_count;
  std::optional<double> end_ts, launch_seconds, timeout_scale;
  bool replaced = false, run_by_build = false, on_terminal = false, trace_truncated = false;
  std::optional<bool> stdin_consumed;
  Recorded<Texts> include, exclude, focus, focus_matched, live_threads;
  Recorded<std::set<MaybeText>> children_tasks;
  Recorded<std::vector<FocusCount>> focus_counts;
  Recorded<std::map<std::string, bool>> capabilities;
  Recorded<std::map<std::string, int64_t>> event_counts;
  std::vector<Loss> losses;
  std::optional<Usage> usage;
  std::optional<CaptureLimits> caps;
  std::optional<TraceLimits> trace_limits;
  FieldsUsed fields_used;
  Texts cases_inferred_from;
  MaybeText output_timing;
  MaybeText second_run;  // If its failure was run again in order to store it.
  Recorded<std::map<int64_t, std::string>> titles;  // By failure.
  SENSORIUM_KEYS(titles, cases_inferred_from, output_timing, second_run, run_id, cwd, place,
                 env_hash, driver_cwd, driver_version, root, workspace_root, build_dir, compiler,
                 build_type, retain, window, focus_case, fingerprint_basis, fingerprint_algorithm,
                 trace_format, ppid, start_ns, main_thread_ident, threads_started, spawn_syscalls,
                 audit_errors, task_errors, max_bytes, calls_total, calls_stored, truncated_count,
                 end_ts, launch_seconds, timeout_scale, replaced, run_by_build, on_terminal,
                 trace_truncated, stdin_consumed, include, exclude, focus, focus_matched,
                 live_threads, children_tasks, focus_counts, capabilities, event_counts, losses,
                 usage, caps, trace_limits, fields_used)

  // Whether it says that it has the capability, or says that it has not. It may say neither.
  bool Has(Capability capability) const;
  bool Lacks(Capability capability) const;

  // The counts of those of the named losses that it has.
  std::map<std::string, int64_t> LossesAmong(std::initializer_list<const char*> names) const;
  bool HasLoss(const char* name) const { return !LossesAmong({name}).empty(); }
  bool HitLimit(std::string_view name) const;
  std::vector<DroppedWrites> Dropped() const;

  // What relative paths may start from, the likeliest first.
  Texts SourceRoots() const;

  // The keys that a finished trace must have and this one lacks. A witness key is required only
  // with its capability, and is given with it here whether that is declared or not.
  Texts MissingRequiredKeys() const;
  std::vector<std::pair<Capability, std::string>> MissingWitnessKeys() const;
};

// The keys that can be large, which are read only when one of them is wanted.
struct RunDetails {
  static RunDetails Read(Database& database);

  Recorded<std::map<std::string, std::string>> env;
  std::optional<RedactionStamp> redaction;
  std::map<std::string, MaybeText> source_hashes;
  Recorded<std::vector<Elision>> elisions;
  Recorded<std::vector<Texts>> children;
  Recorded<std::vector<ChildRun>> child_runs;
  Recorded<std::vector<ThreadState>> thread_states;
  Recorded<std::vector<ThreadWait>> thread_waits;
  Recorded<std::map<std::string, std::map<std::string, JsonText>>> enumerators;
  Recorded<std::map<int64_t, std::string>> signatures;
  Recorded<std::vector<int64_t>> overloaded;
  Recorded<std::map<int64_t, std::string>> fault_addresses;  // By failure, in hex.
  SENSORIUM_KEYS(env, redaction, source_hashes, elisions, children, child_runs, thread_states,
                 thread_waits, enumerators, signatures, overloaded, fault_addresses)

  std::shared_ptr<const JsonNode> stored;  // Every key of the table, for `info` to show as it is.

  // Empty if the rule never ran.
  const RedactionStamp& stamp() const;
};

// Keys and their JSON, in which bytes that are not UTF-8 have become U+FFFD.
using MetaRows = std::vector<std::pair<std::string_view, std::string>>;
MetaRows RowsOf(const RunMeta& meta, const RunDetails& details);
MetaRows RowsOf(const RefocusVerdict& verdict, const RefocusFindings& findings);
MetaRows RowsOf(const RedactionStamp& stamp);

// Each replaces an earlier value.
void PutMeta(Database& database, const MetaRows& rows);

// All of them or none. Nothing in this process may be reading the trace.
absl::Status AddToFinishedTrace(const std::filesystem::path& trace, const MetaRows& rows);

}  // namespace sensorium::trace
