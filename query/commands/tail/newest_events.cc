// Event ids give the order of timed rows, so one backward scan would do. But untimed rows are in
// order only within their thread, so each thread that ends in them has a cursor of its own, and the
// cursors take turns, a row each. The gaps that lie among the rows taken are added afterwards.

#include "query/commands/tail/newest_events.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <utility>

#include "query/model/live/process_state.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

constexpr int64_t kFewestGapRows = 20;

// Goes back through the events of one thread, or of all that have no cursor of their own.
struct Cursor {
  trace::OptionalInt thread_id;
  EventScan rows;
  bool is_exhausted = false;
  int64_t oldest_taken = INT64_MAX;
};

class NewestEventSearch {
 public:
  NewestEventSearch(Recording& recording, const RunClock& clock, const EventWindow& window)
      : recording_(recording),
        reader_(recording.reader()),
        clock_(clock),
        window_(window),
        last_id_(window.last_id) {
    if (!window.until_ns) return;
    EventScan last(reader_,
                   {.last_id = window.last_id, .until_ns = window.until_ns, .newest_first = true});
    last_id_ = last.Next() ? last.id() : 0;
  }

  NewestEvents Find(int64_t most) && {
    MakeCursors(most);
    for (bool has_more = true; has_more && found_.events < most;) {
      has_more = false;
      for (Cursor& cursor : cursors_) has_more |= found_.events < most && TakeFrom(cursor);
    }
    for (Cursor& cursor : cursors_) found_.has_earlier |= Next(cursor).has_value();
    found_.is_shared_out = found_.has_earlier && cursors_.size() > 1;
    AddGaps();
    Arrange(std::max(most, kFewestGapRows));
    return std::move(found_);
  }

 private:
  void MakeCursors(int64_t most) {
    const auto add = [this](trace::OptionalInt thread_id, int64_t last_id) {
      cursors_.push_back({thread_id, EventScan(reader_, {.first_id = window_.first_id,
                                                         .last_id = last_id,
                                                         .thread_id = thread_id,
                                                         .newest_first = true})});
    };
    const std::vector<trace::ThreadState>& threads = recording_.details().thread_states;
    for (const trace::ThreadState& thread : threads) {
      if (threads.size() == 1 || most == INT64_MAX || thread.last_event_id > last_id_) continue;
      const std::optional<trace::Event> last = reader_.FindEvent(thread.last_event_id);
      if (!last || !last->payload.untimed) continue;
      own_cursors_[thread.id] = cursors_.size();
      add(thread.id, last->id);
    }
    if (threads.empty() || own_cursors_.size() < threads.size()) add(std::nullopt, last_id_);
  }

  std::optional<trace::Event> Next(Cursor& cursor) {
    EventScan& rows = cursor.rows;
    while (!cursor.is_exhausted && rows.Next()) {
      const int64_t thread = rows.thread_id();
      if (too_early_.contains(thread) || (!cursor.thread_id && own_cursors_.contains(thread)))
        continue;
      const int64_t time = rows.ts_ns();
      // An untimed row is stored with the time of the last timed one before it.
      if (window_.since_ns > time && !rows.Decode().untimed) {
        too_early_[thread] = rows.id();
        if (cursor.thread_id == thread) break;
      } else if (time <= window_.until_ns.value_or(time) &&
                 (!window_.kind || EnumName(rows.kind()) == *window_.kind)) {
        return rows.Read();
      }
    }
    cursor.is_exhausted = true;
    return std::nullopt;
  }

  bool TakeFrom(Cursor& cursor) {
    std::optional<trace::Event> event = Next(cursor);
    if (!event) return false;
    cursor.oldest_taken = event->id;
    TailRow row = RowOn(event->thread_id);
    if (event->code_id) row.qualname = reader_.CodeOf(*event->code_id).qualname;
    if (!event->payload.untimed)
      row.elapsed_ns = std::max(event->ts_ns, clock_.start_ns) - clock_.start_ns;
    ++found_.events;
    found_.oldest_event_id = std::min(found_.oldest_event_id, event->id);
    found_.untimed += event->payload.untimed ? 1 : 0;
    row.event = std::move(event);
    placed_.emplace(std::pair(cursor.oldest_taken, 0), std::move(row));
    return true;
  }

  TailRow RowOn(int64_t thread_id) {
    TailRow row;
    row.thread_id = thread_id;
    row.thread = recording_.outline().ThreadOf(thread_id).name;
    return row;
  }

  // A gap lies after its event, and before its thread's next one.
  bool IsAmongRows(int64_t thread, int64_t after) {
    const Cursor& cursor =
        own_cursors_.contains(thread) ? cursors_[own_cursors_[thread]] : cursors_.back();
    if ((!cursor.is_exhausted && after < cursor.oldest_taken) || after >= window_.last_id ||
        (window_.first_id > 1 && after < window_.first_id) ||
        (too_early_.contains(thread) && after < too_early_[thread])) {
      return false;
    }
    if (after <= last_id_) return true;
    const auto [too_late, is_new] = too_late_.try_emplace(thread, INT64_MAX);
    if (is_new) {
      EventScan next(reader_, {.first_id = last_id_ + 1, .thread_id = thread});
      if (next.Next()) too_late->second = next.id();
    }
    return after < too_late->second;
  }

  void AddGaps() {
    for (const trace::GapRow& gap : reader_.Gaps({})) {
      const trace::Segment* segment = recording_.outline().FindSegment(gap.segment_id);
      if (segment == nullptr || !IsAmongRows(segment->thread_id, gap.after_event_id)) continue;
      TailRow row = RowOn(segment->thread_id);
      row.gap_calls = std::clamp<int64_t>(gap.calls, 0, (INT64_MAX - found_.calls_in_gaps));
      found_.calls_in_gaps += row.gap_calls;
      placed_.emplace(std::pair(gap.after_event_id, gap.id), std::move(row));
    }
  }

  // Joins a thread's gaps that no row parts, and keeps the newest `most_gaps` of them.
  void Arrange(int64_t most_gaps) {
    std::map<int64_t, size_t> open_gaps;
    for (TailRow& row : std::views::reverse(std::views::values(placed_))) {
      if (row.event) {
        open_gaps.erase(row.thread_id);
      } else if (const auto open = open_gaps.find(row.thread_id); open != open_gaps.end()) {
        found_.rows[open->second].gap_calls += row.gap_calls;
        continue;
      } else if (--most_gaps < 0) {
        continue;
      } else {
        open_gaps[row.thread_id] = found_.rows.size();
      }
      found_.rows.push_back(std::move(row));
    }
    std::ranges::reverse(found_.rows);
  }

  Recording& recording_;
  trace::Reader& reader_;
  const RunClock& clock_;
  const EventWindow& window_;
  int64_t last_id_;
  std::deque<Cursor> cursors_;
  std::map<int64_t, size_t> own_cursors_;  // By thread.
  std::map<int64_t, int64_t> too_early_;   // Each thread's last event before the window.
  std::map<int64_t, int64_t> too_late_;    // And its first after it.
  std::map<std::pair<int64_t, int64_t>, TailRow> placed_;  // By event, and then by gap.
  NewestEvents found_;
};

}  // namespace

NewestEvents FindNewestEvents(Recording& recording, const RunClock& clock,
                              const EventWindow& window, int64_t most) {
  const bool is_empty = window.since_ns > window.until_ns.value_or(INT64_MAX) ||
                        window.until_ns.value_or(INT64_MAX) < clock.start_ns ||
                        (clock.knows_end && window.since_ns > clock.end_ns);
  return is_empty ? NewestEvents() : NewestEventSearch(recording, clock, window).Find(most);
}

}  // namespace sensorium::query
