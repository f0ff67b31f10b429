#include "query/commands/why/call_sites.h"

#include <algorithm>

#include "query/model/tables/scans.h"
#include "query/trace/qualname.h"

namespace sensorium::query {
namespace {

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

bool WereCallsCountedBetween(trace::Reader& reader, int64_t frame_id, int64_t after_event,
                             int64_t before_event) {
  return reader
      .Gaps({.frame_id = frame_id, .from_event = after_event, .before_event = before_event})
      .Any();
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

}  // namespace sensorium::query
