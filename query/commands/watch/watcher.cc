// Puts a predicate to every site of some functions, in one pass and in bounded memory. A site is a
// CALL, a LINE row, or a RETURN if the predicate names `result`. Each frame that has sites to come
// keeps the values of the predicate's names, which its rows update. Every site is counted as
// evaluated, not captured or an error, so a value that is missing never reads as false. The awkward
// case is the RETURN of a frame without LINE rows, whose parameters are known only as on entry.

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "absl/strings/str_join.h"
#include "query/commands/watch/watch.h"
#include "query/model/predicate/evaluator.h"
#include "query/model/state/frame_state.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Value;
using Outcome = Evaluation::Outcome;

constexpr size_t kErrorsKept = 5;
constexpr std::string_view kResult = "result";

// A site, while it is being judged.
struct Site {
  Reached operator()(const std::string& name, Steps steps) const {
    Reached reached = Find(name, steps);
    const Value* value = reached.value;
    if (value == nullptr || !value->guessed || reached.character ||
        (value->kind != Value::Kind::kText && value->kind != Value::Kind::kSequence)) {
      return reached;
    }
    if (without_lengths == nullptr) {
      guessed = name;
      return reached;
    }
    Value& open_ended = without_lengths->emplace_back(*value);
    open_ended.clipped = true;
    open_ended.length.reset();
    reached.value = &open_ended;
    return reached;
  }

  Reached Find(const std::string& name, Steps steps) const {
    if (returned != nullptr && name == kResult) {
      return *returned ? Follow(**returned, steps) : Reached{.absence = Absence::kNoResult};
    }
    if (outdated != nullptr && outdated->contains(name)) return {.absence = Absence::kOnlyOnEntry};
    const Reached reached = state.Find(name, steps);
    if (reached.absence == Absence::kOutOfRange && loosely_counted.AreOnTheWay(name, steps))
      return {.absence = Absence::kBeyondCapture};
    const bool is_early = has_returns && reached.value == nullptr && name == kResult &&
                          state.Find(name, {}).value == nullptr;
    return is_early ? Reached{.absence = Absence::kOnlyAtReturn} : reached;
  }

  const FrameState& state;
  const LooselyCountedFields& loosely_counted;
  bool has_returns;
  const std::optional<Value>* returned;             // Null, but at a RETURN.
  const std::set<std::string>* outdated = nullptr;  // Names that are to have no value.
  // If set, a guessed length is taken as unknown, and this holds the values that then stand in.
  std::deque<Value>* without_lengths = nullptr;
  mutable std::string guessed = {};  // A name under which a guessed length was taken as true.
};

class Watcher {
 public:
  Watcher(Recording& recording, const Scope& scope, const Statements& statements,
          const Predicate& predicate, const WatchRequest& request, int64_t after)
      : recording_(recording),
        scope_(scope),
        statements_(statements),
        predicate_(predicate),
        request_(request),
        after_(after),
        places_(predicate.Places()),
        unrecorded_(places_),
        rules_{lang::DialectOf(recording.language()).HasPlaces(), predicate.Names()},
        evaluator_(recording, rules_.names),
        returns_are_sites_(rules_.has_places && std::ranges::count(rules_.names, kResult) > 0),
        scan_(recording.reader(), {.code_ids = scope.code_ids(), .columns = EventFilter::kBrief}) {}

  // It covers the whole run even under --task, to know what was never recorded.
  WatchFindings Run() && {
    while (scan_.Next()) {
      if (scan_.kind() == EventKind::kCall) {
        OnCall();
      } else if (const auto frame = frames_.find(scan_.frame_id().value_or(0));
                 frame != frames_.end()) {
        if (scan_.kind() == EventKind::kLine) OnLine(frame->second);
        if (scan_.kind() == EventKind::kReturn && returns_are_sites_) OnReturn(frame->second);
        if (scan_.kind() == EventKind::kReturn || scan_.id() == frame->second.last_event) {
          frames_.erase(frame);
        }
      }
    }
    Finish();
    return std::move(findings_);
  }

 private:
  struct Frame {
    FrameState state;
    int64_t code_id = 0;
    trace::OptionalInt last_event;  // If it has no RETURN.
    bool has_lines = false;
  };

  struct Miss {
    bool operator<(const Miss& other) const {
      return margin != other.margin ? margin < other.margin : event_id < other.event_id;
    }

    lang::Number margin;
    int64_t event_id = 0;
    int64_t code_id = 0;
    std::vector<Value> state;
  };

  bool IsInScope() const {
    return scope_.task_ids().empty() || scope_.HasEvent(scan_.thread_id(), scan_.id());
  }

  void OnCall() {
    const std::optional<EventScan::Opened> opened = scan_.OpenedFrame();
    const trace::OptionalInt code_id = scan_.code_id();
    if (!code_id) return;
    if (!opened) {
      findings_.unframed_calls += IsInScope() ? 1 : 0;
      return;
    }
    trace::Payload call = scan_.Decode();
    is_partial_ = call.untimed;
    Frame frame = {{rules_, std::move(call.bindings)}, *code_id, std::nullopt};
    Visit(frame, nullptr);
    if (!has_lines_ && !(returns_are_sites_ && opened->has_return)) return;
    if (!opened->has_return) frame.last_event = LastInnerEvent(recording_.reader(), opened->id);
    if (opened->has_return || frame.last_event) frames_.emplace(opened->id, std::move(frame));
  }

  void OnLine(Frame& frame) {
    trace::Payload line = scan_.Decode();
    const SourceStatement* statement = statements_.Find(line.site);
    frame.state.ApplyLine(std::move(line),
                          statement == nullptr ? SideEffects::kCalls : statement->side_effects);
    if (!std::exchange(frame.has_lines, true)) code_with_lines_.insert(frame.code_id);
    is_partial_ = false;
    Visit(frame, nullptr);
  }

  void OnReturn(Frame& frame) {
    trace::Payload ending = scan_.Decode();
    const std::optional<Value> result = std::move(ending.result);
    is_partial_ = ending.untimed;
    const SourceStatement* statement = statements_.Find(ending.site);
    if (!frame.has_lines) {
      frame.state.ApplyOutParameters(std::move(ending.bindings));
    } else if (statement != nullptr && statement->may_change) {
      frame.state.ApplyUnreadReturn(*statement->may_change, std::move(ending.bindings));
    }
    // A RETURN does not say if the rows just before it were stored.
    const auto [lacks_rows, is_new] = lacks_rows_.try_emplace(frame.code_id);
    if (is_new) lacks_rows->second = statements_.GapsOf(std::set{frame.code_id}).unstored_rows > 0;
    ending.after_gap = frame.has_lines && lacks_rows->second;
    frame.state.ForgetShadowed();
    frame.state.ApplyLine(std::move(ending), SideEffects::kCalls);
    Visit(frame, &result);
  }

  void Visit(const Frame& frame, const std::optional<Value>* returned) {
    const Site site = {frame.state, loosely_counted_, returns_are_sites_, returned};
    std::erase_if(unrecorded_, [&](const Expression* place) { return IsRecorded(*place, site); });
    if (!IsInScope()) return;
    if (scan_.id() <= after_) {
      ++findings_.sites_before;
      return;
    }
    ++findings_.sites;
    if (scan_.kind() == EventKind::kCall) findings_.code_without_lines.insert(frame.code_id);
    site.guessed.clear();
    Evaluation evaluation = evaluator_.Evaluate(predicate_.root, site);
    // The values from entry can show a hit, which then says so, but they cannot rule one out.
    std::string note;
    Site strict = site;
    if (returned != nullptr && !frame.has_lines) strict.outdated = &ChangedBy(frame.code_id);
    if (strict.outdated != nullptr && !strict.outdated->empty()) {
      Evaluation without = evaluator_.Evaluate(predicate_.root, strict);
      if (evaluation.outcome != Outcome::kTrue) {
        evaluation = std::move(without);
      } else if (without.outcome == Outcome::kNotCaptured) {
        note = absl::StrJoin(*strict.outdated, ", ") + " as on entry";
      }
    }
    if (!site.guessed.empty()) DoubtLengths(site, evaluation, note);
    Tally(std::move(evaluation), site, frame.code_id, std::move(note));
  }

  // So too a guessed length can show a hit, which then says so, but cannot rule one out.
  void DoubtLengths(Site site, Evaluation& evaluation, std::string& note) const {
    if (evaluation.outcome == Outcome::kNotCaptured) return;
    std::deque<Value> stand_ins;
    site.without_lengths = &stand_ins;
    Evaluation without = evaluator_.Evaluate(predicate_.root, site);
    if (without.outcome != Outcome::kNotCaptured) return;
    if (evaluation.outcome == Outcome::kTrue) {
      absl::StrAppend(&note, note.empty() ? "" : "; ", "by a guessed length in ", site.guessed);
    } else {
      evaluation = std::move(without);
      evaluation.absence = Absence::kGuessed;
    }
  }

  // The parameters in the predicate that the function's body may change.
  const std::set<std::string>& ChangedBy(int64_t code_id) {
    const auto [changed, is_new] = changed_parameters_.try_emplace(code_id);
    if (is_new) {
      changed->second = NamesMarked(recording_, code_id, "=");
      std::erase_if(changed->second,
                    [&](const auto& name) { return std::ranges::count(rules_.names, name) == 0; });
    }
    return changed->second;
  }

  bool IsRecorded(const Expression& place, const Site& site) const {
    const Reached reached = evaluator_.Reach(place, site);
    return reached.value != nullptr || evaluator_.IsEnumerator(place) ||
           reached.absence > Absence::kNoSuchField;
  }

  void Tally(Evaluation evaluation, const Site& site, int64_t code_id, std::string note) {
    switch (evaluation.outcome) {
      case Outcome::kNotCaptured:
        ++findings_.not_captured;
        ++absences_[{evaluation.missing->spelling, evaluation.absence}];
        if (is_partial_ && evaluation.absence != Absence::kOnlyAtReturn) ++findings_.partial_rows;
        return;
      case Outcome::kError:
        ++findings_.errors;
        if (findings_.first_errors.size() == kErrorsKept) return;
        findings_.first_errors.push_back(
            Describe(scan_.id(), code_id, StateAt(site), std::move(evaluation.error)));
        return;
      case Outcome::kTrue:
        ++findings_.evaluated;
        if (++findings_.hits > request_.limit) return;
        findings_.hit_sites.push_back(
            Describe(scan_.id(), code_id, StateAt(site), std::move(note)));
        return;
      case Outcome::kFalse:
        ++findings_.evaluated;
        if (evaluation.margin && findings_.hits == 0) NoteMiss(*evaluation.margin, site, code_id);
        return;
    }
  }

  // `misses_` is a heap, with the widest margin on top.
  void NoteMiss(const lang::Number& margin, const Site& site, int64_t code_id) {
    ++findings_.margins;
    if (std::ssize(misses_) == request_.misses) {
      if (margin >= misses_.front().margin) return;
      std::pop_heap(misses_.begin(), misses_.end());
      misses_.pop_back();
    }
    misses_.push_back({margin, scan_.id(), code_id, StateAt(site)});
    std::push_heap(misses_.begin(), misses_.end());
  }

  std::vector<Value> StateAt(const Site& site) const {
    std::vector<Value> state;
    for (const Expression* place : places_) {
      const Reached reached = evaluator_.Reach(*place, site);
      if (reached.value == nullptr && evaluator_.IsEnumerator(*place)) continue;
      Value& value = state.emplace_back(reached.value != nullptr ? reached.Copy() : Value());
      if (reached.value == nullptr) {
        value.text = reached.absence >= Absence::kNullPointer ? "no value" : "not captured";
      }
      value.name = place->spelling;
    }
    return state;
  }

  WatchedSite Describe(int64_t event_id, int64_t code_id, std::vector<Value> state,
                       std::string note) {
    trace::Event event = recording_.reader().FindEvent(event_id).value_or(trace::Event());
    std::optional<std::string> other_thread = scope_.OtherThread(event);
    return {std::move(event), recording_.reader().CodeOf(code_id).qualname, std::move(other_thread),
            std::move(state), std::move(note)};
  }

  void Finish() {
    for (const Expression* place : unrecorded_) {
      if (!evaluator_.IsEnumerator(*place)) findings_.never_recorded.push_back(place->spelling);
    }
    for (const auto& [what, sites] : absences_) {
      findings_.absences.push_back({std::string(what.first), what.second, sites});
    }
    std::ranges::sort(findings_.absences, {}, [](const AbsenceCount& count) {
      return std::tuple(-count.sites, std::string_view(count.name), count.absence);
    });
    std::erase_if(findings_.code_without_lines,
                  [&](int64_t code_id) { return code_with_lines_.contains(code_id); });
    if (findings_.hits > 0) return;
    std::sort_heap(misses_.begin(), misses_.end());
    for (Miss& miss : misses_) {
      findings_.near_misses.push_back(
          Describe(miss.event_id, miss.code_id, std::move(miss.state), miss.margin.Text()));
    }
  }

  Recording& recording_;
  const Scope& scope_;
  const Statements& statements_;
  const Predicate& predicate_;
  const WatchRequest& request_;
  const int64_t after_;
  const std::vector<const Expression*> places_;
  std::vector<const Expression*> unrecorded_;
  const FoldRules rules_;
  const Evaluator evaluator_;
  const bool returns_are_sites_;
  const LooselyCountedFields loosely_counted_{recording_.header()};
  const bool has_lines_ = recording_.CountEvents(EventKind::kLine) > 0;
  EventScan scan_;
  bool is_partial_ = false;  // The event in hand is untimed.

  std::unordered_map<int64_t, Frame> frames_;  // Those that have sites to come.
  std::set<int64_t> code_with_lines_;
  std::map<int64_t, bool> lacks_rows_;  // By code.
  std::map<int64_t, std::set<std::string>> changed_parameters_;
  std::map<std::pair<std::string_view, Absence>, int64_t> absences_;
  std::vector<Miss> misses_;
  WatchFindings findings_;
};

}  // namespace

WatchFindings WatchSites(Recording& recording, const Scope& scope, const Statements& statements,
                         const Predicate& predicate, const WatchRequest& request, int64_t after) {
  return Watcher(recording, scope, statements, predicate, request, after).Run();
}

}  // namespace sensorium::query
