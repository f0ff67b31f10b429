#include "query/commands/calls/seen_values.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>

#include "query/format/abridger.h"
#include "query/model/language/value_text.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

using Role = SeenValues::Role;

ValueTally::Place& ValueTally::PlaceOf(Role role, const std::string& name) {
  for (Place& place : places_) {
    if (place.seen.role == role && place.seen.name == name) return place;
  }
  return places_.emplace_back(Place{{role, name}});
}

SeenValue* ValueTally::Count(const std::string& text, Place& place) {
  constexpr size_t kMostDistinct = 10'000;
  std::vector<SeenValue>& values = place.seen.commonest;
  ++place.seen.captured;
  const size_t hash = std::hash<std::string>()(text);
  if (const auto known = place.index.find(hash); known != place.index.end()) {
    ++values[known->second].times;
    return nullptr;
  }
  place.seen.has_more_distinct = values.size() == kMostDistinct;
  if (place.seen.has_more_distinct) return nullptr;
  place.index.emplace(hash, values.size());
  return &values.emplace_back();
}

void ValueTally::AddValue(Recording& recording, const trace::Event& event,
                          const trace::Value& value, Place& place) {
  using Kind = trace::Value::Kind;
  constexpr Density kDensity = {.small = 60, .room = 80, .text = 60};
  if ((value.kind == Kind::kUnread && value.text.empty()) ||
      (event.payload.untimed && value.kind == Kind::kObject && !value.has_parts)) {
    ++place.seen.not_captured;
    return;
  }
  std::string text;
  AppendValue(recording.language(), value, Detail::kFull, text);
  if (SeenValue* first = Count(text, place)) {
    Abridger abridger(recording.header());
    const trace::Value shown =
        abridger.Shorten(value, QualnameOf(recording.reader(), event), kDensity);
    *first = {abridger.TextOf(shown), 1, recording.header().id, event.id};
  }
  if (value.kind != Kind::kNumber || value.withheld || value.is_character || !value.type.empty())
    return;
  const long double number = std::strtold(value.text.c_str(), nullptr);
  if (std::isnan(number)) return;
  if (!place.seen.lowest || number < place.lowest) {
    place.lowest = number;
    place.seen.lowest = value.text + value.label;
  }
  if (!place.seen.highest || number > place.highest) {
    place.highest = number;
    place.seen.highest = value.text + value.label;
  }
}

void ValueTally::AddUnwindings(Recording& recording, const Scope& scope, int64_t code_id) {
  for (FrameScan row(recording.reader(), {.code_id = code_id}); row.Next();) {
    if (row.closed_by() != trace::ClosedBy::kUnwind ||
        !scope.HasEvent(row.thread_id(), row.call_event_id())) {
      continue;
    }
    const std::optional<trace::Frame> frame = recording.reader().FindFrame(row.id());
    const std::string type = frame && frame->unwound_by ? frame->unwound_by->type : "?";
    if (SeenValue* first = Count(type, PlaceOf(Role::kUnwinding, "unwound by")))
      *first = {type, 1, recording.header().id, row.call_event_id()};
  }
}

void ValueTally::Add(Recording& recording, const Scope& scope) {
  using enum trace::EventKind;
  for (EventScan row(recording.reader(), {.first_id = scope.first_event_id(),
                                          .last_id = scope.last_event_id(),
                                          .kinds = {kCall, kReturn},
                                          .code_ids = scope.code_ids()});
       row.Next();) {
    if (!row.code_id() || !scope.HasEvent(row.thread_id(), row.id())) continue;
    const trace::Event event = row.Read();
    if (event.payload.result)
      AddValue(recording, event, *event.payload.result, PlaceOf(Role::kResult, "result"));
    if (event.kind != kCall || event.payload.inherited) continue;
    for (const trace::Value& argument : event.payload.bindings)
      AddValue(recording, event, argument, PlaceOf(Role::kArgument, argument.name));
  }
  for (const int64_t code_id : scope.code_ids().value_or(std::set<int64_t>()))
    AddUnwindings(recording, scope, code_id);
}

std::vector<SeenValues> ValueTally::Summary(size_t most_values) && {
  std::vector<SeenValues> summary;
  for (const Role role : {Role::kArgument, Role::kResult, Role::kUnwinding}) {
    for (Place& place : places_) {
      if (place.seen.role != role) continue;
      std::vector<SeenValue>& values = place.seen.commonest;
      place.seen.distinct = std::ssize(values);
      std::ranges::sort(values, {}, [](const SeenValue& value) {
        return std::tuple(-value.times, std::string_view(value.run), value.event_id);
      });
      values.resize(std::min(values.size(), most_values));
      summary.push_back(std::move(place.seen));
    }
  }
  return summary;
}

}  // namespace sensorium::query
