#include "query/commands/why/executions.h"

#include <algorithm>

#include "query/model/tables/scans.h"
#include "query/trace/qualname.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Moment = FrameHistory::Moment;

std::string LastName(const std::string& qualname) {
  const std::string family = trace::WithoutTemplateArguments(qualname);
  const size_t split = family.rfind("::");
  return split == std::string::npos ? family : family.substr(split + 2);
}

}  // namespace

std::vector<Activation> CallsBetween(trace::Reader& reader, int64_t frame_id, int64_t after_event,
                                     int64_t before_event) {
  FrameScan children(reader, {.parent_id = frame_id,
                              .first_id = reader.FirstFrameFrom(after_event + 1),
                              .last_id = reader.FirstFrameFrom(before_event) - 1,
                              .most = 64});
  std::vector<Activation> calls;
  while (children.Next()) {
    if (const auto frame = reader.FindFrame(children.id()))
      calls.push_back(LoadActivation(reader, *frame));
  }
  std::erase_if(calls, [](const Activation& call) { return call.call.indirect; });
  return calls;
}

bool MayHaveOpened(const SourceStatement::Call& call, const Activation& activation) {
  if (activation.call.call_line != call.line) return false;
  const std::string opened = LastName(activation.qualname);
  const std::string spelled = LastName(call.callee);
  return call.callee.empty() || spelled == opened ||
         (spelled == "operator()" && opened.starts_with("<lambda"));
}

// A declaration may name a parameter otherwise than the definition does, so position comes first.
const std::vector<std::string>* ReadsFor(const SourceStatement::Call& call,
                                         const Activation& activation,
                                         const std::string& parameter) {
  const std::vector<trace::Value>& passed = activation.call.bindings;
  const auto named = std::ranges::find(passed, parameter, &trace::Value::name);
  if (named == passed.end()) return nullptr;
  if (passed.size() == call.arguments.size() &&
      (passed.front().name == "this") == (call.arguments.front().name == "this")) {
    return &call.arguments[named - passed.begin()].reads;
  }
  const auto spelled =
      std::ranges::find(call.arguments, parameter, &SourceStatement::Argument::name);
  return spelled == call.arguments.end() ? nullptr : &spelled->reads;
}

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
