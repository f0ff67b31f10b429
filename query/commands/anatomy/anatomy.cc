#include "query/commands/anatomy/anatomy.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/live/live_trace_source.h"
#include "query/model/thread_waits.h"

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

// Threads that had not ended are listed first.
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
    thread.wait = WaitOf(recording, thread.id);
    if (!places.contains(thread.id)) continue;
    thread.stack = StackAt(recording, places.at(thread.id));
    if (!thread.stack.empty()) thread.open_frames = thread.stack.front().activation.frame.depth + 1;
    thread.stack.resize(std::min(thread.stack.size(), kFramesShown));
  }
  process.threads = std::move(threads);
}

ProcessAnatomy ReadProcess(Recording& recording, int64_t most_threads) {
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

// A process that may be listed.
struct Candidate {
  trace::ResolvedRun run;
  bool is_live = false;
  bool is_running = false;
  std::optional<std::string> parent = {};
};

class ProcessLister {
 public:
  ProcessLister(const trace::Store& store, const AnatomyRequest& request)
      : store_(store), request_(request) {}

  absl::StatusOr<AnatomyAnswer> Answer(const LiveOrStored& asked) && {
    if (asked.live) {
      const Look& look = asked.live->look();
      answer_.is_live = true;
      answer_.invocations = look.invocations;
      for (const trace::ResolvedRun& run : look.runs) Offer(run, true, MetaOf(run));
      passed_over_ = {look.passed_over.begin(), look.passed_over.end()};
    } else if (asked.stored.invocation) {
      answer_.invocations = {*asked.stored.invocation};
    } else {
      Offer(asked.stored.runs.front(), false, {});
    }
    for (const std::string& invocation : answer_.invocations) {
      for (const trace::InvocationMember& member : trace::MembersOf(store_, invocation))
        Offer(member.run, false, member.meta);
    }
    for (const std::string& id : Roots()) {
      SENSORIUM_TRY(List(id, 0, nullptr, {}));
    }
    Conclude();
    return std::move(answer_);
  }

 private:
  void Offer(const trace::ResolvedRun& run, bool is_live, const trace::RunListing& meta) {
    const Candidate candidate = {run, is_live, meta.snapshot.has_value(), meta.parent_run};
    if (candidates_.emplace(run.run.id, candidate).second) order_.push_back(run.run.id);
  }

  // Those that are running come first. After them, all the rest: a parent may not name its child.
  std::vector<std::string> Roots() const {
    if (answer_.invocations.empty()) return {order_.front()};
    std::set<std::string> running_families;
    for (const auto& [id, candidate] : candidates_) {
      if (candidate.is_running) running_families.insert(TopOf(id));
    }
    std::vector<std::string> roots;
    for (const bool is_running : {true, false}) {
      std::ranges::copy_if(order_, std::back_inserter(roots), [&](const std::string& id) {
        return TopOf(id) == id && running_families.contains(id) == is_running;
      });
    }
    roots.insert(roots.end(), order_.begin(), order_.end());
    return roots;
  }

  std::string TopOf(std::string id) const {
    for (size_t steps = 0; steps < candidates_.size(); ++steps) {
      const std::optional<std::string>& parent = candidates_.at(id).parent;
      if (!parent || !candidates_.contains(*parent)) break;
      id = *parent;
    }
    return id;
  }

  absl::Status List(const std::string& id, int64_t level, const std::string* parent,
                    const std::optional<std::string>& task) {
    if (!met_.insert(id).second) return absl::OkStatus();
    if (!candidates_.contains(id)) {
      const auto stored = trace::ResolveRun(store_, id);
      if (stored.ok() && stored->run.id == id) Offer(*stored, false, {});
    }
    if (!candidates_.contains(id) || std::ssize(answer_.processes) >= request_.limit) {
      ++answer_.processes_not_listed;
      is_cut_ |= candidates_.contains(id);
      return absl::OkStatus();
    }
    const Candidate& candidate = candidates_.at(id);
    SENSORIUM_ASSIGN(const auto recording, Recording::Open(candidate.run));
    ProcessAnatomy& process =
        answer_.processes.emplace_back(ReadProcess(*recording, request_.limit));
    SENSORIUM_TRY(recording->reader().status());
    process.is_live = candidate.is_live;
    process.level = level;
    process.started_during = task;
    if (parent != nullptr) process.process_state.process.parent_run = *parent;
    if (candidate.is_live) {
      process.run.path.clear();
      process.run.snapshot_of.reset();
    }
    is_cut_ |= process.threads_not_listed > 0;
    for (const trace::ChildRun& child : std::vector(process.children)) {
      SENSORIUM_TRY(List(child.run_id, level + 1, &id, child.task));
    }
    return absl::OkStatus();
  }

  void Conclude() {
    answer_.processes_not_listed += std::ranges::count_if(
        passed_over_, [this](const std::string& id) { return !met_.contains(id); });
    if (answer_.processes.empty()) answer_.status = ExitStatus::kUndecided;
    if (!is_cut_) return;
    const std::string& reference = answer_.invocations.empty()
                                       ? answer_.processes.front().run.reference
                                       : answer_.invocations.front();
    int64_t needed = std::ssize(answer_.processes) + answer_.processes_not_listed;
    for (const ProcessAnatomy& process : answer_.processes)
      needed = std::max(needed, std::ssize(process.threads) + process.threads_not_listed);
    answer_.continuation =
        Suggestion("anatomy", answer_.invocations.size() > 1 ? std::vector<std::string>()
                                                             : std::vector{reference})
            .Flag("--limit", needed)
            .Text();
  }

  const trace::Store& store_;
  const AnatomyRequest& request_;
  AnatomyAnswer answer_;
  std::map<std::string, Candidate> candidates_;  // By run id, as below.
  std::vector<std::string> order_;
  std::set<std::string> met_;
  std::set<std::string> passed_over_;
  bool is_cut_ = false;
};

}  // namespace

Signature AnatomyRequest::Describe() {
  return {
      "anatomy",
      "List processes and threads: who started each, its state, CPU time and peak memory",
      {{"run", &run, "A run or an invocation; without one, what is running, or else `last`", "RUN"},
       {"--limit", &limit, "List at most this many processes, and threads of each"}},
      {"sensorium anatomy", "sensorium anatomy last --limit 200"}};
}

absl::StatusOr<AnatomyAnswer> AnatomyRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const LiveOrStored asked,
                   FindLiveOrStored(store, run, LiveTraceSource::Mode::kWithEnded));
  return ProcessLister(store, *this).Answer(asked);
}

template std::unique_ptr<Command> MakeCommand<AnatomyRequest>();

}  // namespace sensorium::query
