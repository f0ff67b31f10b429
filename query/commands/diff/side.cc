#include "query/commands/diff/side.h"

#include <algorithm>

#include "query/model/tables/scans.h"

namespace sensorium::query {

constexpr int64_t kMostSteps = int64_t{1} << 48;  // More is damage, and could overflow.

Side::Side(Recording& recording)
    : recording_(recording),
      hashes_all_calls_(reader().CountsAllCalls() && recording.meta().fingerprint_algorithm),
      tasks_are_apart_(recording.meta().fingerprint_basis == "per-task") {
  main_thread_.id = recording.MainThread();
  ReadThreads();
  ReadTasks();
  if (!hashes_all_calls_) return;
  for (const auto& [id, text] : recording.details().signatures) signatures_[id].text = text;
  for (const int64_t id : recording.details().overloaded) signatures_[id].is_overloaded = true;
  // A fatal ending is a RAISE that no hash covers.
  for (const trace::Failure& failure : recording.outline().failures()) {
    if (failure.kind != trace::Failure::Kind::kFatal) continue;
    const trace::Task* task = recording.outline().FindTask(failure.task_id);
    const bool in_task = task != nullptr && task->thread_id == failure.thread_id;
    if (!in_task && failure.thread_id == main_thread_.id) main_thread_.hash += '!';
    for (Stream& stream : in_task ? tasks_ : other_threads_) {
      if (stream.id == (in_task ? task->id : failure.thread_id)) stream.hash += '!';
    }
  }
}

void Side::ReadThreads() {
  for (const trace::FingerprintRow& row : reader().All<trace::FingerprintRow>()) {
    Stream stream = {
        Stream::Role::kOtherThread, row.thread_id, {}, std::string(row.hash), row.n_events};
    if (hashes_all_calls_) stream.name = recording_.outline().ThreadOf(stream.id).name;
    if (stream.id == main_thread_.id) {
      stream.role = Stream::Role::kMainThread;
      main_thread_ = std::move(stream);
    } else if (stream.steps > 0) {  // Which thread only ran an initialiser is a matter of timing.
      other_threads_.push_back(std::move(stream));
    }
  }
}

void Side::ReadTasks() {
  for (const trace::TaskFingerprintRow& row : reader().All<trace::TaskFingerprintRow>()) {
    std::optional<std::string> name(row.name);
    if (name && recording_.language().IsAutomaticTaskName(*name)) name.reset();
    tasks_.push_back(
        {Stream::Role::kTask, row.task_id, std::move(name), std::string(row.hash), row.n_events});
  }
}

std::vector<const trace::Segment*> Side::SegmentsOf(const Stream& stream) {
  const trace::Outline& outline = recording_.outline();
  const bool is_task = stream.role == Stream::Role::kTask;
  std::vector<const trace::Segment*> segments;
  for (const trace::Segment& segment : outline.segments()) {
    if ((is_task ? segment.task_id : segment.thread_id) == stream.id &&
        is_task == (outline.OwnerOf(segment) != nullptr)) {
      segments.push_back(&segment);
    }
  }
  return segments;
}

std::vector<Stretch> Side::StretchesOf(const Stream& stream) {
  if (hashes_all_calls_) {
    std::vector<Stretch> stretches;
    int64_t first_step = 0;
    for (const trace::Segment* segment : SegmentsOf(stream)) {
      stretches.push_back({segment->first_event_id.value_or(1), segment->last_event_id.value_or(0),
                           first_step, segment});
      const std::vector<Checkpoint>& checkpoints = CheckpointsOf(*segment);
      if (!checkpoints.empty()) first_step += checkpoints.back().step;
    }
    return stretches;
  }
  if (stream.role != Stream::Role::kTask) return {{1, reader().EventCount()}};
  if (!task_ranges_) {
    task_ranges_.emplace();
    for (EventScan event(reader(), {.columns = EventFilter::kTask}); event.Next();) {
      if (const trace::OptionalInt task = event.task_id())
        task_ranges_->try_emplace(*task, Stretch{event.id()}).first->second.last_event_id =
            event.id();
    }
  }
  return {(*task_ranges_)[stream.id]};
}

const std::vector<Checkpoint>& Side::CheckpointsOf(const trace::Segment& segment) {
  // No index leads to one segment's rows, so all are read at once.
  if (!checkpoints_) {
    checkpoints_.emplace();
    for (const trace::CheckpointRow& row : reader().All<trace::CheckpointRow>()) {
      if (row.step < 0 || row.step > kMostSteps || row.after_event_id > kMostSteps) continue;
      (*checkpoints_)[row.segment_id].push_back(
          {row.step, std::hash<std::string_view>()(row.hash), row.after_event_id.value_or(-1) + 1});
    }
    for (auto& [id, list] : *checkpoints_) std::ranges::sort(list, {}, &Checkpoint::step);
  }
  return (*checkpoints_)[segment.id];
}

CaseRoots Side::RootsOf(const Stream& task) {
  CaseRoots roots;
  for (const Stretch& stretch : StretchesOf(task)) {
    FrameScan root = stretch.segment != nullptr ? FrameScan::RootsOf(reader(), *stretch.segment)
                                                : FrameScan::RootsOfTask(reader(), task.id);
    while (root.Next()) {
      roots.qualnames.insert(reader().CodeOf(root.code_id()).qualname);
      roots.event_ids.insert(root.call_event_id());
      if (const trace::OptionalInt end = root.return_event_id()) roots.event_ids.insert(*end);
    }
  }
  return roots;
}

CallCounts Side::CountsAround(const Stream& stream) const {
  CallCounts counts;
  for (const trace::CountRow& row : reader().Counts(stream.TaskId()))
    counts[row.code_id] += row.calls;
  return counts;
}

int64_t Side::CallsLeftOut(const Stream& stream) {
  int64_t calls = 0;
  for (const trace::Segment* segment : SegmentsOf(stream)) {
    calls += segment->calls - segment->stored_calls;
  }
  return calls;
}

}  // namespace sensorium::query
