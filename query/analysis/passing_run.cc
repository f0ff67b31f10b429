#include "query/analysis/passing_run.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sensorium::query {
namespace {

constexpr int kRunsSearched = 1000;
constexpr int64_t kCallsCompared = 200'000;

// The stored calls of one thread under one case, in order.
class CallCursor {
 public:
  CallCursor(Recording& recording, int64_t thread_id, trace::OptionalInt task_id)
      : reader_(recording.reader()) {
    int64_t first = std::numeric_limits<int64_t>::max();
    int64_t last = 0;
    trace::Statement& gap =
        reader_.Cached("SELECT min(after_event_id) FROM cpp_gaps WHERE segment_id = ?");
    for (const trace::Segment& segment : recording.outline().segments()) {
      if (segment.thread_id != thread_id || segment.task_id != task_id) continue;
      first = std::min(first, segment.first_event_id.value_or(first));
      last = std::max(last, segment.last_event_id.value_or(0));
      if (segment.stored_calls < segment.calls && !first_gap_)
        first_gap_ = gap.With(segment.id).Step() ? gap.Int(0) : 0;
    }
    rows_ = reader_.database().Prepare(
        "SELECT id, code_id, call_event_id FROM frames WHERE id >= ? AND id < ? AND thread_id = ? "
        "ORDER BY id");
    rows_.With(reader_.FirstFrameFrom(first), reader_.FirstFrameFrom(last + 1), thread_id);
  }

  bool Next() { return has_call_ = rows_.Step(); }
  bool IsPastGap() const { return first_gap_ && (!has_call_ || event_id() > *first_gap_); }
  int64_t event_id() const { return rows_.Int(2); }
  const std::string& qualname() const { return reader_.CodeOf(rows_.Int(1)).qualname; }
  std::string Label() const { return absl::StrCat("f", rows_.Int(0), " ", qualname()); }

 private:
  trace::Reader& reader_;
  trace::Statement rows_;
  trace::OptionalInt first_gap_;  // The event that it follows.
  bool has_call_ = false;
};

std::optional<Comparison> Compare(CallCursor here, CallCursor there, int64_t last_event_id,
                                  const std::string& passing_run) {
  for (int64_t compared = 0; compared < kCallsCompared; ++compared) {
    const bool has_call = here.Next() && here.event_id() <= last_event_id;
    if (here.IsPastGap()) return std::nullopt;
    if (!has_call) return Comparison{passing_run};
    const bool has_counterpart = there.Next();
    if (there.IsPastGap()) return std::nullopt;
    if (!has_counterpart) return Comparison{passing_run, here.Label()};
    if (here.qualname() != there.qualname())
      return Comparison{passing_run, here.Label(), there.Label()};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Comparison> CompareWithPassingRun(const trace::Store& store, Recording& recording,
                                                const Window& window) {
  const trace::Meta& meta = recording.meta();
  const trace::Task* task = recording.outline().FindTask(window.task_id);
  if (task == nullptr && !recording.outline().tasks().empty()) return std::nullopt;
  const std::vector<trace::StoredRun> runs =
      store.ListRuns().value_or(std::vector<trace::StoredRun>());
  for (int searched = 0; const trace::StoredRun& run : std::views::reverse(runs)) {
    if (++searched > kRunsSearched) break;
    const auto opened = Recording::Open({run, run.id, {}}, trace::Meta::Extent::kBrief);
    if (!opened.ok()) continue;
    Recording& other = **opened;
    if (other.meta()["exe"].Text() != meta["exe"].Text() || other.meta()["parent_run"].Text() ||
        other.meta()["start_ts"].Real() >= meta["start_ts"].Real() ||
        !other.reader().has_cpp_tables()) {
      continue;
    }
    const trace::Task* same = nullptr;
    for (const auto& [id, each] : other.outline().tasks()) {
      if (task != nullptr && each.name == task->name && each.verdict == "passed") same = &each;
    }
    const bool passed_as_a_whole = task == nullptr && other.outline().tasks().empty() &&
                                   other.meta()["failed"].Bool() == false &&
                                   other.meta()["argv"].Texts() == meta["argv"].Texts();
    if (same == nullptr && !passed_as_a_whole) continue;
    const auto cursor = [](Recording& of, const trace::Task* its_case) {
      return its_case != nullptr ? CallCursor(of, its_case->thread_id, its_case->id)
                                 : CallCursor(of, of.MainThread(), std::nullopt);
    };
    const auto comparison =
        Compare(cursor(recording, task), cursor(other, same), window.last_event_id, run.id);
    return other.reader().status().ok() ? comparison : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace sensorium::query
