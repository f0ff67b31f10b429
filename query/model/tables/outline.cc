#include "query/model/tables/outline.h"
#include "query/trace/payload_text.h"

#include <algorithm>

namespace sensorium::trace {
namespace {

Failure::Kind FailureKind(std::string_view name) {
  if (name == "assertion") return Failure::Kind::kAssertion;
  if (name == "fatal") return Failure::Kind::kFatal;
  if (name == "killed") return Failure::Kind::kKilled;
  return name == "exit" ? Failure::Kind::kExit : Failure::Kind::kVerdict;
}

}  // namespace

Outline::Outline(Reader& reader) {
  for (const TaskRow& row : reader.All<TaskRow>()) {
    tasks_[row.id] = {row.id, std::string(row.name.value_or("unnamed")), row.thread_id};
  }
  for (const CaseRow& row : reader.All<CaseRow>()) {
    if (const auto task = tasks_.find(row.task_id); task != tasks_.end()) {
      task->second.is_test_case = true;
      task->second.verdict = row.verdict;
    }
  }
  for (const FailureRow& row : reader.Where<FailureRow>({}, "ORDER BY after_event_id, id")) {
    failures_.push_back({row.id, FailureKind(row.kind), row.task_id, row.thread_id, row.frame_id,
                         row.after_event_id, std::optional<std::string>(row.file), row.line,
                         std::string(row.text)});
  }
  for (Failure& failure : failures_) {
    if (reader.meta().titles.contains(failure.id))
      failure.title = reader.meta().titles.at(failure.id);
    if (failure.kind != Failure::Kind::kFatal) continue;
    Statement& innermost = reader.Cached(
        "SELECT payload FROM cpp_failure_frames WHERE frame_id = ? AND failure_id = ?");
    failure.line_unsure = innermost.With(failure.frame_id, failure.id).Step() &&
                          Mentions(innermost.Text(0), R"("line_unsure":true)");
  }
  if (reader.NamesThreads()) {
    for (const ThreadRow& row : reader.All<ThreadRow>())
      threads_[row.id] = {row.id, std::string(row.name), row.starter_frame_id};
  }
  for (const Segment& segment : reader.All<Segment>()) segments_.push_back(segment);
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
