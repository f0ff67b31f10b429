#include "query/commands/doctor/fault.h"

#include <algorithm>

#include "query/format/source/source_lines.h"
#include "query/model/state/frame_state.h"
#include "query/model/tables/scans.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostOperands = 6;

// `item->next` and `v[3]`, without the name of a method that is called on them.
std::vector<std::string> PlacesOnLine(std::string line) {
  static const RE2 kNoCode(R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|/\*.*?\*/)", RE2::Latin1);
  static const RE2 kMethod(R"((?:->|\.)?[A-Za-z_]\w* *\()", RE2::Latin1);
  static const RE2 kPlace(R"((?:^|[^\w.>])([A-Za-z_]\w*(?:(?:->|\.)\w+|\[\d+\])*))", RE2::Latin1);
  RE2::GlobalReplace(&line, kNoCode, " ");
  RE2::GlobalReplace(&line, kMethod, " (");
  std::vector<std::string> places;
  re2::StringPiece rest(line);
  for (std::string place; RE2::FindAndConsume(&rest, kPlace, &place);) {
    if (std::ranges::count(places, place) == 0) places.push_back(place);
  }
  return places;
}

// If the trace does not have it, the longest start of it that it has, such as a null pointer.
std::optional<trace::Value> ValueOf(const FrameState& state, std::string spelling) {
  for (;;) {
    const std::optional<Place> place = Place::Parse(spelling);
    if (!place) return std::nullopt;
    const Reached reached = state.Find(place->root, place->steps);
    if (reached.value != nullptr) {
      trace::Value value = reached.Copy();
      value.name = spelling;
      return value;
    }
    const size_t last_step = spelling.find_last_of("-.[");
    if (last_step == std::string::npos) return std::nullopt;
    spelling.resize(last_step);
  }
}

std::vector<trace::Value> OperandsOf(Recording& recording, const StackFrame& frame,
                                     const std::string& source, bool has_statements) {
  const std::vector<std::string> places = PlacesOnLine(source);
  FoldRules rules = {.has_places = true, .names = {"this"}};
  for (const std::string& place : places) rules.names.emplace_back(Place::RootOf(place));
  trace::Reader& reader = recording.reader();
  const trace::Frame& row = frame.activation.frame;
  // The stack has the arguments as they were read again at the failure, and statements go on from
  // those at the entry.
  FrameState state(rules, has_statements ? LoadActivation(reader, row).call.bindings
                                         : frame.activation.call.bindings);
  if (has_statements) {
    const Statements statements(recording);
    for (EventScan line(reader, {.inside_frame = row.id, .kinds = {trace::EventKind::kLine}});
         line.Next();) {
      trace::Payload payload = line.Decode();
      const SourceStatement* statement = statements.Find(payload.site);
      state.ApplyLine(std::move(payload),
                      statement == nullptr ? SideEffects::kCalls : statement->side_effects);
    }
  }
  std::vector<trace::Value> operands;
  for (const std::string& place : places) {
    std::optional<trace::Value> value = ValueOf(state, place);
    if (value && operands.size() < kMostOperands &&
        std::ranges::count(operands, value->name, &trace::Value::name) == 0) {
      operands.push_back(*std::move(value));
    }
  }
  return operands;
}

}  // namespace

std::optional<Fault> DescribeFault(const trace::Store& store, Recording& recording,
                                   const Diagnosis& diagnosis) {
  const trace::Failure& failure = diagnosis.test.failure;
  if (failure.kind != trace::Failure::Kind::kFatal || diagnosis.raise || diagnosis.stack.empty())
    return std::nullopt;
  const StackFrame& frame = diagnosis.stack.front();
  Fault fault;
  const auto& addresses = recording.details().fault_addresses;
  if (const auto found = addresses.find(failure.id); found != addresses.end())
    fault.address = found->second;
  if (!frame.has_only_last_line)
    fault.source = picture::ReadSourceLines(
        store, recording,
        {{frame.file, frame.line.value_or(0), frame.activation.frame.code_id}})[0];
  if (!fault.source) return fault.address ? std::optional(fault) : std::nullopt;
  const bool has_statements = HasLineRows(recording.reader(), frame.activation.frame.id);
  fault.operands = OperandsOf(recording, frame, *fault.source, has_statements);
  fault.operands_from_entry = frame.is_from_entry && !has_statements;
  return fault;
}

}  // namespace sensorium::query
