#include "tools/cmake-sensorium/convert/trace_meta.h"

#include <nlohmann/json.hpp>
#include <set>

#include "query/base/files.h"
#include "query/base/utf8.h"
#include "rt/abi/retention.h"
#include "rt/abi/view.h"

namespace sensorium::convert {
namespace {

using nlohmann::json;

constexpr char kLostOutput[] = "bytes from the middle of a long output";

template <typename T>
json OrNull(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

// Relative to the source directory, if it lies there.
std::string SourceKey(const std::filesystem::path& file, const json& meta) {
  const std::filesystem::path root = meta.value("root", "");
  return !root.empty() && IsWithin(file, root) ? file.lexically_relative(root) : file;
}

// The kernel knows a file that the build wrote among the user's by its place in the layer.
std::string UsersPath(const std::string& path) {
  const std::string layer = std::string(abi::kLayerInShadowTree) + abi::kLayerFiles;
  const size_t at = path.find(layer + "/");
  return at == std::string::npos ? path : path.substr(at + layer.size());
}

void DescribeProcess(const MetaSources& sources, const Process& process, json& meta) {
  const abi::Header& header = process.outline.header;
  const double start = static_cast<double>(header.start_realtime_ns) / 1e9;
  const double last_seen =
      start + static_cast<double>(header.latest.monotonic_ns - header.start.monotonic_ns) / 1e9;
  const Ending& ending = process.ending;
  meta["run_id"] = process.run_id;
  meta["exe"] = UsersPath(sources.description.exe);
  meta["cwd"] = UsersPath(sources.description.cwd);
  meta["pid"] = header.pid;
  meta["ppid"] = header.ancestors[0];
  meta["start_ts"] = start;
  meta["start_ns"] = header.start.monotonic_ns;
  meta["end_ts"] = ending.waited && header.pid == sources.launch.record.pid
                       ? sources.launch.record.end_ts
                       : last_seen;
  meta["exit_status_basis"] = ending.waited ? "waited" : "unwitnessed";
  meta["exit_status"] = ending.waited ? OrNull(ending.status) : json();
  meta["exit_signal"] = ending.waited ? OrNull(ending.signal) : json();
  if (!ending.waited && (ending.status || ending.signal)) {
    meta["exit_self_reported"] = {{"code", OrNull(ending.status)},
                                  {"signal", OrNull(ending.signal)}};
  }
  if (ending.replaced) meta["replaced"] = true;
  meta["failed"] = process.failed;
  meta["main_thread_ident"] = 1;
  meta["threads_started"] =
      std::max<size_t>(header.threads_started + 1, process.outline.threads.size()) - 1;
  meta["live_threads"] = sources.totals.live_threads;
  meta["incomplete"] = !ending.complete || sources.losses.spool_cut_off;
}

// The best measurement that there is, and where it came from.
std::pair<abi::Usage, const char*> BestUsage(const Process& process, const LaunchRecord& launch) {
  const abi::Header& header = process.outline.header;
  if (process.IsSeenRunning()) return {process.sighting->usage, "running"};
  if (header.end != abi::ProcessEnd::kNotSeen) return {header.usage, "own"};
  if (process.ending.waited) return {process.ending.usage, "waited"};
  const bool was_sampled = header.pid == launch.pid && !process.ending.replaced;
  return {was_sampled ? abi::Usage{launch.cpu_ns, launch.peak_bytes} : abi::Usage{}, "sampled"};
}

void DescribeUsage(const Process& process, const LaunchRecord& launch, json& meta) {
  const auto [usage, basis] = BestUsage(process, launch);
  if (usage.cpu_ns == 0) return;
  meta["usage"] = {{"basis", basis}, {"cpu_ns", usage.cpu_ns}};
  if (usage.peak_bytes != 0) meta["usage"]["peak_bytes"] = usage.peak_bytes;
  meta["usage"]["spool_bytes"] = process.outline.header.charged_bytes;
}

void DescribeThreads(const EventLog& log, json& meta) {
  const Process& process = log.process;
  json& threads = meta["thread_states"] = json::array();
  for (const ThreadOutline& outline : process.outline.threads) {
    const abi::Thread& thread = outline.state;
    json& entry = threads.emplace_back(json{{"id", thread.id}, {"tid", thread.system_id}});
    // An exec that failed leaves its measurements behind.
    const bool is_measured =
        thread.ended != 0 ||
        (!process.IsSeenRunning() && process.outline.header.end != abi::ProcessEnd::kNotSeen);
    if (is_measured && thread.cpu_ns != 0) entry["cpu_ns"] = thread.cpu_ns;
    if (thread.ended != 0) {
      entry["state"] = "ended";
    } else if (process.IsSeenRunning() && process.sighting->threads.contains(thread.system_id)) {
      const ThreadStatus& status = process.sighting->threads.at(thread.system_id);
      entry.update({{"state", status.state}, {"cpu_ns", status.cpu_ns}});
    }
    if (const int64_t last = log.last_events.at(thread.id); last != 0)
      entry["last_event_id"] = last;
    if (log.innermost_frames.contains(thread.id))
      entry["frame_id"] = log.innermost_frames.at(thread.id);
  }
}

// Snapshots are an invocation of their own, so that no question about the program's counts twice.
void DescribeSighting(const Conversion& conversion, const Process& process, json& meta) {
  if (!process.IsSeenRunning()) return;
  meta["snapshot"] = {{"run", process.sighting->run_id}};
  if (conversion.invocation) meta["snapshot"]["invocation"] = conversion.invocation->id;
  if (process.sighting->is_snapshot) meta["invocation"] = conversion.snapshot_id;
  meta.erase("refocus_of");
}

void DescribeLaunch(const LaunchRecord& launch, json& meta) {
  if (!launch.test_name.empty()) meta["ctest_test"] = launch.test_name;
  if (!launch.verdict.empty()) meta["ctest_verdict"] = launch.verdict;
  if (launch.is_build) meta["run_by_build"] = true;
  if (launch.on_terminal) meta["on_terminal"] = true;
  if (launch.stdin_watched) meta["stdin_consumed"] = launch.stdin_consumed;
  if (launch.start_ts == 0) return;
  const double end = launch.end_ts != 0 ? launch.end_ts : launch.verdict_ts;
  meta["launch_seconds"] = std::max(end, meta["end_ts"].get<double>()) - launch.start_ts;
}

void DescribeFamily(const Launch& launch, EventLog& log, json& meta) {
  const Process& process = log.process;
  const auto case_at = [&](uint64_t ticks) {
    const auto found = log.contents.cases.find(process.outline.CaseAt(ticks));
    return found == log.contents.cases.end() || found->first == 0
               ? json()
               : json(AsUtf8(found->second.name));
  };
  meta["place"] = process.place;
  if (process.mpi_rank) meta["mpi_rank"] = *process.mpi_rank;
  if (process.parent) meta["parent_run"] = launch.processes[*process.parent].run_id;
  for (const size_t index : InSpawnOrder(launch)) {
    const Process& other = launch.processes[index];
    if (!other.parent || &launch.processes[*other.parent] != &process) continue;
    meta["child_runs"].push_back({{"run_id", other.run_id},
                                  {"pid", other.outline.header.pid},
                                  {"exe", UsersPath(other.exe)},
                                  {"task", case_at(other.outline.header.start.ticks)}});
  }
  json& commands = meta["children"] = json::array();
  std::set<json> tasks;
  for (const UntracedChild& child : process.untraced_children) {
    tasks.insert(case_at(child.ticks));
    if (!child.argv.empty()) commands.push_back(child.argv);
  }
  meta["spawn_syscalls"] = process.untraced_children.size() - commands.size();
  meta["audit_errors"] = process.outline.header.child_starts_lost;
  if (!tasks.empty()) meta["children_tasks"] = tasks;
}

void DescribeInvocation(const InvocationRecord& invocation, json& meta) {
  meta["invocation"] = invocation.id;
  meta["driver_cwd"] = invocation.cwd;
  meta["driver_version"] = SENSORIUM_VERSION;
  meta["retain"] = invocation.retain_all ? "all" : "auto";
  meta["max_bytes"] = invocation.max_bytes;
  meta["timeout_scale"] = invocation.timeout_scale;
  meta["focus"] = invocation.focus;
  if (!invocation.window.empty()) meta["window"] = invocation.window;
  if (!invocation.refocus_of.empty()) meta["refocus_of"] = invocation.refocus_of;
  if (invocation.source_dir.empty()) return;  // The driver did not build it.
  meta["root"] = Resolved(invocation.source_dir);
  meta["build_dir"] = invocation.build_dir;
  meta["compiler"] = invocation.compiler;
  meta["build_type"] = invocation.build_type;
  meta["include"] = invocation.include;
  meta["exclude"] = invocation.exclude;
}

// The command lines and the environment, without their secrets. `values` were withheld elsewhere.
void DescribeRedacted(const MetaSources& sources, uint64_t values, json& meta) {
  const trace::Redactor& redactor = sources.redactor;
  const auto redact = [&](const std::vector<std::string>& words) {
    std::vector<std::string> redacted = redactor.RedactCommand(words);
    for (size_t at = 0; at < words.size(); ++at) values += redacted[at] != words[at] ? 1 : 0;
    return redacted;
  };
  meta["argv"] = redact(sources.description.argv);
  if (meta.contains("children")) {
    for (json& child : meta["children"]) {
      child = redact(child.get<std::vector<std::string>>());
      for (json& word : child) word = AsUtf8(word.get<std::string>());
    }
  }
  trace::WordDigests digests;
  if (const auto& invocation = sources.conversion.invocation) {
    const std::vector<std::string> command = redact(invocation->command);
    redactor.NoteWithheldWords(invocation->command, command, digests);
    meta["driver_command"] = command;
  }
  const trace::RedactedEnvironment environment =
      redactor.RedactEnvironment(sources.description.environment);
  meta["env"] = environment.values;
  meta["env_hash"] = environment.hash;
  meta["redaction"] = redactor.Stamp(environment, values + sources.redacted_output, digests);
}

void DescribeRecorder(const MetaSources& sources, const Process& process, json& meta) {
  meta["recorder"] = "sensorium-cpp " SENSORIUM_VERSION;
  meta["lang"] = "cpp";
  meta["capabilities"] = {{"line", true},
                          {"locals", true},
                          {"return_value", true},
                          {"tasks", true},
                          {"threads", true},
                          {"children", true},
                          {"stdin", sources.launch.record.stdin_watched},
                          {"refocus", sources.conversion.invocation && !process.spool.empty()},
                          {"err_flow", true},
                          {"object_identity", true},
                          {"output", process.owns_output}};
  meta["caps"] = {
      {"str", abi::kMaxTextUnits}, {"sample", abi::kMaxSample}, {"depth", abi::kMaxDepth}};
  meta["fingerprint_basis"] = "per-task";
  meta["fingerprint_algorithm"] = abi::kFingerprintAlgorithm;
  meta["calls_total"] = sources.totals.calls;
  meta["calls_stored"] = sources.totals.stored;
}

void DescribeRecording(const EventLog& log, json& meta) {
  if (!log.uncaught.empty()) meta["uncaught"] = json::parse(log.uncaught);
  meta["truncated_count"] = log.json.totals().clipped;
  for (size_t kind = 0; kind < log.event_counts.size(); ++kind) {
    meta["event_counts"][std::string(trace::kEventKindNames.at(kind))] = log.event_counts.at(kind);
  }
}

void DescribeCode(const Plans& plans, json& meta) {
  json& hashes = meta["source_hashes"] = json::object();
  for (const auto& [file, digest] : plans.source_digests()) {
    hashes[SourceKey(file, meta)] = digest.empty() ? json() : json(digest);
  }
  for (const Code* code : plans.codes()) {
    if (!code->signature.empty()) meta["signatures"][std::to_string(code->id)] = code->signature;
    if (code->is_overloaded) meta["overloaded"].push_back(code->id);
  }
}

void DescribeFocus(const EventLog& log, json& meta) {
  if (meta.value("focus", json::array()).empty()) return;
  json& matched = meta["focus_matched"] = json::array();
  json& counts = meta["focus_counts"] = json::array();
  for (const auto& [id, count] : log.statements.counts()) {
    matched.push_back(SourceKey(count.code->file, meta) + ":" + count.code->qualname);
    counts.push_back({{"code_id", id},
                      {"statements", std::max(count.completed, count.stored)},
                      {"stored", count.stored}});
  }
}

void DescribeElisions(const MetaSources& sources, const EventLog& log, json& meta) {
  const Totals& totals = sources.totals;
  if (totals.stored >= totals.calls || log.process.IsOnlyLookedAt()) return;
  uint32_t drops = log.process.outline.header.drops;
  if (sources.losses.trace_at_ceiling) drops |= sources.conversion.ceiling;
  for (const auto& [index, unit] : log.process.cut) {
    drops |= unit.dropped | log.process.outline.cases.at(index).state.dropped;
  }
  json hit = json::array();
  for (const auto& [drop, name] : {std::pair{abi::kOverCaseEvents, "case_events"},
                                   {abi::kOverAllowance, "allowance"},
                                   {abi::kOverFailingCases, "failing_cases"},
                                   {abi::kOverMaxBytes, "max_bytes"},
                                   {abi::kDiskFull, "disk_full"}}) {
    if ((drops & drop) != 0) hit.push_back(name);
  }
  meta["trace_truncated"] = true;
  meta["trace_limits"] = {{"hit", hit},
                          {"calls_elided", totals.calls - totals.stored},
                          {"events_recorded", log.last_event()},
                          {"max_events", meta.value("retain", "") == "all" ? 0 : abi::kCaseEvents},
                          {"max_bytes", meta.value("max_bytes", kDefaultMaxBytes)}};
  json& elisions = meta["elisions"] = json::array();
  for (const Code* code : log.contents.plans.codes()) {
    const auto found = totals.by_code.find(code->id);
    if (found == totals.by_code.end() || found->second.stored == found->second.calls) continue;
    elisions.push_back({{"file", code->file},
                        {"qualname", code->qualname},
                        {"firstlineno", code->line},
                        {"elided", found->second.calls - found->second.stored},
                        {"kept", found->second.stored}});
  }
}

void DescribeEnumerators(const EventLog& log, json& meta) {
  for (const TypePlan* type : log.json.enums()) {
    const bool is_signed = (type->layout.flags & abi::kIsSigned) != 0;
    for (const NamedPlan& enumerator : type->members) {
      const uint64_t bits = enumerator.member.value;
      meta["enumerators"][type->name][enumerator.name] =
          is_signed ? json(static_cast<int64_t>(bits)) : json(bits);
    }
  }
}

void DescribeLosses(const MetaSources& sources, const EventLog& log, json& meta) {
  const Losses& losses = sources.losses;
  json& all = meta["losses"] = json::array();
  const auto add = [&](const char* name, uint64_t count, const char* detail) {
    if (count != 0) all.push_back({{"name", name}, {"count", count}, {"detail", detail}});
  };
  const auto& counted = log.process.outline.header.losses;
  add("spool_cut_off", losses.spool_cut_off ? 1 : 0,
      "the spool was cut off or damaged, and was converted up to the cut");
  add("calls_inside_probes", counted[abi::kCallsInsideProbes],
      "calls under a signal handler that interrupted a probe, in no other count");
  add("calls_without_room", counted[abi::kCallsWithoutRoom],
      "calls made when the recorder had no room, in no other count");
  add("calls_in_vfork_child", counted[abi::kCallsInVforkChild],
      "calls that a child made on this process's memory before its exec, in no other count");
  add("raises_not_stored",
      counted[abi::kRaisesNotStored] -
          std::min(counted[abi::kRaisesNotStored], log.contents.raises_rescued),
      "raises and catches past the limit for their line, in calls that were only counted");
  add("failures_not_stored", counted[abi::kFailuresNotStored],
      "failed assertions past the limit, none of them its case's first");
  add("failures_without_evidence", log.contents.failures_without_evidence,
      "failed assertions past the limit, whose preceding calls were not rescued");
  add("threads_merged", counted[abi::kThreadsMerged],
      "threads that are recorded as part of an earlier, unnamed one, for lack of room");
  add("passing_processes_dropped", sources.conversion.processes_dropped,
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
  add("statements_not_stored", statements,
      "statements of focused functions past the limit, between the first and the last ones");
  add("output_bytes", losses.output_bytes, kLostOutput);
}

}  // namespace

void WriteMeta(const MetaSources& sources, EventLog& log) {
  json meta;
  DescribeProcess(sources, log.process, meta);
  DescribeLaunch(sources.launch.record, meta);
  DescribeFamily(sources.launch, log, meta);
  if (sources.conversion.invocation) DescribeInvocation(*sources.conversion.invocation, meta);
  DescribeSighting(sources.conversion, log.process, meta);
  DescribeUsage(log.process, sources.launch.record, meta);
  DescribeThreads(log, meta);
  DescribeRecorder(sources, log.process, meta);
  DescribeRecording(log, meta);
  DescribeRedacted(sources, log.json.totals().redacted, meta);
  DescribeCode(log.contents.plans, meta);
  DescribeFocus(log, meta);
  DescribeElisions(sources, log, meta);
  DescribeEnumerators(log, meta);
  DescribeLosses(sources, log, meta);
  for (const auto& [key, value] : meta.items()) log.writer.SetMeta(key, value);
}

void WriteUntracedMeta(const MetaSources& sources, const Process& process, trace::Writer& writer) {
  json meta = {{"untraced", true},
               {"truncated_count", 0},
               {"source_hashes", json::object()},
               {"losses", json::array()}};
  DescribeProcess(sources, process, meta);
  DescribeLaunch(sources.launch.record, meta);
  if (sources.conversion.invocation) DescribeInvocation(*sources.conversion.invocation, meta);
  DescribeRecorder(sources, process, meta);
  DescribeRedacted(sources, 0, meta);
  // Only the runtime sees these.
  for (const char* capability : {"threads", "children"}) meta["capabilities"][capability] = false;
  for (const char* key : {"ppid", "start_ns", "threads_started", "live_threads"}) meta.erase(key);
  if (const uint64_t lost = sources.losses.output_bytes; lost != 0)
    meta["losses"].push_back({{"name", "output_bytes"}, {"count", lost}, {"detail", kLostOutput}});
  for (const auto& [key, value] : meta.items()) writer.SetMeta(key, value);
}

}  // namespace sensorium::convert
