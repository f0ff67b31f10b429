// A frame's variables are its arguments with its rows applied in order. To keep that short in a
// long loop, the state is saved every so many rows, and a reading starts from the nearest one
// saved.
#include "query/model/replay/variables.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/language/dialect.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

constexpr int64_t kRowsBetweenCheckpoints = 1024;
constexpr size_t kMostLatestStates = 256;

}  // namespace

Reached Variables::operator()(const std::string& name, Steps steps) const {
  const Reached reached = state.Find(name, steps);
  if (reached.absence == Absence::kOutOfRange && loosely_counted->AreOnTheWay(name, steps))
    return {.absence = Absence::kBeyondCapture};
  if (name != "result" || state.Find(name, {}).value != nullptr) return reached;
  return call.result && call.result->result ? Follow(*call.result->result, steps)
                                            : Reached{.absence = Absence::kNoResult};
}

VariableReader::VariableReader(Recording& recording, const Statements& statements, Stepper& stepper)
    : reader_(recording.reader()),
      statements_(statements),
      stepper_(stepper),
      rules_{.has_places = lang::DialectOf(recording.language()).HasPlaces(),
             .names = {},
             .wants_all = true},
      loosely_counted_(recording.header()) {
  const trace::Query long_frames = reader_.Select(
      absl::StrCat("SELECT frame_id FROM events WHERE ", trace::kInnerEventCondition,
                   " AND +id BETWEEN ", stepper.range().first, " AND ", stepper.range().last,
                   " GROUP BY frame_id HAVING count(*) > ", kRowsBetweenCheckpoints));
  while (long_frames->Step()) {
    if (const auto frame = reader_.FindFrame(long_frames->OptionalInt(0)))
      Fold(LoadActivation(reader_, *frame), stepper.range().last);
  }
}

FrameState VariableReader::Fold(const Activation& call, int64_t last_event) {
  const int64_t frame_id = call.frame.id;
  const States::value_type* start = nullptr;
  for (const auto* saved : {&checkpoints_, &latest_}) {
    const auto states = saved->find(frame_id);
    if (states == saved->end()) continue;
    auto nearest = states->second.upper_bound(last_event);
    if (nearest == states->second.begin()) continue;
    --nearest;
    if (start == nullptr || nearest->first > start->first) start = &*nearest;
  }
  FrameState state = start != nullptr ? start->second : FrameState(rules_, call.call.bindings);
  EventScan rows(reader_, {.first_id = start != nullptr ? start->first + 1 : 0,
                           .last_id = last_event,
                           .inside_frame = frame_id,
                           .kinds = {trace::EventKind::kLine},
                           .columns = EventFilter::kBrief});
  for (int64_t count = 1; rows.Next(); ++count) {
    trace::Payload row = rows.Decode();
    const SourceStatement* statement = statements_.Find(row.site);
    state.ApplyLine(std::move(row),
                    statement == nullptr ? SideEffects::kCalls : statement->side_effects);
    if (count % kRowsBetweenCheckpoints == 0) checkpoints_[frame_id].try_emplace(rows.id(), state);
  }
  if (latest_.size() == kMostLatestStates) latest_.clear();
  latest_[frame_id] = {{last_event, state}};
  return state;
}

std::vector<trace::Value> VariableReader::ArgumentsAtFailure(const Moment& moment) {
  if (moment.stop.phase != Stop::Phase::kFailure) return {};
  const int64_t failure_id = stepper_.failures().at(moment.stop.failure).id;
  for (const trace::FailureFrameRow& row : reader_.FramesAtFailures(moment.frame.id)) {
    if (row.failure_id == failure_id && row.payload)
      return reader_.ReadPayload(*row.payload, 'f', row.frame_id).bindings;
  }
  return {};
}

Variables VariableReader::At(const Moment& moment) {
  using Age = Variables::Age;
  const Activation call = LoadActivation(reader_, moment.frame);
  std::vector<trace::Value> at_failure = ArgumentsAtFailure(moment);
  if (!stepper_.HasStatements(moment.frame)) {
    const Age age = !at_failure.empty()                   ? Age::kFailure
                    : moment.kind == Moment::Kind::kEntry ? Age::kPresent
                                                          : Age::kEntry;
    return {.call = call,
            .state = {rules_, at_failure.empty() ? call.call.bindings : at_failure},
            .age = age,
            .loosely_counted = &loosely_counted_};
  }
  const int64_t now = moment.stop.LastEvent();
  Variables found = {
      .call = call,
      .state = Fold(call, now),
      .age = moment.kind == Moment::Kind::kStatement ? Age::kPresent : Age::kStartOfStatement,
      .has_locals = true,
      .arguments_at_failure = std::move(at_failure),
      .loosely_counted = &loosely_counted_};
  std::optional<trace::Event> next = stepper_.RowAfter(moment.frame, now);
  // Only a row says whether those before it were stored, and which names have left scope.
  if (next && next->kind == trace::EventKind::kLine && !next->payload.after_gap) {
    trace::Payload ahead;
    if (moment.stop.phase != Stop::Phase::kJump) ahead.unbound = std::move(next->payload.unbound);
    ahead.known = std::move(next->payload.known);
    found.state.ApplyLine(std::move(ahead), SideEffects::kNone);
    return found;
  }
  found.state.ForgetShadowed();
  if (statements_.GapsOf(std::set{moment.frame.code_id}).unstored_rows > 0)
    found.age = Age::kLastStoredStatement;
  return found;
}

}  // namespace sensorium::query
