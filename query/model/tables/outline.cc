#include "query/model/tables/outline.h"

#include <algorithm>

namespace sensorium::trace {
namespace {

Failure::Kind FailureKind(std::string_view name) {
  if (name == "assertion") return Failure::Kind::kAssertion;
  if (name == "fatal") return Failure::Kind::kFatal;
  if (name == "killed") return Failure::Kind::kKilled;
  return name == "exit" ? Failure::Kind::kExit : Failure::Kind::kVerdict;
}

std::vector<Failure> ReadFailures(Database& database) {
  std::vector<Failure> failures;
  for (Statement row = database.Prepare(
           "SELECT id, kind, task_id, thread_id, frame_id, after_event_id, file, line, text"
           " FROM cpp_failures ORDER BY after_event_id, id");
       row.Step();) {
    failures.push_back({row.Int(0), FailureKind(row.Text(1)), row.OptionalInt(2), row.Int(3),
                        row.OptionalInt(4), row.Int(5), row.OptionalText(6), row.OptionalInt(7),
                        std::string(row.Text(8))});
  }
  return failures;
}

}  // namespace

Outline::Outline(Reader& reader) {
  Database& database = reader.database();
  for (Statement row = database.Prepare("SELECT id, name, thread_id FROM tasks"); row.Step();) {
    Task& task = tasks_[row.Int(0)];
    task.id = row.Int(0);
    task.name = row.OptionalText(1).value_or("unnamed");
    task.thread_id = row.Int(2);
  }
  if (!reader.has_cpp_tables()) return;

  failures_ = ReadFailures(database);
  for (Statement row = database.Prepare("SELECT task_id, verdict FROM cpp_cases"); row.Step();) {
    if (const auto task = tasks_.find(row.Int(0)); task != tasks_.end()) {
      task->second.is_test_case = true;
      task->second.verdict = row.OptionalText(1);
    }
  }
  for (Statement row = database.Prepare("SELECT id, name, starter_frame_id FROM cpp_threads");
       row.Step();) {
    threads_[row.Int(0)] = {row.Int(0), std::string(row.Text(1)), row.OptionalInt(2)};
  }
  for (Statement row = database.Prepare(
           "SELECT id, thread_id, task_id, first_event_id, last_event_id, calls, stored_calls"
           " FROM cpp_segments ORDER BY id");
       row.Step();) {
    segments_.push_back({row.Int(0), row.Int(1), row.OptionalInt(2), row.OptionalInt(3),
                         row.OptionalInt(4), row.Int(5), row.Int(6)});
  }
  for (const Segment& segment : segments_) {
    if (segment.first_event_id && segment.last_event_id) {
      by_thread_and_last_event_[{segment.thread_id, *segment.last_event_id}] = &segment;
    }
  }
}

const Task* Outline::FindTask(OptionalInt id) const {
  const auto task = id ? tasks_.find(*id) : tasks_.end();
  return task == tasks_.end() ? nullptr : &task->second;
}

const Segment* Outline::FindSegment(int64_t id) const {
  const auto segment = std::ranges::lower_bound(segments_, id, {}, &Segment::id);
  return segment != segments_.end() && segment->id == id ? &*segment : nullptr;
}

Thread Outline::ThreadOf(int64_t id) const {
  const auto thread = threads_.find(id);
  return thread == threads_.end() ? Thread{id, std::to_string(id), std::nullopt} : thread->second;
}

const Segment* Outline::SegmentAt(int64_t thread_id, int64_t event_id) const {
  const auto found = by_thread_and_last_event_.lower_bound({thread_id, event_id});
  if (found == by_thread_and_last_event_.end()) return nullptr;
  const Segment* segment = found->second;
  return segment->thread_id == thread_id && segment->first_event_id <= event_id ? segment : nullptr;
}

const Task* Outline::OwnerOf(const Segment& segment) const {
  const Task* task = FindTask(segment.task_id);
  return task != nullptr && task->thread_id == segment.thread_id ? task : nullptr;
}

}  // namespace sensorium::trace
