#include "query/commands/anatomy/process_anatomy.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace sensorium::query {
namespace {

constexpr size_t kFramesShown = 3;

std::vector<ThreadAnatomy> ReadThreads(Recording& recording) {
  trace::Reader& reader = recording.reader();
  std::map<int64_t, trace::ThreadState> states;
  for (const trace::ThreadState& state : recording.details().thread_states)
    states[state.id] = state;
  const bool has_states = !states.empty();
  const std::vector<std::string>& alive = recording.meta().live_threads;
  std::vector<ThreadAnatomy> threads;
  for (const trace::ThreadRow& row : reader.All<trace::ThreadRow>()) {
    ThreadAnatomy& thread = threads.emplace_back();
    thread.id = row.id;
    thread.name = recording.outline().ThreadOf(thread.id).name;
    thread.is_main = thread.id == recording.MainThread();
    thread.now = states[thread.id];
    const bool outlasted =
        has_states ? !thread.now.state : std::ranges::count(alive, thread.name) > 0;
    if (outlasted && !recording.header().snapshot_of) thread.now.state = "ran to the end";
    if (row.starter_thread_id)
      thread.starter = recording.outline().ThreadOf(*row.starter_thread_id).name;
    if (const auto frame = reader.FindFrame(row.starter_frame_id))
      thread.starter_function = reader.CodeOf(frame->code_id).qualname;
    if (reader.CountsAllCalls()) thread.calls = row.calls;
  }
  return threads;
}

void AddThreads(Recording& recording, int64_t most, ProcessAnatomy& process) {
  std::vector<ThreadAnatomy> threads = ReadThreads(recording);
  const int64_t started = recording.meta().threads_started.value_or(0);
  if (recording.reader().NamesThreads())
    process.untraced_threads = std::max<int64_t>(started - (std::ssize(threads) - 1), 0);
  std::ranges::sort(threads, {}, [](const ThreadAnatomy& thread) {
    return std::tuple(!thread.is_main, thread.now.state == "ended", thread.id);
  });
  process.threads_not_listed = std::max<int64_t>(std::ssize(threads) - most, 0);
  threads.resize(threads.size() - process.threads_not_listed);
  const std::map<int64_t, trace::Failure> places = PlacesOfThreads(recording);
  for (ThreadAnatomy& thread : threads) {
    if (!places.contains(thread.id)) continue;
    thread.stack = StackAt(recording, places.at(thread.id));
    if (!thread.stack.empty()) thread.open_frames = thread.stack.front().activation.frame.depth + 1;
    thread.stack.resize(std::min(thread.stack.size(), kFramesShown));
  }
  process.threads = std::move(threads);
}

}  // namespace

ProcessAnatomy ProcessAnatomy::Of(Recording& recording, int64_t most_threads) {
  const trace::RunMeta& meta = recording.meta();
  ProcessAnatomy process;
  process.run = recording.header();
  process.process_state = ProcessState::From(meta);
  process.parent_pid = meta.ppid;
  process.is_run_by_build = meta.run_by_build;
  process.is_under_driver = meta.driver_command.is_recorded;
  // Of one that was killed unseen, the end is only the last that was heard.
  const bool knows_end = process.process_state.state != ProcessState::State::kCutShort ||
                         meta.exit_status_basis == "waited";
  if (meta.start_ts && meta.end_ts && knows_end) process.seconds = *meta.end_ts - *meta.start_ts;
  process.usage = meta.usage.value_or(trace::Usage());
  AddThreads(recording, most_threads, process);
  process.children = recording.details().child_runs;
  process.untraced_children = recording.details().children;
  return process;
}

}  // namespace sensorium::query
