// The answers of `tail` and `anatomy`.

#include "query/commands/anatomy.h"
#include "query/commands/tail.h"
#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {
namespace {

constexpr char kLive[] = "It was read from the program itself, so it has no path and no ids yet";

// What lies in a temporary trace is given without its ids.
template <typename T>
struct Seen {
  T what;
  bool is_live = false;
};

template <typename T>
std::vector<Seen<T>> SeenEach(const std::vector<T>& items, bool is_live) {
  std::vector<Seen<T>> seen;
  for (const T& item : items) seen.push_back({item, is_live});
  return seen;
}

void AddStanding(const query::Standing& standing, Object& out) {
  out.Field("pid", standing.pid);
  out.Field("state", Choice(standing.state, {"running", "ended", "replaced", "cut_short"}));
  out.Field("process", standing.process);
  out.Field("own_exit_status", standing.own_exit_status, "By its own account, if nobody waited");
  out.Field("own_exit_signal", standing.own_exit_signal);
}

void Describe(const Seen<query::TailRow>& seen, Object& out) {
  const query::TailRow& row = seen.what;
  const trace::Event none;
  const trace::Event& event = row.event ? *row.event : none;
  std::vector<std::string_view> kinds(trace::kEventKindNames.begin(), trace::kEventKindNames.end());
  kinds.emplace_back("gap");
  out.Type("TailRow", "An event, or calls that were only counted");
  out.Field("kind", Choice(row.event ? static_cast<size_t>(event.kind) : kinds.size() - 1, kinds));
  out.Sparse("id", seen.is_live ? 0 : event.id);
  out.Sparse("function", row.qualname);
  out.Field("line", event.line);
  out.Field("thread_id", row.thread_id);
  out.Field("thread", row.thread);
  out.Field("elapsed_ns", row.elapsed_ns, "Since the start; absent if the row is untimed");
  out.Sparse("calls", row.gap_calls, "In the gap");
  if (row.event || out.output().WantsTypes()) AddPayload(event, out);
}

void Describe(const Seen<query::StackFrame>& seen, Object& out) {
  const query::Activation& call = seen.what.activation;
  out.Type("OpenCall", "A call that a thread was still in");
  out.Sparse("frame_id", seen.is_live ? 0 : call.frame.id);
  out.Field("function", call.qualname);
  out.Field("arguments", call.call.bindings, "As they were at its entry");
  out.Sparse("arguments_unread", call.call.bindings_unread, "Some or all were not read");
  out.Field("file", seen.what.file);
  out.Field("line", seen.what.line, "The one that it had reached");
}

void Describe(const Seen<query::ThreadAnatomy>& seen, Object& out) {
  const query::ThreadAnatomy& thread = seen.what;
  out.Type("ThreadAnatomy", "A thread; what is absent was not recorded");
  out.Field("id", thread.id);
  out.Field("name", thread.name);
  out.Field("is_main", thread.is_main);
  out.Field("tid", thread.now.system_id);
  out.Field("state", thread.now.state,
            "running, sleeping, waiting for I/O, stopped, ended, or ran to the end");
  out.Field("cpu_ns", thread.now.cpu_ns);
  out.Field("calls", thread.calls);
  out.Field("started_by", thread.starter, "A thread's name");
  out.Field("started_in", thread.starter_function);
  out.Sparse("stack", SeenEach(thread.stack, seen.is_live), "The innermost few, innermost first");
  out.Sparse("open_frames", thread.open_frames);
}

}  // namespace

static void Describe(const query::ProcessTail& tail, Object& out) {
  out.Type("ProcessTail", "The newest events of one process");
  out.Field("run", tail.run);
  out.Field("live", tail.is_live, kLive);
  AddStanding(tail.standing, out);
  out.Field("elapsed_ns", tail.elapsed_ns, "From its start to the last that is known of it");
  out.Field("rows", SeenEach(tail.newest.rows, tail.is_live),
            "Oldest first; untimed rows are in order only within their thread");
  out.Field("calls_in_gaps", tail.newest.calls_in_gaps);
  out.Field("has_earlier", tail.newest.has_earlier);
  out.Sparse("losses", tail.losses, "By name, over the whole run: what lies in no gap");
  out.Sparse("needs_focus", tail.needs_focus, "LINE rows were asked of a run that has none");
  out.Field("continuation", tail.continuation, kContinuation);
}

void Describe(const query::TailAnswer& answer, Object& out) {
  out.Type("TailAnswer", "The newest events; with --follow, one instalment of them");
  out.Field("processes", answer.processes);
  out.Sparse("idle_invocations", answer.idle_invocations, "Running, with no recorded program yet");
}

static void Describe(const query::ProcessAnatomy& process, Object& out) {
  std::vector<std::string> children;
  for (const query::ChildRun& child : process.children) children.push_back(child.run_id);
  out.Type("ProcessAnatomy", "A process and its threads; what is absent was not recorded");
  out.Field("run", process.run);
  out.Field("live", process.is_live, kLive);
  AddStanding(process.standing, out);
  out.Field("ppid", process.parent_pid);
  out.Field("started_during", process.started_during, "Its parent's test case");
  out.Sparse("run_by_build", process.is_run_by_build);
  out.Field("seconds", process.seconds);
  out.Field("cpu_ns", process.cpu_ns);
  out.Field("peak_bytes", process.peak_bytes, "Resident, with what was of its spool");
  out.Field("spool_bytes", process.spool_bytes);
  out.Field(
      "usage_basis", process.usage_basis,
      "own, running, waited (with the children that it waited for) or sampled (before its end)");
  out.Field("threads", SeenEach(process.threads, process.is_live));
  out.Sparse("threads_not_listed", process.threads_not_listed);
  out.Sparse("untraced_threads", process.untraced_threads, "Those that entered no traced code");
  out.Field("child_runs", children);
  out.Sparse("untraced_children", process.untraced_children, "Their commands");
}

void Describe(const query::AnatomyAnswer& answer, Object& out) {
  out.Type("AnatomyAnswer", "Processes and threads");
  out.Sparse("invocations", answer.invocations);
  out.Field("processes", answer.processes, "Each before those that it started");
  out.Sparse("processes_not_listed", answer.processes_not_listed);
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::json
