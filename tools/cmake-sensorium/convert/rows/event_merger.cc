#include "tools/cmake-sensorium/convert/rows/event_merger.h"

#include <queue>

namespace sensorium::convert {

bool EventMerger::Lane::IsOld(const ThreadRows::Item& item) const {
  if (item.source == ThreadRows::Source::kSegmentStart)
    return last_old_start != 0 && item.row.ordinal <= last_old_start;
  return last_old_row && CompareRows(item.row, *last_old_row) <= 0;
}

bool EventMerger::Lane::Advance() {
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
  using Turn = std::pair<uint64_t, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting;
  for (size_t index = 0; index < log_.contents.threads.size(); ++index) {
    if (index == lanes_.size()) lanes_.emplace_back(log_, index, file.is_cut_off(), symbolizer_);
    Lane& lane = lanes_[index];
    if (lane.is_finished) continue;
    lane.last_old_row = lane.last_row;
    lane.last_old_start = lane.last_start;
    lane.rows.emplace(file, log_.process, log_.contents, index);
    waiting.emplace(lane.ticks, index);
  }
  while (!waiting.empty() && !log_.writer.has_failed()) {
    const size_t index = waiting.top().second;
    waiting.pop();
    Lane& lane = lanes_[index];
    do {
      if (lane.next == nullptr) continue;
      if (admission.Admits(*lane.next, lane.builder.segment(), lane.is_full)) {
        lane.builder.Add(*lane.next, lane.ticks);
      } else if (lane.next->row.kind == abi::RowKind::kHeap) {
        log_.heap.NoteUnseenChange(log_.last_event());
      } else {
        log_.objects.NoteGap();
      }
    } while (lane.Advance() && (waiting.empty() || lane.ticks <= waiting.top().first));
    if (lane.next != nullptr) waiting.emplace(lane.ticks, index);
  }
}

std::vector<uint64_t> EventMerger::FinishThreads(bool is_last) {
  std::vector<uint64_t> calls;
  for (Lane& lane : lanes_) {
    const abi::Thread& thread = log_.process.outline.threads[calls.size()].state;
    if (!is_last && thread.ended == 0) {
      lane.builder.WriteSegmentSoFar();
    } else if (!std::exchange(lane.is_finished, true)) {
      lane.builder.Finish();
    }
    log_.last_events[thread.id] = lane.builder.last_event();
    calls.push_back(lane.builder.calls());
  }
  return calls;
}

}  // namespace sensorium::convert
