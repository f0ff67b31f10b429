#include "tools/cmake-sensorium/convert/trace_meta.h"

#include <set>
#include "tools/cmake-sensorium/convert/retention/inferred_verdicts.h"

#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "query/base/utf8.h"
#include "query/trace/qualname.h"
#include "rt/abi/retention.h"
#include "rt/abi/view.h"
#include "tools/cmake-sensorium/convert/rows/named_waits.h"

namespace sensorium::convert {
namespace {

using trace::Capability;
using trace::Loss;

struct Meta : trace::RunMeta {
  trace::RunDetails details;
};

constexpr char kLostOutput[] = "bytes from the middle of a long output";

// Relative to the source directory, if it lies there.
std::string SourceKey(const std::filesystem::path& file, const Meta& meta) {
  const std::filesystem::path root = meta.root.value_or("");
  return !root.empty() && IsWithin(file, root) ? file.lexically_relative(root) : file;
}

// The kernel knows a file that the build wrote among the user's by its place in the layer.
std::string UsersPath(const std::string& path) {
  const std::string layer = std::string(abi::kLayerInShadowTree) + abi::kLayerFiles;
  const size_t at = path.find(layer + "/");
  return at == std::string::npos ? path : path.substr(at + layer.size());
}

void DescribeProcess(const MetaSources& sources, const Process& process, Meta& meta) {
  const abi::Header& header = process.outline.header;
  const double start = static_cast<double>(header.start_realtime_ns) / 1e9;
  const double last_seen =
      start + static_cast<double>(header.latest.monotonic_ns - header.start.monotonic_ns) / 1e9;
  const ProcessEnding& ending = process.ending;
  meta.run_id = process.run_id;
  meta.exe = UsersPath(sources.description.exe);
  meta.cwd = UsersPath(sources.description.cwd);
  meta.pid = header.pid;
  meta.ppid = header.ancestors[0];
  meta.start_ts = start;
  meta.start_ns = header.start.monotonic_ns;
  meta.end_ts = ending.waited && header.pid == sources.launch.record.pid
                    ? sources.launch.record.end_ts
                    : last_seen;
  meta.exit_status_basis = ending.waited ? "waited" : "unwitnessed";
  if (ending.waited) {
    meta.exit_status = ending.status;
    meta.exit_signal = ending.signal;
  } else if (ending.status || ending.signal) {
    meta.exit_self_reported = {ending.status, ending.signal};
  }
  meta.replaced = ending.replaced;
  meta.failed = process.failed;
  if (!process.first_spool.empty()) meta.second_run = trace::kSecondRunMatched;
  if (process.rerun_differed) meta.second_run = trace::kSecondRunDiffered;
  meta.cases_inferred_from = CaseSourcesOf(process);
  if (process.owns_output) meta.output_timing = "exact";
  meta.main_thread_ident = 1;
  meta.threads_started =
      std::max<size_t>(header.threads_started + 1, process.outline.threads.size()) - 1;
  meta.live_threads = sources.totals.live_threads;
  meta.incomplete = !ending.complete || sources.losses.spool_cut_off;
}

// The best measurement that there is, and where it came from.
std::pair<abi::Usage, const char*> BestUsage(const Process& process, const LaunchRecord& launch) {
  const abi::Header& header = process.outline.header;
  if (process.live_reading && process.still_running)
    return {process.live_reading->usage, "running"};
  if (header.end != abi::ProcessEnd::kNotSeen) return {header.usage, "own"};
  if (process.ending.waited) return {process.ending.usage, "waited"};
  const bool was_sampled = header.pid == launch.pid && !process.ending.replaced;
  return {was_sampled ? abi::Usage{launch.cpu_ns, launch.peak_bytes} : abi::Usage{}, "sampled"};
}

void DescribeUsage(const Process& process, const LaunchRecord& launch, Meta& meta) {
  const auto [usage, basis] = BestUsage(process, launch);
  if (usage.cpu_ns == 0) return;
  meta.usage = {basis, usage.cpu_ns,
                usage.peak_bytes != 0 ? trace::OptionalInt(usage.peak_bytes) : std::nullopt,
                process.outline.header.charged_bytes};
}

void DescribeThreads(const EventLog& log, Meta& meta) {
  const Process& process = log.process;
  auto& threads = meta.details.thread_states = std::vector<trace::ThreadState>();
  for (const ThreadOutline& outline : process.outline.threads) {
    const abi::Thread& thread = outline.state;
    trace::ThreadState& entry = threads.emplace_back();
    entry.id = thread.id;
    entry.tid = thread.system_id;
    // An exec that failed leaves its measurements behind.
    const bool is_measured =
        thread.ended != 0 ||
        (!process.IsSeenRunning() && process.outline.header.end != abi::ProcessEnd::kNotSeen);
    if (is_measured && thread.cpu_ns != 0) entry.cpu_ns = thread.cpu_ns;
    if (thread.ended != 0) {
      entry.state = "ended";
    } else if (process.live_reading && process.still_running &&
               process.live_reading->threads.contains(thread.system_id)) {
      const ThreadStatus& status = process.live_reading->threads.at(thread.system_id);
      entry.state = status.state;
      entry.cpu_ns = status.cpu_ns;
    }
    if (const int64_t last = log.last_events.at(thread.id); last != 0) entry.last_event_id = last;
    if (log.innermost_frames.contains(thread.id))
      entry.frame_id = log.innermost_frames.at(thread.id);
  }
}

void DescribeWaits(const ConversionContext& conversion, const EventLog& log, Meta& meta) {
  std::vector<trace::ThreadWait> waits = NamedWaits(
      log, conversion.invocation ? conversion.invocation->symbolizer : "llvm-symbolizer");
  if (!waits.empty()) meta.details.thread_waits = std::move(waits);
}

// Snapshots are an invocation of their own, so that no question about the program's counts twice.
void DescribeLiveReading(const ConversionContext& conversion, const Process& process, Meta& meta) {
  if (!process.live_reading || !process.still_running) return;
  meta.snapshot = {process.live_reading->run_id, meta.invocation};
  if (process.live_reading->is_snapshot) meta.invocation = conversion.snapshot_id;
  meta.refocus_of.reset();
}

void DescribeLaunch(const LaunchRecord& launch, Meta& meta) {
  if (!launch.test_name.empty()) meta.ctest_test = launch.test_name;
  if (!launch.verdict.empty()) meta.ctest_verdict = launch.verdict;
  meta.run_by_build = launch.is_build;
  meta.on_terminal = launch.on_terminal;
  if (launch.stdin_watched) meta.stdin_consumed = launch.stdin_consumed;
  if (launch.start_ts == 0) return;
  const double end = launch.end_ts != 0 ? launch.end_ts : launch.verdict_ts;
  meta.launch_seconds = std::max(end, meta.end_ts.value_or(0)) - launch.start_ts;
}

void DescribeFamily(const Launch& launch, EventLog& log, Meta& meta) {
  const Process& process = log.process;
  const auto case_name = [&](uint32_t index) {
    const auto found = log.contents.cases.find(index);
    return found == log.contents.cases.end() || found->first == 0
               ? std::nullopt
               : std::optional(AsUtf8(found->second.name));
  };
  meta.place = process.place;
  meta.mpi_rank = process.mpi_rank;
  if (process.parent) meta.parent_run = launch.processes[*process.parent].run_id;
  for (const size_t index : InSpawnOrder(launch)) {
    const Process& other = launch.processes[index];
    if (!other.parent || &launch.processes[*other.parent] != &process) continue;
    meta.details.child_runs.push_back({other.run_id, other.outline.header.pid, UsersPath(other.exe),
                                       case_name(other.parents_case)});
  }
  auto& commands = meta.details.children = std::vector<trace::Texts>();
  for (const UntracedChild& child : process.untraced_children) {
    meta.children_tasks.insert(case_name(process.outline.CaseAt(child.ticks)));
    if (!child.argv.empty()) commands.push_back(child.argv);
  }
  meta.spawn_syscalls = process.untraced_children.size() - commands.size();
  meta.audit_errors = process.outline.header.child_starts_lost;
}

void DescribeInvocation(const InvocationRecord& invocation, Meta& meta) {
  meta.invocation = invocation.id;
  meta.driver_cwd = invocation.cwd;
  meta.driver_version = SENSORIUM_VERSION;
  meta.retain = invocation.retain == Retain::kAll     ? "all"
                : invocation.retain == Retain::kCases ? "cases"
                                                      : "auto";
  meta.max_bytes = invocation.max_bytes;
  meta.timeout_scale = invocation.timeout_scale;
  meta.focus = invocation.focus;
  if (!invocation.window.empty()) meta.window = invocation.window;
  if (!invocation.refocus_of.empty()) meta.refocus_of = invocation.refocus_of;
  if (invocation.source_dir.empty()) return;  // The driver did not build it.
  meta.root = Resolved(invocation.source_dir);
  meta.build_dir = invocation.build_dir;
  meta.compiler = invocation.compiler;
  meta.build_type = invocation.build_type;
  meta.include = invocation.include;
  meta.exclude = invocation.exclude;
}

// The command lines and the environment, without their secrets. `values` were withheld elsewhere.
void DescribeRedacted(const MetaSources& sources, uint64_t values, Meta& meta) {
  const trace::Redactor& redactor = sources.redactor;
  const auto redact = [&](const std::vector<std::string>& words) {
    std::vector<std::string> redacted = redactor.RedactCommand(words);
    for (size_t at = 0; at < words.size(); ++at) values += redacted[at] != words[at] ? 1 : 0;
    return redacted;
  };
  meta.argv = redact(sources.description.argv);
  for (trace::Texts& child : meta.details.children) {
    child = redact(child);
    for (std::string& word : child) word = AsUtf8(word);
  }
  trace::WordDigests digests;
  if (const auto& invocation = sources.conversion.invocation) {
    const std::vector<std::string> command = redact(invocation->command);
    redactor.NoteWithheldWords(invocation->command, command, digests);
    meta.driver_command = command;
  }
  const trace::RedactedEnvironment environment =
      redactor.RedactEnvironment(sources.description.environment);
  meta.details.env = environment.values;
  meta.env_hash = environment.hash;
  meta.details.redaction = redactor.Stamp(environment, values + sources.redacted_output, digests);
}

void DescribeRecorder(const MetaSources& sources, const Process& process, Meta& meta) {
  meta.recorder = "sensorium-cpp " SENSORIUM_VERSION;
  meta.lang = "cpp";
  // Only the runtime sees threads and children.
  for (const auto& [capability, has_it] :
       {std::pair(Capability::kLine, true),
        {Capability::kLocals, true},
        {Capability::kReturnValue, true},
        {Capability::kTasks, true},
        {Capability::kThreads, !meta.untraced},
        {Capability::kChildren, !meta.untraced},
        {Capability::kStdin, sources.launch.record.stdin_watched},
        {Capability::kRefocus, sources.conversion.invocation && !process.spool.empty()},
        {Capability::kErrorFlow, true},
        {Capability::kObjectIdentity, true},
        {Capability::kOutput, process.owns_output}}) {
    meta.capabilities[std::string(EnumName(capability))] = has_it;
  }
  meta.caps = {.str = abi::kMaxTextUnits, .sample = abi::kMaxSample, .depth = abi::kMaxDepth};
  meta.fingerprint_basis = "per-task";
  meta.fingerprint_algorithm = abi::kFingerprintAlgorithm;
  meta.calls_total = sources.totals.calls;
  meta.calls_stored = sources.totals.stored;
  if (!sources.totals.ways_digest.empty()) meta.ways_digest = sources.totals.ways_digest;
}

void DescribeRecording(const EventLog& log, Meta& meta) {
  if (!log.uncaught.empty()) meta.uncaught = trace::JsonText{log.uncaught};
  meta.truncated_count = log.json.totals().clipped;
  for (const auto& [kind, name] : kEnumTable<trace::EventKind>) {
    meta.event_counts[std::string(name)] = log.event_counts[kind];
  }
}

void DescribeCode(const Plans& plans, const Totals& totals, Meta& meta) {
  trace::RunDetails& details = meta.details;
  for (const auto& [file, digest] : plans.source_digests()) {
    details.source_hashes[SourceKey(file, meta)] = digest.empty() ? trace::MaybeText() : digest;
  }
  // The instances and overloads of a function share an entry.
  std::map<std::string, std::set<std::string>> fields;
  for (const Code* code : plans.codes()) {
    if (!code->signature.empty()) details.signatures[code->id] = code->signature;
    if (code->is_overloaded) details.overloaded.push_back(code->id);
    if (code->fields_used.empty()) continue;
    std::set<std::string> names = absl::StrSplit(AsUtf8(code->fields_used), ' ');
    // Only what a function says of a field's length bears on the values of other functions.
    const auto count = totals.by_code.find(code->id);
    if (count != totals.by_code.end() && count->second.stored == 0)
      std::erase_if(names, [](const std::string& name) { return !name.starts_with('.'); });
    if (!names.empty()) fields[trace::WithoutTemplateArguments(code->qualname)].merge(names);
  }
  meta.fields_used = trace::FieldsUsed::From(fields);
}

// A child of the --case has no cases, and its statements were stored if it ran while that one did.
bool CallsFocusOutsideCase(const EventLog& log) {
  const SpoolOutline& outline = log.process.outline;
  for (size_t thread = 0; thread < outline.threads.size(); ++thread) {
    for (size_t index = 0; const abi::Segment& segment : outline.threads[thread].segments) {
      const std::vector<abi::CountEntry>& counts = log.contents.threads[thread].counts[index++];
      if (outline.cases.at(segment.case_index).state.selected != 0) continue;
      for (const abi::CountEntry& count : counts) {
        const auto focused = outline.statements.find(count.function);
        if (focused != outline.statements.end() &&
            (outline.cases.size() > 1 || focused->second == 0))
          return true;
      }
    }
  }
  return false;
}

void DescribeFocus(const MetaSources& sources, const EventLog& log, Meta& meta) {
  if (meta.focus.empty()) return;
  if (const auto& invocation = sources.conversion.invocation;
      invocation && !invocation->case_name.empty() && CallsFocusOutsideCase(log)) {
    meta.focus_case = invocation->case_name;
  }
  meta.focus_matched.is_recorded = meta.focus_counts.is_recorded = true;
  for (const auto& [id, count] : log.statements.counts()) {
    meta.focus_matched.push_back(SourceKey(count.code->file, meta) + ":" + count.code->qualname);
    meta.focus_counts.push_back({id, static_cast<int64_t>(std::max(count.completed, count.stored)),
                                 static_cast<int64_t>(count.stored)});
  }
}

void DescribeElisions(const MetaSources& sources, const EventLog& log, Meta& meta) {
  const Totals& totals = sources.totals;
  if (totals.stored >= totals.calls || log.process.IsOnlyLookedAt()) return;
  uint32_t drops = log.process.outline.header.drops;
  if (sources.losses.trace_at_ceiling) drops |= sources.conversion.ceiling;
  for (const auto& [index, unit] : log.process.cut) {
    drops |= unit.dropped | log.process.outline.cases.at(index).state.dropped;
  }
  trace::TraceLimits& limits = meta.trace_limits.emplace();
  for (const auto& [drop, name] : {std::pair{abi::kOverCaseEvents, "case_events"},
                                   {abi::kOverAllowance, "allowance"},
                                   {abi::kOverFailingCases, "failing_cases"},
                                   {abi::kOverMaxBytes, "max_bytes"},
                                   {abi::kDiskFull, "disk_full"}}) {
    if ((drops & drop) != 0) limits.hit.emplace_back(name);
  }
  meta.trace_truncated = true;
  limits.calls_elided = totals.calls - totals.stored;
  // A thread numbers its resumptions among its calls, but the counts leave them out.
  uint64_t numbered = 0;
  for (const ThreadOutline& thread : log.process.outline.threads)
    numbered += thread.state.calls - thread.segments.front().calls_at_start;
  if (std::cmp_greater(numbered, totals.calls)) limits.resumptions = numbered - totals.calls;
  limits.events_recorded = log.last_event();
  limits.max_events = meta.retain == "all" ? 0 : abi::kCaseEvents;
  limits.max_bytes = meta.max_bytes.value_or(kDefaultMaxBytes);
  if (log.process.is_only_counted) return;  // The list would only repeat `cpp_counts`.
  auto& elisions = meta.details.elisions = std::vector<trace::Elision>();
  for (const Code* code : log.contents.plans.codes()) {
    const auto found = totals.by_code.find(code->id);
    if (found == totals.by_code.end() || found->second.stored == found->second.calls) continue;
    elisions.push_back({.file = code->file,
                        .qualname = code->qualname,
                        .firstlineno = code->line,
                        .elided = found->second.calls - found->second.stored,
                        .kept = found->second.stored});
  }
}

void DescribeEnumerators(const EventLog& log, Meta& meta) {
  for (const TypePlan* type : log.json.enums()) {
    const bool is_signed = (type->layout.flags & abi::kIsSigned) != 0;
    for (const NamedPlan& enumerator : type->members) {
      const uint64_t bits = enumerator.member.value;
      meta.details.enumerators[type->name][enumerator.name] = {
          is_signed ? std::to_string(static_cast<int64_t>(bits)) : std::to_string(bits)};
    }
  }
}

void DescribeLosses(const MetaSources& sources, const EventLog& log, Meta& meta) {
  const Losses& losses = sources.losses;
  const auto add = [&](const char* name, uint64_t count, const char* detail) {
    if (count != 0) meta.losses.push_back({name, count, detail});
  };
  const auto& counted = log.process.outline.header.losses;
  add(Loss::kSpoolCutOff, losses.spool_cut_off ? 1 : 0,
      "the spool was cut off or damaged, and was converted up to the cut");
  add(Loss::kCallsInsideProbes, counted[abi::kCallsInsideProbes],
      "calls under a signal handler that interrupted a probe, in no other count");
  add(Loss::kCallsWithoutRoom, counted[abi::kCallsWithoutRoom],
      "calls made when the recorder had no room, in no other count");
  add(Loss::kCallsInVforkChild, counted[abi::kCallsInVforkChild],
      "calls that a child made on this process's memory before its exec, in no other count");
  add(Loss::kWaysNotStored, counted[abi::kWaysNotStored],
      "there was no room to note which way some conditions went");
  add(Loss::kRaisesNotStored,
      counted[abi::kRaisesNotStored] -
          std::min(counted[abi::kRaisesNotStored], log.contents.raises_rescued) +
          log.raises_dropped(),
      log.raises_dropped() == 0
          ? "raises and catches past the limit for their line, in calls that were only counted"
          : "raises and catches past the limit for their line, or without room or a stored frame");
  add(Loss::kRowsUnreadable, log.unreadable_rows(),
      "rows of the spool that made no sense, and were left out");
  add("failures_not_stored", counted[abi::kFailuresNotStored],
      "failed assertions past the limit, none of them its case's first");
  add("failures_without_evidence", log.contents.failures_without_evidence,
      "failed assertions past the limit, whose preceding calls were not rescued");
  add(Loss::kThreadsMerged, counted[abi::kThreadsMerged],
      "threads that are recorded as part of an earlier, unnamed one, for lack of room");
  add(Loss::kProcessesDropped, sources.conversion.processes_dropped,
      "other processes of this invocation, which have no trace for lack of room");
  add("heap_not_seen", counted[abi::kHeapNotSeen],
      "the program does not use the allocator that the runtime watches, so no memory is marked as "
      "freed");
  add("frames_out_of_order", counted[abi::kFramesOutOfOrder],
      "exits from frames that were not on the thread's stack, as between fibers; nesting is "
      "doubtful");
  uint64_t statements = 0;
  for (const auto& [id, count] : log.statements.counts())
    statements += count.completed - std::min(count.completed, count.stored);
  add(Loss::kStatementsNotStored, statements,
      "statements of focused functions past the limit, between the first and the last ones");
  add(Loss::kOutputBytes, losses.output_bytes, kLostOutput);
}

}  // namespace

trace::MetaRows WriteMeta(const MetaSources& sources, EventLog& log) {
  Meta meta;
  DescribeProcess(sources, log.process, meta);
  DescribeLaunch(sources.launch.record, meta);
  DescribeFamily(sources.launch, log, meta);
  if (sources.conversion.invocation) DescribeInvocation(*sources.conversion.invocation, meta);
  DescribeLiveReading(sources.conversion, log.process, meta);
  DescribeUsage(log.process, sources.launch.record, meta);
  DescribeThreads(log, meta);
  DescribeWaits(sources.conversion, log, meta);
  DescribeRecorder(sources, log.process, meta);
  DescribeRecording(log, meta);
  DescribeRedacted(sources, log.json.totals().redacted, meta);
  DescribeCode(log.contents.plans, sources.totals, meta);
  if (!log.fault_addresses.empty()) meta.details.fault_addresses = log.fault_addresses;
  if (!log.titles.empty()) meta.titles = log.titles;
  DescribeFocus(sources, log, meta);
  DescribeElisions(sources, log, meta);
  DescribeEnumerators(log, meta);
  DescribeLosses(sources, log, meta);
  trace::MetaRows rows = RowsOf(meta, meta.details);
  log.writer.SetMeta(rows);
  return rows;
}

void WriteUntracedMeta(const MetaSources& sources, const Process& process, trace::Writer& writer) {
  Meta meta;
  meta.untraced = true;
  meta.truncated_count = 0;
  DescribeProcess(sources, process, meta);
  DescribeLaunch(sources.launch.record, meta);
  if (sources.conversion.invocation) DescribeInvocation(*sources.conversion.invocation, meta);
  DescribeRecorder(sources, process, meta);
  DescribeRedacted(sources, 0, meta);
  // Only the runtime sees these.
  meta.ppid = meta.start_ns = meta.threads_started = std::nullopt;
  meta.live_threads.is_recorded = false;
  if (const uint64_t lost = sources.losses.output_bytes; lost != 0)
    meta.losses.push_back({Loss::kOutputBytes, lost, kLostOutput});
  writer.SetMeta(RowsOf(meta, meta.details));
}

}  // namespace sensorium::convert
