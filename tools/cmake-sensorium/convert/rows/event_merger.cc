// Each thread gives its rows in order, and a heap picks the thread whose next row is earliest. A
// thread's time never goes back: an untimed row, or one whose clock reads earlier, takes the time
// of the row before it. So a thread's own order always holds, and time decides only between
// threads.
//
// A running process is read again from the start of what its spool still has. Each thread remembers
// the last row that it gave, and skips up to there.
#include "tools/cmake-sensorium/convert/rows/event_merger.h"

#include <queue>

namespace sensorium::convert {

bool EventMerger::ThreadCursor::IsOld(const ThreadRows::Item& item) const {
  if (item.source == ThreadRows::Source::kSegmentStart)
    return last_old_start != 0 && item.row.ordinal <= last_old_start;
  return last_old_row && CompareRows(item.row, *last_old_row) <= 0;
}

bool EventMerger::ThreadCursor::Advance() {
  if (!rows) return false;
  do next = rows->Next();
  while (next != nullptr && IsOld(*next));
  if (next == nullptr) return false;
  ticks = std::max(ticks, next->row.ticks);
  if (next->source == ThreadRows::Source::kSegmentStart) {
    last_start = next->row.ordinal;
  } else {
    last_row = next->row;
  }
  return true;
}

void EventMerger::AddNewRows(SpoolFile& file, Admission& admission) {
  using TimeAndThread = std::pair<uint64_t, size_t>;
  std::priority_queue<TimeAndThread, std::vector<TimeAndThread>, std::greater<>> waiting;
  for (size_t index = 0; index < log_.contents.threads.size(); ++index) {
    if (index == cursors_.size())
      cursors_.emplace_back(log_, index, file.is_cut_off(), symbolizer_);
    ThreadCursor& cursor = cursors_[index];
    if (cursor.is_finished) continue;
    cursor.last_old_row = cursor.last_row;
    cursor.last_old_start = cursor.last_start;
    cursor.rows.emplace(file, log_.process, log_.contents, index);
    waiting.emplace(cursor.ticks, index);
  }
  while (!waiting.empty() && !log_.writer.has_failed()) {
    const size_t index = waiting.top().second;
    waiting.pop();
    ThreadCursor& cursor = cursors_[index];
    do {
      if (cursor.next == nullptr) continue;
      if (admission.Admits(*cursor.next, cursor.builder.segment(), cursor.is_full)) {
        cursor.builder.Add(*cursor.next, cursor.ticks);
      } else {
        log_.NoteDropped(cursor.next->row.kind);
      }
    } while (cursor.Advance() && (waiting.empty() || cursor.ticks <= waiting.top().first));
    if (cursor.next != nullptr) waiting.emplace(cursor.ticks, index);
  }
}

std::vector<uint64_t> EventMerger::FinishThreads(bool is_last) {
  std::vector<uint64_t> calls;
  for (ThreadCursor& cursor : cursors_) {
    const abi::Thread& thread = log_.process.outline.threads[calls.size()].state;
    if (!is_last && thread.ended == 0) {
      cursor.builder.WriteSegmentSoFar();
    } else if (!std::exchange(cursor.is_finished, true)) {
      cursor.builder.Finish();
    }
    log_.last_events[thread.id] = cursor.builder.last_event();
    calls.push_back(cursor.builder.calls());
  }
  return calls;
}

}  // namespace sensorium::convert
