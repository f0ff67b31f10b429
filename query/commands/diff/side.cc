#include "query/commands/diff/side.h"

#include <algorithm>

namespace sensorium::query {

Side::Side(Recording& recording)
    : recording_(recording),
      hashes_all_calls_(reader().has_cpp_tables() && recording.meta().fingerprint_algorithm),
      tasks_are_apart_(recording.meta().fingerprint_basis == "per-task"),
      main_thread_is_inferred_(!recording.meta().main_thread_ident) {
  main_thread_.id =
      main_thread_is_inferred_
          ? reader().database().QueryInt("SELECT thread_id FROM events ORDER BY id").value_or(1)
          : recording.MainThread();
  ReadThreads();
  if (HasTable("task_fingerprints")) ReadTasks();
  if (!hashes_all_calls_) return;
  ReadSignatures();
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

bool Side::HasTable(const std::string& name) const {
  return reader()
      .Cached("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?")
      .With(name)
      .Step();
}

void Side::ReadThreads() {
  for (trace::Statement row = reader().database().Prepare(
           "SELECT thread_id, hash, n_events FROM fingerprints ORDER BY thread_id");
       row.Step();) {
    Stream stream = {
        Stream::Role::kOtherThread, row.Int(0), {}, std::string(row.Text(1)), row.Int(2)};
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
  for (trace::Statement row = reader().database().Prepare(
           "SELECT task_id, name, hash, n_events FROM task_fingerprints ORDER BY task_id");
       row.Step();) {
    std::optional<std::string> name = row.OptionalText(1);
    if (name && recording_.language().IsAutomaticTaskName(*name)) name.reset();
    tasks_.push_back(
        {Stream::Role::kTask, row.Int(0), std::move(name), std::string(row.Text(2)), row.Int(3)});
  }
}

void Side::ReadSignatures() {
  for (const auto& [id, text] : recording_.details().signatures) signatures_[id].text = text;
  for (const int64_t id : recording_.details().overloaded) signatures_[id].is_overloaded = true;
}

std::string Side::FileOf(const trace::Code& code) const {
  return hashes_all_calls_ ? lang::PathFromRoot(recording_.meta(), code.file) : code.file;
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
    for (trace::Statement row = reader().database().Prepare(
             "SELECT task_id, id FROM events WHERE task_id IS NOT NULL ORDER BY id");
         row.Step();) {
      task_ranges_->try_emplace(row.Int(0), Stretch{row.Int(1)}).first->second.last_event_id =
          row.Int(1);
    }
  }
  return {(*task_ranges_)[stream.id]};
}

const std::vector<Checkpoint>& Side::CheckpointsOf(const trace::Segment& segment) {
  // No index leads to one segment's rows, so all are read at once.
  if (!checkpoints_) {
    checkpoints_.emplace();
    if (!HasTable("cpp_checkpoints")) return (*checkpoints_)[segment.id];
    for (trace::Statement row = reader().database().Prepare(
             "SELECT segment_id, step, hash, ifnull(after_event_id + 1, 0) FROM cpp_checkpoints"
             " WHERE step BETWEEN 0 AND 1 << 48");
         row.Step();) {
      (*checkpoints_)[row.Int(0)].push_back(
          {row.Int(1), std::hash<std::string_view>()(row.Text(2)), row.Int(3)});
    }
    for (auto& [id, list] : *checkpoints_) std::ranges::sort(list, {}, &Checkpoint::step);
  }
  return (*checkpoints_)[segment.id];
}

CallCounts Side::CountsAround(const Stream& stream) const {
  trace::Statement row = reader().database().Prepare(
      "SELECT code_id, calls FROM cpp_counts WHERE ?1 IS NULL OR task_id = ?1");
  row.With(stream.role == Stream::Role::kTask ? stream.id : trace::OptionalInt());
  CallCounts counts;
  while (row.Step()) counts[row.Int(0)] += row.Int(1);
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
