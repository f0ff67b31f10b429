#include "query/base/list.h"
#include "query/commands/anatomy/anatomy.h"
#include "query/format/live_parts.h"

namespace sensorium::query {

static void Describe(const Seen<StackFrame>& seen, JsonObject& out) {
  const Activation& call = seen.what.activation;
  out.Type("OpenCall", "A call that a thread was still in");
  out.Sparse("frame_id", seen.is_live ? 0 : call.frame.id);
  out.Field("function", call.qualname);
  out.Field("arguments", call.call.bindings, "As they were at its entry");
  out.Sparse("arguments_unread", call.call.bindings_unread, "Some or all were not read");
  out.Field("file", seen.what.file);
  out.Field("line", seen.what.line, "The one that it had reached");
  out.Sparse("last_recorded_line", seen.what.has_only_last_line, kLastRecordedLine);
}

static void Describe(const Seen<ThreadAnatomy>& seen, JsonObject& out) {
  const ThreadAnatomy& thread = seen.what;
  out.Type("ThreadAnatomy", "A thread; what is absent was not recorded");
  out.Field("id", thread.id);
  out.Field("name", thread.name);
  out.Field("is_main", thread.is_main);
  out.Field("tid", thread.now.tid);
  out.Field("state", thread.now.state,
            "running, sleeping, waiting for I/O, stopped, ended, or ran to the end");
  out.Sparse("wait", thread.wait.value_or(""), "What it waits for, and who holds that, in words");
  out.Field("cpu_ns", thread.now.cpu_ns);
  out.Field("calls", thread.calls);
  out.Field("started_by", thread.starter, "A thread's name");
  out.Field("started_in", thread.starter_function);
  out.Sparse("stack", SeenEach(thread.stack, seen.is_live), "The innermost few, innermost first");
  out.Sparse("open_frames", thread.open_frames);
}

static void Describe(const ProcessAnatomy& process, JsonObject& out) {
  out.Type("ProcessAnatomy", "A process and its threads; what is absent was not recorded");
  out.Field("run", process.run);
  out.Field("live", process.is_live, kLive);
  AddProcessState(process.process_state, out);
  out.Field("ppid", process.parent_pid);
  out.Field("started_during", process.started_during, "Its parent's test case");
  out.Sparse("run_by_build", process.is_run_by_build);
  out.Field("seconds", process.seconds);
  out.Field("cpu_ns", process.usage.cpu_ns);
  out.Field("peak_bytes", process.usage.peak_bytes, "Resident, with what was of its spool");
  out.Field("spool_bytes", process.usage.spool_bytes);
  out.Field(
      "usage_basis", process.usage.basis,
      "own, running, waited (with the children that it waited for) or sampled (before its end)");
  out.Field("threads", SeenEach(process.threads, process.is_live));
  out.Sparse("threads_not_listed", process.threads_not_listed);
  out.Sparse("untraced_threads", process.untraced_threads, "Those that entered no traced code");
  out.Field("child_runs", Mapped(process.children, &trace::ChildRun::run_id));
  out.Sparse("untraced_children", process.untraced_children, "Their commands");
}

void Describe(const AnatomyAnswer& answer, JsonObject& out) {
  out.Type("AnatomyAnswer", "Processes and threads");
  out.Sparse("invocations", answer.invocations);
  out.Field("processes", answer.processes, "Each before those that it started");
  out.Sparse("processes_not_listed", answer.processes_not_listed);
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::query
