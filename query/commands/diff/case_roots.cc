#include "query/commands/diff/case_roots.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

CaseRoots CaseRoots::Of(Side& side, const Stream& task) {
  CaseRoots roots;
  for (const Stretch& stretch : side.StretchesOf(task)) {
    FrameScan root = stretch.segment != nullptr
                         ? FrameScan::RootsOf(side.reader(), *stretch.segment)
                         : FrameScan::RootsOfTask(side.reader(), task.id);
    while (root.Next()) {
      roots.qualnames.insert(side.reader().CodeOf(root.code_id()).qualname);
      roots.event_ids.insert(root.call_event_id());
      if (const trace::OptionalInt end = root.return_event_id()) roots.event_ids.insert(*end);
    }
  }
  return roots;
}

}  // namespace sensorium::query
