#include "query/commands/doctor/lead_up.h"

#include <algorithm>
#include <climits>
#include <map>
#include <tuple>
#include <utility>

#include "query/format/rows.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using Strength = ClueMatch::Strength;

constexpr int64_t kFramesSearchedForClues = 6000;
constexpr int64_t kFramesSearchedForRepeats = 300;
constexpr int64_t kDirectCallsRead = 20'000;
constexpr int64_t kRowsPerFunction = 3;
constexpr int64_t kCallsOfAShortStory = 16;
constexpr int kRowsPerClue = 3;
constexpr size_t kMostClueRows = 10;

// A constructor's row, or one with nothing but `this` in it.
bool SaysLittle(const Activation& call) {
  const auto is_this = [](const trace::Value& value) { return value.name == "this"; };
  if (!call.result) return false;
  if (std::ranges::any_of(call.result->bindings, is_this)) return true;
  return !call.result->result && std::ranges::all_of(call.call.bindings, is_this);
}

class LeadUpBuilder {
 public:
  LeadUpBuilder(Recording& recording, const Window& window, const Clues& clues,
                const SuspectRanks& suspects, size_t most)
      : recording_(recording),
        reader_(recording.reader()),
        window_(window),
        clues_(clues),
        suspects_(suspects),
        most_(most),
        first_frame_(reader_.FirstFrameFrom(window.first_event_id)),
        last_frame_(reader_.FirstFrameFrom(window.last_event_id + 1) - 1) {
    if (reader_.CountsAllCalls()) {
      for (const trace::CountRow& row : reader_.Counts(window.task_id))
        calls_of_[row.code_id] += row.calls;
    } else {
      for (FrameScan frame(reader_, {.first_id = first_frame_, .last_id = last_frame_});
           frame.Next();)
        ++calls_of_[frame.code_id()];
    }
  }

  LeadUp Build() && {
    if (!clues_.empty()) AddClueHolders();
    AddDirectCalls();
    AddLastCalls();
    LeadUp lead_up = {FrameLabel(reader_, window_.test_frame_id), {}, {}, {}};
    for (auto& [id, call] : chosen_) {
      const trace::Frame& frame = call.activation.frame;
      const bool is_direct = frame.parent_id && frame.parent_id == window_.test_frame_id;
      call.calls = calls_of_[frame.code_id];
      if (frame.thread_id != window_.thread_id) {
        call.other_thread = recording_.outline().ThreadOf(frame.thread_id).name;
      }
      if (call.other_thread && IsRunning(frame)) {
        lead_up.running.push_back(std::move(call));
      } else {
        (is_direct ? lead_up.direct : lead_up.deeper).push_back(std::move(call));
      }
    }
    std::set<int64_t> named = window_.shown_elsewhere;
    if (window_.test_frame_id) named.insert(*window_.test_frame_id);
    const int64_t elsewhere = std::ranges::count_if(
        named, [&](int64_t id) { return id >= first_frame_ && id <= last_frame_; });
    lead_up.calls_past_most = calls_past_most_;
    lead_up.calls_not_listed = std::max<int64_t>(
        0, last_frame_ - first_frame_ + 1 - std::ssize(chosen_) - elsewhere - calls_past_most_);
    for (const trace::GapRow& gap : reader_.Gaps(
             {.from_event = window_.first_event_id, .before_event = window_.last_event_id}))
      lead_up.calls_not_stored += gap.calls;
    return lead_up;
  }

 private:
  bool IsRunning(const trace::Frame& frame) const {
    const bool was_ended_by_process =
        frame.unwound_by && frame.unwound_by->serial == ending_serial_ && ending_serial_;
    return frame.kind == "function" &&
           (frame.closed_by == trace::ClosedBy::kOpen || was_ended_by_process ||
            frame.return_event_id > window_.last_event_id);
  }

  bool BearsOnFailure(int64_t code_id, trace::OptionalInt parent_id) const {
    return suspects_.empty() || suspects_.contains(code_id) ||
           (parent_id && parent_id == window_.test_frame_id);
  }

  // A frame that had not ended by then is a caller, not an earlier call.
  std::optional<trace::Frame> Candidate(int64_t id) {
    if (chosen_.contains(id) || window_.shown_elsewhere.contains(id) || id == window_.test_frame_id)
      return std::nullopt;
    std::optional<trace::Frame> frame = reader_.FindFrame(id);
    if (frame && frame->thread_id == window_.thread_id && IsRunning(*frame)) return std::nullopt;
    return frame;
  }

  // Repeats are left out to make room, which a short story does not need.
  int64_t RowsPerFunction() const {
    return last_frame_ - first_frame_ < kCallsOfAShortStory ? kCallsOfAShortStory
                                                            : kRowsPerFunction;
  }

  // Calls that made a value named in the failure, the nearest to the failure first; then calls that
  // were given one. Each value gets its first row before any gets a second.
  void AddClueHolders() {
    struct Holder {
      ClueMatch match;
      int nth_of_value;
      Activation call;
    };
    std::vector<Holder> holders;
    std::set<std::pair<std::string, std::string>> seen;  // Value and function.
    std::map<std::pair<std::string, bool>, int> rows_of_value;
    for (int64_t id = last_frame_;
         id >= std::max(first_frame_, last_frame_ - kFramesSearchedForClues); --id) {
      const std::optional<trace::Frame> frame = Candidate(id);
      if (!frame || !BearsOnFailure(frame->code_id, frame->parent_id)) continue;
      Activation call = LoadActivation(reader_, *frame);
      const std::optional<ClueMatch> match = clues_.Match(call);
      if (!match || (!match->is_produced && SaysLittle(call))) continue;
      if (!seen.emplace(match->value, call.qualname).second) continue;
      const int nth = rows_of_value[{match->value, match->is_produced}]++;
      if (nth < (match->is_produced ? kRowsPerClue : 1)) {
        holders.push_back({*match, nth, std::move(call)});
      }
    }
    std::ranges::sort(holders, {}, [](const Holder& holder) {
      const ClueMatch& match = holder.match;
      return std::tuple(!match.is_produced, holder.nth_of_value, match.strength != Strength::kExact,
                        -holder.call.frame.id);
    });
    for (int rank = 0; Holder & holder : holders) {
      if (chosen_.size() == kMostClueRows) break;
      const int64_t id = holder.call.frame.id;
      chosen_.emplace(id,
                      EarlierCall{std::move(holder.call), rank++, true, holder.match.is_produced});
    }
  }

  void AddDirectCalls() {
    if (!window_.test_frame_id) return;
    std::map<int64_t, int64_t> rows_of_function;
    std::vector<std::pair<int64_t, int64_t>>
        newest_first;  // Which call of its function, and frame.
    for (FrameScan call(reader_, {.parent_id = window_.test_frame_id,
                                  .first_id = first_frame_,
                                  .last_id = last_frame_,
                                  .newest_first = true,
                                  .most = kDirectCallsRead});
         call.Next();) {
      const int64_t nth = rows_of_function[call.code_id()]++;
      if (nth < RowsPerFunction() && newest_first.size() < 2 * most_)
        newest_first.emplace_back(nth, call.id());
    }
    AddRanked(newest_first);
  }

  // Each function's last call: by its rank as a suspect, and else by when it ended, so that a
  // caller comes before its busy callees. Then, if they were near the failure, the calls before
  // those.
  void AddLastCalls() {
    std::vector<std::tuple<int, int64_t, int64_t>> by_end;
    std::map<int64_t, int64_t> nth_of_frame;
    for (const auto& [code_id, calls] : calls_of_) {
      FrameScan last(reader_, {.code_id = code_id,
                               .first_id = first_frame_,
                               .last_id = last_frame_,
                               .newest_first = true,
                               .most = RowsPerFunction() + 1});
      for (int64_t nth = 0; nth < RowsPerFunction() && last.Next();) {
        if (window_.shown_elsewhere.contains(last.id())) continue;
        if (nth > 0 && last.id() < last_frame_ - kFramesSearchedForRepeats) break;
        nth_of_frame[last.id()] = nth++;
        const bool is_direct = window_.test_frame_id && last.parent_id() == window_.test_frame_id;
        if (is_direct ||
            (last.thread_id() == window_.thread_id && !BearsOnFailure(code_id, std::nullopt))) {
          continue;
        }
        const auto suspect = suspects_.find(code_id);
        by_end.emplace_back(suspect == suspects_.end() ? INT_MIN : -suspect->second,
                            last.return_event_id().value_or(last.call_event_id()), last.id());
      }
    }
    std::ranges::sort(by_end, std::greater());
    std::vector<std::pair<int64_t, int64_t>> newest_first;
    for (const auto& [merit, end, id] : by_end) {
      if (newest_first.size() < 4 * most_) newest_first.emplace_back(nth_of_frame[id], id);
    }
    AddRanked(newest_first);
  }

  // A repeat, or a row that says little, gives way to a few older rows.
  void AddRanked(const std::vector<std::pair<int64_t, int64_t>>& newest_first) {
    constexpr int64_t kPlacesLost = 6;
    std::vector<std::pair<int64_t, Activation>> calls;
    for (int64_t place = 0; const auto& [nth, id] : newest_first) {
      const std::optional<trace::Frame> frame = Candidate(id);
      if (!frame) continue;
      Activation call = LoadActivation(reader_, *frame);
      if (!values_listed_.insert(ValuesOf(call)).second) continue;
      const int64_t lost = kPlacesLost * (nth + (SaysLittle(call) ? 4 : 0));
      calls.emplace_back(place++ + lost, std::move(call));
    }
    std::ranges::sort(
        calls, {}, [](const auto& call) { return std::pair(call.first, -call.second.frame.id); });
    if (calls.size() > most_) {
      calls_past_most_ += static_cast<int64_t>(calls.size() - most_);
      calls.resize(most_);
    }
    for (int rank = 0; auto& [place, call] : calls) {
      const int64_t id = call.frame.id;
      chosen_.emplace(id, EarlierCall{std::move(call), rank++});
    }
  }

  std::string ValuesOf(const Activation& call) const {
    const lang::Language& language = recording_.language();
    return call.qualname + FormatBindings(language, call.call.bindings) +
           FormatResult(language, call);
  }

  Recording& recording_;
  trace::Reader& reader_;
  const Window& window_;
  const Clues& clues_;
  const SuspectRanks& suspects_;
  size_t most_;
  int64_t first_frame_;
  int64_t last_frame_;
  int64_t calls_past_most_ = 0;
  trace::OptionalInt ending_serial_ =
      recording_.meta().Uncaught().value_or(trace::Exception()).serial;
  std::map<int64_t, int64_t> calls_of_;  // By code id.
  std::map<int64_t, EarlierCall> chosen_;
  std::set<std::string> values_listed_;
};

}  // namespace

LeadUp TraceLeadUp(Recording& recording, const Window& window, const Clues& clues,
                   const SuspectRanks& suspects, size_t most) {
  return LeadUpBuilder(recording, window, clues, suspects, most).Build();
}

}  // namespace sensorium::query
