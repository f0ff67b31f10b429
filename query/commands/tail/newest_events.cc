#include "query/commands/tail/newest_events.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/live/process_state.h"

namespace sensorium::query {
namespace {

using trace::Reader;

constexpr int64_t kAnyThread = -1;
constexpr int64_t kFewestGapRows = 20;

// Goes back through the events of one thread, or of all that have no strand of their own.
struct Strand {
  int64_t thread_id;
  trace::Statement rows;
  bool is_exhausted = false;
  int64_t oldest_taken = INT64_MAX;
};

class Search {
 public:
  Search(Recording& recording, const RunClock& clock, const EventWindow& window)
      : recording_(recording), reader_(recording.reader()), clock_(clock), window_(window) {
    last_id_ = window.last_id;
    if (!window.until_ns) return;
    trace::Statement last = reader_.database().Prepare(
        "SELECT id FROM events WHERE id <= ? AND ts_ns <= ? ORDER BY id DESC LIMIT 1");
    last_id_ = last.With(window.last_id, window.until_ns).Step() ? last.Int(0) : 0;
  }

  NewestEvents Find(int64_t most) && {
    MakeStrands(most);
    for (bool has_more = true; has_more && found_.events < most;) {
      has_more = false;
      for (Strand& strand : strands_) has_more |= found_.events < most && TakeFrom(strand);
    }
    for (Strand& strand : strands_) found_.has_earlier |= Next(strand).has_value();
    found_.is_shared_out = found_.has_earlier && strands_.size() > 1;
    if (reader_.has_cpp_tables()) AddGaps();
    Arrange(std::max(most, kFewestGapRows));
    return std::move(found_);
  }

 private:
  void MakeStrands(int64_t most) {
    const auto add = [this](int64_t thread_id, int64_t last_id) {
      Strand& strand = strands_.emplace_back(
          Strand{thread_id,
                 reader_.database().Prepare(absl::StrCat(
                     Reader::kSelectEvents,
                     "WHERE id BETWEEN ?1 AND ?2 AND ?3 IN (-1, thread_id) ORDER BY id DESC"))});
      strand.rows.With(window_.first_id, last_id, thread_id);
    };
    const std::vector<trace::ThreadState>& threads = recording_.details().thread_states;
    for (const trace::ThreadState& thread : threads) {
      if (threads.size() == 1 || most == INT64_MAX || thread.last_event_id > last_id_) continue;
      const std::optional<trace::Event> last = reader_.FindEvent(thread.last_event_id.value_or(0));
      if (!last || !last->payload.untimed) continue;
      own_strands_[thread.id] = strands_.size();
      add(thread.id, last->id);
    }
    if (threads.empty() || own_strands_.size() < threads.size()) add(kAnyThread, last_id_);
  }

  std::optional<trace::Event> Next(Strand& strand) {
    trace::Statement& rows = strand.rows;
    while (!strand.is_exhausted && rows.Step()) {
      const int64_t thread = rows.Int(Reader::kEventThread);
      if (too_early_.contains(thread) ||
          (strand.thread_id == kAnyThread && own_strands_.contains(thread)))
        continue;
      const int64_t time = rows.Int(Reader::kEventTime);
      // An untimed row is stored with the time of the last timed one before it.
      if (window_.since_ns > time && !reader_.ReadEvent(rows).payload.untimed) {
        too_early_[thread] = rows.Int(Reader::kEventId);
        if (strand.thread_id == thread) break;
      } else if (time <= window_.until_ns.value_or(time) &&
                 (!window_.kind || rows.Text(Reader::kEventKind) == *window_.kind)) {
        return reader_.ReadEvent(rows);
      }
    }
    strand.is_exhausted = true;
    return std::nullopt;
  }

  bool TakeFrom(Strand& strand) {
    std::optional<trace::Event> event = Next(strand);
    if (!event) return false;
    strand.oldest_taken = event->id;
    TailRow row = RowOn(event->thread_id);
    if (event->code_id) row.qualname = reader_.CodeOf(*event->code_id).qualname;
    if (!event->payload.untimed)
      row.elapsed_ns = std::max(event->ts_ns, clock_.start_ns) - clock_.start_ns;
    ++found_.events;
    found_.untimed += event->payload.untimed ? 1 : 0;
    row.event = std::move(event);
    placed_.emplace(std::pair(strand.oldest_taken, 0), std::move(row));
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
    const Strand& strand =
        own_strands_.contains(thread) ? strands_[own_strands_[thread]] : strands_.back();
    if ((!strand.is_exhausted && after < strand.oldest_taken) || after >= window_.last_id ||
        (window_.first_id > 1 && after < window_.first_id) ||
        (too_early_.contains(thread) && after < too_early_[thread])) {
      return false;
    }
    if (after <= last_id_) return true;
    const auto [too_late, is_new] = too_late_.try_emplace(thread, INT64_MAX);
    trace::Statement& next =
        reader_.Cached("SELECT id FROM events WHERE id > ? AND thread_id = ? ORDER BY id LIMIT 1");
    if (is_new && next.With(last_id_, thread).Step()) too_late->second = next.Int(0);
    return after < too_late->second;
  }

  void AddGaps() {
    for (trace::Statement gap = reader_.database().Prepare(
             "SELECT g.id, g.after_event_id, g.calls, s.thread_id"
             " FROM cpp_gaps g JOIN cpp_segments s ON s.id = g.segment_id");
         gap.Step();) {
      if (!IsAmongRows(gap.Int(3), gap.Int(1))) continue;
      TailRow row = RowOn(gap.Int(3));
      row.gap_calls = std::clamp<int64_t>(gap.Int(2), 0, (INT64_MAX - found_.calls_in_gaps));
      found_.calls_in_gaps += row.gap_calls;
      placed_.emplace(std::pair(gap.Int(1), gap.Int(0)), std::move(row));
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
  Reader& reader_;
  const RunClock& clock_;
  const EventWindow& window_;
  int64_t last_id_;
  std::deque<Strand> strands_;
  std::map<int64_t, size_t> own_strands_;  // By thread.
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
  return is_empty ? NewestEvents() : Search(recording, clock, window).Find(most);
}

}  // namespace sensorium::query
