#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

// A part of a run whose frames are shown as one forest: a task, or one thread's other work. A frame
// whose parent lies outside its section stands at the top of the section.
struct Section {
  const trace::Task* task = nullptr;
  int64_t thread_id = 0;
  std::set<const trace::Segment*> segments;  // Into one array, hence in order.
  std::vector<CallerIndex::Call> roots;      // In their place, for a trace without segments.
};

// The main thread's work outside any task, then the tasks, then the other threads. If the scope is
// a task's: that task, then what each other thread did while it ran.
std::vector<Section> DivideIntoSections(Recording& recording, const Scope& scope);

}  // namespace sensorium::query
