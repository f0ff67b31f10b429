// Each step names a place at a moment of one frame, and finds the last row that gave it a value.
// The statement of that row says what the value was made from: places, which are explained at the
// moment before it, and calls, whose results are explained in their own frames. An argument leads
// to the calling statement. A step claims a source only if no later statement could have changed
// the place unseen; otherwise it has a note and ends there.
//
// Explain* fills in one step, and Follow* queues the steps that it came from. The queue is worked
// breadth first, so that one long chain does not use up the limit. A source that was shown before
// is not followed again, which ends every cycle. The awkward case is a place that a statement did
// not assign and yet is found changed after it: the change is sought in the statement's calls,
// under the names by which they know the place.

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/commands/why/executions.h"
#include "query/commands/why/source_places.h"
#include "query/commands/why/why.h"
#include "query/model/state/unseen_values.h"
#include "query/model/tables/scans.h"
#include "query/model/value_equality.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Kind = WhyStep::Kind;
using Moment = FrameHistory::Moment;
using Source = FrameHistory::Source;

// How far back a part of something that keeps changing is sought.
constexpr int kMostRowsPassedOver = 10000;
constexpr int kMostRowsOfOtherFrames = 100000;

struct Node {
  WhyStep step;
  std::vector<Node*> children;
};

class Deriver {
 public:
  Deriver(Recording& recording, const Statements& statements)
      : recording_(recording), reader_(recording.reader()), statements_(statements) {}

  Derivation Run(const trace::Frame& frame, const trace::Event& event, const std::string& name,
                 int64_t most_steps) && {
    Node& root = nodes_.emplace_back();
    root.step.place = name;
    Start(root, HistoryOf(frame), event, name);
    Grow(most_steps);
    for (std::vector<Node*> stack = {&root}; !stack.empty();) {
      Node& node = *stack.back();
      stack.pop_back();
      stack.insert(stack.end(), node.children.rbegin(), node.children.rend());
      result_.steps.push_back(std::move(node.step));
    }
    return std::move(result_);
  }

 private:
  // `fill` will be given a new child of `parent`. One that it leaves without a place is dropped.
  void Later(Node& parent, std::function<void(Node&)> fill) {
    pending_.emplace_back(&parent, std::move(fill));
  }

  void ExplainLater(Node& parent, const FrameHistory& history, Moment moment,
                    const NamedPlace& place) {
    Later(parent, [=, this, &history](Node& child) { Explain(child, history, moment, place); });
  }

  void ExplainResultLater(Node& parent, const Activation& call) {
    Later(parent, [=, this](Node& child) { ExplainResult(child, call, call.qualname + "(...)"); });
  }

  void Grow(int64_t most_steps) {
    for (; !pending_.empty(); pending_.pop_front()) {
      Node& parent = *pending_.front().first;
      if (std::ssize(nodes_) >= most_steps) {
        ++parent.step.unexplored;
        continue;
      }
      Node& node = nodes_.emplace_back();
      node.step.level = parent.step.level + 1;
      pending_.front().second(node);
      if (node.step.place.empty()) {
        nodes_.pop_back();
      } else {
        parent.children.push_back(&node);
      }
    }
  }

  const FrameHistory& HistoryOf(const trace::Frame& frame) {
    return histories_.try_emplace(frame.id, reader_, statements_, frame).first->second;
  }

  static bool AreEqual(const std::optional<Value>& left, const std::optional<Value>& right) {
    return left && right && IsSameValue(*left, *right);
  }

  // Returns false if this was shown before.
  bool Show(Node& node, Kind kind, const FrameHistory& history, int64_t event_id,
            const std::string& key) {
    node.step.event = reader_.FindEvent(event_id);
    node.step.qualname = reader_.CodeOf(history.frame().code_id).qualname;
    const bool is_new = shown_.emplace(event_id, key).second;
    node.step.kind = is_new ? kind : Kind::kRepeat;
    return is_new;
  }

  // If rows of the frame may be missing just before a statement that has none, says why.
  bool LacksRows(Node& node, const trace::Frame& frame, Moment moment) {
    const std::string& qualname = reader_.CodeOf(frame.code_id).qualname;
    if (!statements_.IsFocused(frame.code_id)) {
      result_.code_to_focus.insert(frame.code_id);
      node.step.notes.push_back(qualname + " has no LINE rows");
      return true;
    }
    if (moment.next != Moment::Next::kUnknown) return false;
    const LineGaps gaps = statements_.GapsOf(std::set{frame.code_id});
    if (gaps.unstored_rows == 0 && !((gaps.window || gaps.only_case) && moment.rows_before == 0))
      return false;
    result_.met_gap = true;
    node.step.notes.push_back(
        absl::StrCat("LINE rows of this call of ", qualname, " may be missing"));
    return true;
  }

  static Moment EndOf(const FrameHistory& history) {
    return {history.rows().size(), Moment::Next::kUnknown};
  }

  void Start(Node& node, const FrameHistory& history, const trace::Event& event,
             const std::string& name) {
    const bool is_line = event.kind == trace::EventKind::kLine;
    const bool is_exact = is_line || event.kind == trace::EventKind::kCall;
    const Moment moment = {history.RowsBefore(event.id + (is_line ? 1 : 0)),
                           is_exact ? Moment::Next::kNothing : Moment::Next::kUnknown};
    const Activation activation = LoadActivation(reader_, history.frame());
    const bool asks_result =
        name == "return" ||
        (name == "result" && !is_line && (!is_exact || !history.SourceOf({name}, moment).value));
    if (asks_result && activation.result && activation.result->result)
      return ExplainResult(node, activation, name);
    const std::optional<NamedPlace> place = ResolvePlace(recording_, history, moment, name);
    if (!place || !IsKnownToExist(node, history, moment, place->place)) return;
    if (event.kind == trace::EventKind::kReturn) return ExplainAtExit(node, activation, *place);
    if (!is_exact && LacksRows(node, history.frame(), moment)) return;
    Explain(node, history, moment, *place);
    if (node.step.kind == Kind::kUnknown && !LacksRows(node, history.frame(), moment)) {
      result_.names = history.Names();
    }
  }

  // The user may have misspelled a field, which the source cannot have.
  bool IsKnownToExist(Node& node, const FrameHistory& history, Moment moment, const Place& place) {
    std::optional<Absence> absence = history.SourceOf(place, moment).absence;
    if (absence == Absence::kOutOfRange &&
        LooselyCountedFields(recording_.header()).AreOnTheWay(place.root, place.steps))
      absence = Absence::kBeyondCapture;
    const bool is_current = moment.next == Moment::Next::kNothing;
    if (absence == Absence::kNoSuchField || (is_current && absence >= Absence::kNullPointer)) {
      result_.absence = absence;
      return false;
    }
    if (!absence || !is_current ||
        std::ranges::count(place.steps, Place::Step::Kind::kField, &Place::Step::kind) == 0)
      return true;
    node.step.notes.push_back(
        absl::StrCat("what was captured of ", place.root, " does not reach it"));
    return false;
  }

  // A container that was found changed is recorded whole, with the parts that stayed as they were.
  Source LastChange(const FrameHistory& history, Moment moment, const Place& place) const {
    Source source = history.SourceOf(place, moment);
    for (int passed = 0;
         passed < kMostRowsPassedOver && source.value &&
         (source.kind == Source::Kind::kObserved || source.kind == Source::Kind::kKnown);
         ++passed) {
      Source earlier = history.SourceOf(place, {source.row});
      if (history.FollowsGap(source.row) || !AreEqual(earlier.value, source.value)) break;
      source = std::move(earlier);
    }
    return source;
  }

  // A call that stores the value which a place already has leaves no mark in any row.
  void NoteLaterCallGivenPlace(Node& node, const FrameHistory& history, size_t first_row,
                               Moment moment, const Place& place) {
    for (size_t index = moment.rows_before; index-- > first_row;) {
      const FrameHistory::Row& row = history.rows()[index];
      const SourceStatement* statement = statements_.Find(row.site);
      if (statement == nullptr) continue;
      for (const std::string& spelling : statement->lends) {
        if (Place::RootOf(spelling) != place.root) continue;
        const auto lent = ResolvePlace(recording_, history, {index, Moment::Next::kRow}, spelling);
        if (!lent || !(StepsWithin(lent->place, place) || StepsWithin(place, lent->place)))
          continue;
        node.step.notes.push_back(absl::StrCat("since then e", row.event_id, " L", row.line,
                                               " gave ", lent->name,
                                               " to a call, which may have stored the same value"));
        return;
      }
    }
  }

  void Explain(Node& node, const FrameHistory& history, Moment moment, const NamedPlace& place) {
    const Source source = LastChange(history, moment, place.place);
    node.step.place = place.name;
    node.step.value = source.value;
    if (source.kind <= Source::Kind::kArgument && !source.is_part) {
      const size_t next_row = source.kind == Source::Kind::kArgument ? 0 : source.row + 1;
      NoteLaterCallGivenPlace(node, history, next_row, moment, place.place);
    }
    switch (source.kind) {
      case Source::Kind::kArgument:
        return ExplainArgument(node, history, place);
      case Source::Kind::kKnown:
        return ExplainKnown(node, history, source, place);
      case Source::Kind::kGap:
        result_.met_gap = true;
        node.step.notes.push_back(absl::StrCat(
            "the rows before e", history.rows()[source.row].event_id, " were not stored"));
        return;
      case Source::Kind::kShadowed:
        node.step.notes.emplace_back(
            "two variables have this name, and no row says which one is meant");
        return;
      case Source::Kind::kUnwatched:
        node.step.notes.push_back(absl::StrCat(
            "it lies beyond what is read of ", place.place.root, " after each statement, and e",
            history.rows()[source.row].event_id, " or a later one may have changed it"));
        return;
      case Source::Kind::kNowhere:
        if (node.step.level > 0) node.step.place.clear();
        return;
      default:
        return ExplainRow(node, history, source, place);
    }
  }

  void ExplainRow(Node& node, const FrameHistory& history, const Source& source,
                  const NamedPlace& place) {
    const FrameHistory::Row& row = history.rows()[source.row];
    const bool is_assigned = source.kind == Source::Kind::kAssigned;
    const Kind written = source.is_part ? Kind::kPartWritten : Kind::kWritten;
    if (!Show(node, is_assigned ? written : Kind::kFoundChanged, history, row.event_id,
              source.written))
      return;
    const Execution run = {
        &history, statements_.Find(row.site), {source.row, Moment::Next::kRow}, row.event_id};
    if (run.statement != nullptr && is_assigned) FollowWrite(node, run, source.written, place);
    if (run.statement != nullptr && !is_assigned) FollowChange(node, run, place);
    if (!source.is_part) return;
    Later(node, [this, &history, place, earlier = source.row](Node& rest) {
      Explain(rest, history, {earlier, Moment::Next::kRow}, place);
      if (!rest.step.place.empty()) rest.step.place += " (before that)";
    });
  }

  void FollowReads(Node& node, const Execution& run, const std::vector<std::string>& reads) {
    for (const std::string& read : reads) {
      // `v[i]` is listed with the `v` whose operator it calls.
      const auto indexes_it = [&](const std::string& other) {
        return other.starts_with(read + "[");
      };
      if (std::ranges::any_of(reads, indexes_it)) continue;
      const std::optional<NamedPlace> place =
          ResolvePlace(recording_, *run.history, run.moment, read);
      if (!place || run.history->SourceOf(place->place, run.moment).kind == Source::Kind::kNowhere)
        continue;
      ExplainLater(node, *run.history, run.moment, *place);
    }
  }

  std::vector<Activation> CallsOf(Node& node, const Execution& run) {
    const int64_t frame_id = run.history->frame().id;
    if (reader_
            .Gaps({.frame_id = frame_id,
                   .from_event = run.start_event(),
                   .before_event = run.end_event})
            .Any()) {
      result_.met_gap = true;
      node.step.notes.emplace_back("some of the calls that it made were counted, not stored");
    }
    return CallsBetween(reader_, frame_id, run.start_event(), run.end_event);
  }

  void FollowResults(Node& node, const Execution& run, const std::vector<size_t>& used,
                     Steps part) {
    if (used.empty()) return;
    const std::vector<SourceStatement::Call>& spelled = run.statement->calls;
    for (const Activation& call : CallsOf(node, run)) {
      const auto may_be = [&](const SourceStatement::Call& one) {
        return MayHaveOpened(one, call);
      };
      const auto uses =
          std::ranges::count_if(used, [&](size_t index) { return may_be(spelled[index]); });
      if (uses == 0 || !call.result) continue;
      // As in `int a = f(1), b = f(2);`, where only its result tells which call was for which.
      const bool is_shared = uses < std::ranges::count_if(spelled, may_be);
      if (is_shared && !AreEqual(call.result->result, node.step.value)) {
        node.step.notes.push_back(
            absl::StrCat("it also made the call e", call.frame.call_event_id));
      } else if (call.result->result) {
        ExplainResultLater(node, call);
      } else if (!call.call.bindings.empty() &&
                 call.call.bindings.front().text == "uninitialised") {
        Later(node, [this, call, made = Extended({{"this"}, "this"}, part)](Node& child) {
          ExplainAtExit(child, call, made);
        });
      }
    }
  }

  void FollowWrite(Node& node, const Execution& run, const std::string& written,
                   const NamedPlace& place) {
    const auto part = StepsWithin(Place::Parse(written).value_or(Place()), place.place);
    for (const SourceStatement::Write& write : run.statement->writes) {
      if (!HasSameShape(write.place, written)) continue;
      FollowResults(node, run, write.calls, part.value_or(std::vector<Place::Step>()));
      FollowReads(node, run, write.reads);
    }
  }

  // Follows the last call that is seen to have changed the place.
  bool FollowChangingCall(Node& node, const Execution& run, const std::vector<Activation>& calls,
                          const NamedPlace& place) {
    for (size_t index = calls.size(); index-- > 0;) {
      const Activation& call = calls[index];
      std::vector<NamedPlace> aliases = AliasesIn(recording_, run, call, place);
      std::erase_if(
          aliases, [&](const NamedPlace& alias) { return ChangeOf(call, alias.place) == nullptr; });
      if (aliases.empty() && run.history->MayBeGlobal(place.place.root)) {
        const FrameHistory& callee = HistoryOf(call.frame);
        const Source there = callee.SourceOf(place.place, EndOf(callee));
        if (there.kind <= Source::Kind::kObserved && AreEqual(there.value, node.step.value))
          aliases = {place};
      }
      if (aliases.empty()) continue;
      Later(node, [this, call, alias = aliases.front()](Node& child) {
        ExplainAtExit(child, call, alias);
      });
      return true;
    }
    return false;
  }

  void FollowChange(Node& node, const Execution& run, const NamedPlace& place) {
    if (run.statement->kind == "skipped") {
      node.step.notes.push_back(absl::StrCat("that statement was skipped (", run.statement->reason,
                                             "), so it has no rows inside"));
      return;
    }
    const std::vector<Activation> calls = CallsOf(node, run);
    if (FollowChangingCall(node, run, calls, place)) return;
    node.step.notes.emplace_back("it does not assign it; a call, an alias or another thread did");
    for (const Activation& call : calls) {
      if (!statements_.IsFocused(call.frame.code_id))
        result_.code_to_focus.insert(call.frame.code_id);
    }
    FollowReads(node, run, run.statement->reads);
  }

  Execution ReturnOf(const Activation& call) {
    const FrameHistory& history = HistoryOf(call.frame);
    return {&history, call.result ? statements_.Find(call.result->site) : nullptr, EndOf(history),
            call.frame.return_event_id.value_or(0)};
  }

  void ExplainResult(Node& node, const Activation& call, const std::string& name) {
    const Execution run = ReturnOf(call);
    node.step.place = name;
    if (call.result) node.step.value = call.result->result;
    if (!Show(node, Kind::kResult, *run.history, run.end_event, "return")) return;
    if (run.statement != nullptr) node.step.line = run.statement->line;
    if (LacksRows(node, call.frame, run.moment) || run.statement == nullptr) return;
    std::vector<size_t> every_call(run.statement->calls.size());
    std::iota(every_call.begin(), every_call.end(), 0);
    FollowResults(node, run, every_call, {});
    FollowReads(node, run, run.statement->reads);
  }

  static bool MayChangeUnseen(const Execution& run, const Place& place) {
    if (run.statement == nullptr || run.statement->side_effects < SideEffects::kPointerWrite)
      return false;
    return (run.statement->may_change &&
            std::ranges::count(*run.statement->may_change, place.root) > 0) ||
           (!place.steps.empty() && run.history->WhyUnwatched(place, run.moment.rows_before));
  }

  void ExplainAtExit(Node& node, const Activation& call, const NamedPlace& place) {
    const Execution run = ReturnOf(call);
    const Value* change = ChangeOf(call, place.place);
    node.step.place = place.name;
    const auto changed = change != nullptr ? Place::Parse(change->name) : std::nullopt;
    if (const auto part = changed ? StepsWithin(*changed, place.place) : std::nullopt) {
      if (const Reached reached = Follow(*change, *part); reached.value != nullptr)
        node.step.value = reached.Copy();
    }
    const bool lacks_rows = LacksRows(node, call.frame, run.moment);
    const trace::Payload ending = call.result.value_or(trace::Payload());
    const bool is_observed =
        change != nullptr && std::ranges::count(ending.observed, change->name) > 0;
    const bool return_wrote_it = change != nullptr && run.statement != nullptr && !is_observed &&
                                 std::ranges::count(ending.deltas, change->name, &Value::name) > 0;
    // The calls of a `return` statement come after the last row.
    const Source last = run.history->SourceOf(place.place, run.moment);
    const bool is_later =
        node.step.value && last.value ? !AreEqual(last.value, node.step.value) : is_observed;
    if (!lacks_rows && change == nullptr && MayChangeUnseen(run, place.place)) {
      node.step.notes.emplace_back("a call in the return statement may have changed it");
      return;
    }
    if (!lacks_rows && !return_wrote_it && !is_later) {
      Explain(node, *run.history, run.moment, place);
      if (node.step.kind == Kind::kUnknown && node.step.level == 0)
        result_.names = run.history->Names();
      return;
    }
    if (change == nullptr || !Show(node, return_wrote_it ? Kind::kWritten : Kind::kChangedByCall,
                                   *run.history, run.end_event, place.name))
      return;
    if (lacks_rows || run.statement == nullptr) return;
    node.step.line = run.statement->line;
    return_wrote_it ? FollowWrite(node, run, change->name, place)
                    : void(FollowChangingCall(node, run, CallsOf(node, run), place));
  }

  void FollowArgument(Node& node, const Execution& run, const Activation& call,
                      const NamedPlace& place) {
    std::set<std::vector<std::string>> readings;
    for (const SourceStatement::Call& spelled : run.statement->calls) {
      if (!MayHaveOpened(spelled, call)) continue;
      // An argument that reads nothing is not listed.
      const auto* reads = ReadsFor(spelled, call, place.place.root);
      readings.insert(reads != nullptr ? *reads : std::vector<std::string>());
    }
    for (const Activation& inner : CallsOf(node, run)) {
      if (inner.result && AreEqual(inner.result->result, node.step.value))
        ExplainResultLater(node, inner);
    }
    for (const std::vector<std::string>& reads : readings) {
      const auto whole = reads.size() == 1
                             ? ResolvePlace(recording_, *run.history, run.moment, reads.front())
                             : std::nullopt;
      if (!whole) continue;
      const NamedPlace part = Extended(
          *whole, StepsWithin({place.place.root}, place.place).value_or(place.place.steps));
      if (!AreEqual(run.history->SourceOf(part.place, run.moment).value, node.step.value)) continue;
      return ExplainLater(node, *run.history, run.moment, part);
    }
    if (readings.size() == 1) return FollowReads(node, run, *readings.begin());
    node.step.notes.emplace_back(
        "which expression of the calling statement gave it is not recorded");
  }

  void ExplainArgument(Node& node, const FrameHistory& history, const NamedPlace& place) {
    const trace::Frame& frame = history.frame();
    if (!Show(node, Kind::kArgument, history, frame.call_event_id, place.name)) return;
    const Activation call = LoadActivation(reader_, frame);
    node.step.line = call.call.call_line;
    const auto parent = reader_.FindFrame(frame.parent_id);
    if (!parent || call.call.indirect) {
      result_.met_gap |= call.call.indirect;
      node.step.notes.emplace_back("its caller was not stored");
      return;
    }
    const Execution run = CallingStatement(statements_, HistoryOf(*parent), call);
    if (LacksRows(node, *parent, run.moment)) return;
    if (run.statement != nullptr) return FollowArgument(node, run, call, place);
    node.step.notes.emplace_back(
        "no recorded statement spells this call, as when untraced code makes it");
  }

  // A global is known by its name alone, so an earlier write counts only if it left this value.
  void FollowGlobal(Node& node, int64_t before_event, const NamedPlace& place) {
    std::set<int64_t> writers;
    for (const auto& [id, statement] : statements_.all()) {
      for (const SourceStatement::Write& write : statement.writes) {
        if (Place::RootOf(write.place) == place.place.root) writers.insert(statement.code_id);
      }
    }
    EventScan rows(reader_, {.last_id = before_event - 1,
                             .kinds = {trace::EventKind::kLine},
                             .code_ids = writers,
                             .newest_first = true});
    for (int64_t read = 0; !writers.empty() && read < kMostRowsOfOtherFrames && rows.Next();
         ++read) {
      const trace::Payload row = rows.Decode();
      const auto writes_it = [&](const Value& delta) {
        return Place::RootOf(delta.name) == place.place.root;
      };
      const auto frame = std::ranges::any_of(row.deltas, writes_it)
                             ? reader_.FindFrame(rows.frame_id())
                             : std::nullopt;
      if (!frame) continue;
      const FrameHistory& history = HistoryOf(*frame);
      const Moment moment = {history.RowsBefore(rows.id() + 1)};
      if (!AreEqual(history.SourceOf(place.place, moment).value, node.step.value)) break;
      node.step.notes.emplace_back(
          "below is the last stored write under that name; code without rows may have written "
          "since");
      return ExplainLater(node, history, moment, place);
    }
    node.step.notes.emplace_back("no stored statement wrote that value");
  }

  void ExplainKnown(Node& node, const FrameHistory& history, const Source& source,
                    const NamedPlace& place) {
    const int64_t event_id = history.rows()[source.row].event_id;
    if (!Show(node, Kind::kAlreadyThere, history, event_id, place.name)) return;
    if (!history.FollowsGap(source.row)) return FollowGlobal(node, event_id, place);
    result_.met_gap = true;
    node.step.notes.emplace_back("the rows before that one were not stored");
  }

  Recording& recording_;
  trace::Reader& reader_;
  const Statements& statements_;
  std::map<int64_t, FrameHistory> histories_;
  std::deque<Node> nodes_;
  std::deque<std::pair<Node*, std::function<void(Node&)>>> pending_;
  std::set<std::pair<int64_t, std::string>> shown_;
  Derivation result_;
};

}  // namespace

Derivation Derive(Recording& recording, const Statements& statements, const trace::Frame& frame,
                  const trace::Event& event, const std::string& name, int64_t most_steps) {
  return Deriver(recording, statements).Run(frame, event, name, most_steps);
}

}  // namespace sensorium::query
