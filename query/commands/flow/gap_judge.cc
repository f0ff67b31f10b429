#include "query/commands/flow/gap_judge.h"

#include <algorithm>

namespace sensorium::query {

using trace::EventKind;
using Kind = SightingGap::Kind;

void GapJudge::NoteOtherType(int64_t event_id, const std::string& type) {
  if (evidence_ && evidence_->kind == Kind::kAddressReused) return;
  evidence_ = {.kind = Kind::kAddressReused, .witness = event_id, .name = type};
}

void GapJudge::NoteConstructor(int64_t event_id) {
  if (!evidence_) evidence_ = {.kind = Kind::kNewObject, .witness = event_id};
}

void GapJudge::Release(int64_t frame_id, const trace::Payload& line) {
  const auto holder = holders_.find(frame_id);
  if (holder == holders_.end()) return;
  std::erase_if(holder->second.names, [&](const std::string& name) {
    const auto delta = std::ranges::find(line.deltas, name, &trace::Value::name);
    return line.after_gap || std::ranges::count(line.unbound, name) > 0 ||
           (delta != line.deltas.end() && !is_object_(*delta));
  });
  if (holder->second.names.empty()) holders_.erase(holder);
}

void GapJudge::Hold(EventScan& event, const trace::Payload& payload) {
  const bool is_call = event.kind() == EventKind::kCall;
  for (const trace::Value& value : is_call ? payload.bindings : payload.deltas) {
    if (!is_object_(value) || std::ranges::count(payload.unbound, value.name) > 0) continue;
    const std::optional<EventScan::Opened> opened = is_call ? event.OpenedFrame() : std::nullopt;
    const trace::OptionalInt frame_id = opened ? opened->id : event.frame_id();
    if (!frame_id) return;
    const auto [holder, is_new] = holders_.try_emplace(*frame_id);
    if (std::ranges::count(holder->second.names, value.name) == 0) {
      holder->second.names.push_back(value.name);
    }
    if (!is_new || (opened && opened->has_return)) continue;
    const std::optional<trace::Frame> frame = reader_.FindFrame(*frame_id);
    if (frame && !frame->return_event_id && frame->closed_by != trace::ClosedBy::kOpen) {
      holder->second.last_event = LastInnerEvent(reader_, *frame_id).value_or(event.id());
    }
  }
}

// Whoever still holds the object has held it since the last sighting, since taking hold is one.
SightingGap GapJudge::Classify(int64_t to_event) {
  while (!holders_.empty() && holders_.begin()->second.last_event.value_or(to_event) < to_event) {
    holders_.erase(holders_.begin());
  }
  SightingGap gap = evidence_.value_or(SightingGap());
  if (!evidence_ && !holders_.empty()) {
    gap = {.kind = Kind::kSpanned,
           .witness = holders_.begin()->first,
           .name = holders_.begin()->second.names.front()};
  }
  gap.from_event = last_sighting_.value_or(0);
  gap.to_event = to_event;
  return gap;
}

std::optional<SightingGap> GapJudge::Pass(EventScan& event, const trace::Payload& payload,
                                          bool is_sighting) {
  const int64_t frame_id = event.frame_id().value_or(0);
  if (event.kind() == EventKind::kLine) Release(frame_id, payload);
  std::optional<SightingGap> gap;
  if (is_sighting) {
    if (last_sighting_) gap = Classify(event.id());
    last_sighting_ = event.id();
    evidence_.reset();
    Hold(event, payload);
  }
  if (event.kind() == EventKind::kReturn) holders_.erase(frame_id);
  return gap;
}

}  // namespace sensorium::query
