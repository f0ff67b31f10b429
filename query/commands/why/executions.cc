#include "query/commands/why/executions.h"

#include <algorithm>

namespace sensorium::query {

using trace::Value;
using Moment = FrameHistory::Moment;

Execution CallingStatement(const Statements& statements, const FrameHistory& caller,
                           const Activation& call) {
  const auto makes_it = [&](const SourceStatement& statement) {
    return statement.code_id == caller.frame().code_id &&
           std::ranges::any_of(statement.calls,
                               [&](const auto& one) { return MayHaveOpened(one, call); });
  };
  Execution run = {&caller,
                   nullptr,
                   {caller.RowsBefore(call.frame.call_event_id), Moment::Next::kRow},
                   call.frame.call_event_id};
  if (run.moment.rows_before < caller.rows().size())
    run.statement = statements.Find(caller.rows()[run.moment.rows_before].site);
  if (run.statement != nullptr && makes_it(*run.statement)) return run;
  run.moment.next = Moment::Next::kUnknown;
  run.statement = nullptr;
  int candidates = 0;
  for (const auto& [id, statement] : statements.all()) {
    if (makes_it(statement)) run.statement = ++candidates == 1 ? &statement : nullptr;
  }
  return run;
}

std::vector<NamedPlace> AliasesIn(Recording& recording, const Execution& run,
                                  const Activation& call, const NamedPlace& place) {
  std::vector<NamedPlace> aliases;
  for (const SourceStatement::Call& spelled : run.statement->calls) {
    if (!MayHaveOpened(spelled, call)) continue;
    for (const Value& parameter : call.call.bindings) {
      const std::vector<std::string>* reads = ReadsFor(spelled, call, parameter.name);
      const auto passed = reads == nullptr || reads->empty()
                              ? std::nullopt
                              : ResolvePlace(recording, *run.history, run.moment, reads->front());
      const auto part = passed ? StepsWithin(passed->place, place.place) : std::nullopt;
      if (part) aliases.push_back(Extended({{parameter.name}, parameter.name}, *part));
    }
  }
  return aliases;
}

const Value* ChangeOf(const Activation& call, const Place& place) {
  if (!call.result) return nullptr;
  for (const auto* changes : {&call.result->deltas, &call.result->bindings}) {
    for (const Value& change : *changes) {
      std::optional<Place> changed = Place::Parse(change.name);
      if (!changed) continue;
      Place wanted = place;
      SpellAlike(*changed, change, wanted);
      if (StepsWithin(*changed, wanted) || StepsWithin(wanted, *changed)) return &change;
    }
  }
  return nullptr;
}

}  // namespace sensorium::query
