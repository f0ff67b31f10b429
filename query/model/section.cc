#include "query/model/section.h"
#include "query/base/list.h"

#include <map>
#include <utility>

namespace sensorium::query {

std::vector<Section> DivideIntoSections(Recording& recording, const Scope& scope) {
  const trace::Outline& outline = recording.outline();
  enum class Place : uint8_t { kLeadingThread, kTask, kOtherThread };
  std::map<std::pair<Place, int64_t>, Section> sections;
  const auto section_of = [&](const trace::Task* task, int64_t thread_id) -> Section& {
    const bool leads = scope.task_ids().empty() && thread_id == recording.MainThread();
    const Place place = leads ? Place::kLeadingThread : Place::kOtherThread;
    Section& section =
        task != nullptr ? sections[{Place::kTask, task->id}] : sections[{place, thread_id}];
    section.task = task;
    section.thread_id = thread_id;
    return section;
  };
  for (const auto& [id, task] : outline.tasks()) {
    if (scope.HasTask(id)) section_of(&task, task.thread_id);
  }
  for (const trace::Segment& segment : outline.segments()) {
    const bool is_empty = segment.calls == 0 && !segment.first_event_id;
    if (is_empty || !scope.HasTask(segment.task_id)) continue;
    section_of(outline.OwnerOf(segment), segment.thread_id).segments.insert(&segment);
  }
  if (!recording.reader().has_cpp_tables()) {
    trace::Statement call =
        recording.reader().database().Prepare("SELECT task_id FROM events WHERE id = ?");
    for (const CallerIndex::Call& root : recording.caller_index().Roots()) {
      const trace::OptionalInt task_id =
          call.With(root.event_id).Step() ? call.OptionalInt(0) : std::nullopt;
      if (!scope.HasTask(task_id)) continue;
      section_of(outline.FindTask(task_id), recording.MainThread()).roots.push_back(root);
    }
  }
  return Mapped(sections, [](const auto& placed) { return placed.second; });
}

}  // namespace sensorium::query
