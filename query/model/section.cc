#include "query/model/section.h"

#include <map>
#include <utility>

namespace sensorium::query {
namespace {

class SectionSet {
 public:
  SectionSet(Recording& recording, const Scope& scope)
      : leading_thread_(scope.task_ids().empty() ? recording.MainThread() : trace::OptionalInt()) {}

  Section& Of(const trace::Task* task, int64_t thread_id) {
    const Place place = thread_id == leading_thread_ ? Place::kLeadingThread : Place::kOtherThread;
    Section& section =
        task != nullptr ? sections_[{Place::kTask, task->id}] : sections_[{place, thread_id}];
    section.task = task;
    section.thread_id = thread_id;
    return section;
  }

  std::vector<Section> InOrder() && {
    std::vector<Section> ordered;
    ordered.reserve(sections_.size());
    for (auto& [key, section] : sections_) ordered.push_back(std::move(section));
    return ordered;
  }

 private:
  enum class Place : uint8_t { kLeadingThread, kTask, kOtherThread };

  trace::OptionalInt leading_thread_;
  std::map<std::pair<Place, int64_t>, Section> sections_;
};

}  // namespace

std::vector<Section> DivideIntoSections(Recording& recording, const Scope& scope) {
  const trace::Outline& outline = recording.outline();
  SectionSet sections(recording, scope);
  for (const auto& [id, task] : outline.tasks()) {
    if (scope.HasTask(id)) sections.Of(&task, task.thread_id);
  }
  for (const trace::Segment& segment : outline.segments()) {
    const bool is_empty = segment.calls == 0 && !segment.first_event_id;
    if (is_empty || !scope.HasTask(segment.task_id)) continue;
    sections.Of(outline.OwnerOf(segment), segment.thread_id).segments.insert(&segment);
  }
  if (!recording.reader().has_cpp_tables()) {
    trace::Statement call =
        recording.reader().database().Prepare("SELECT task_id FROM events WHERE id = ?");
    for (const CallerIndex::Call& root : recording.caller_index().Roots()) {
      const trace::OptionalInt task_id =
          call.With(root.event_id).Step() ? call.OptionalInt(0) : std::nullopt;
      if (!scope.HasTask(task_id)) continue;
      sections.Of(outline.FindTask(task_id), recording.MainThread()).roots.push_back(root);
    }
  }
  return std::move(sections).InOrder();
}

}  // namespace sensorium::query
