#include "query/model/activation.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace sensorium::query {
namespace {

using trace::EventKind;

void ReadFrameEnd(trace::Reader& reader, Activation& activation) {
  const auto end = reader.Find<trace::FrameEndRow>(activation.frame.id);
  if (!end) return;
  if (end->line > 0) activation.line_reached = end->line;
  activation.last_event_id = end->last_event_id;
}

void ReadLastSuspension(trace::Reader& reader, Activation& activation) {
  const std::optional<trace::Event> last = reader.LastSuspension(activation.frame.id);
  activation.thrown_in = trace::WasThrownInto(activation.frame, last);
  if (!last || (last->kind != EventKind::kYield && !activation.thrown_in)) return;
  // Another recorder's frame may be unwound long after its last YIELD, with no RESUME between.
  const bool ended_elsewhere = !reader.NotesFrameEnds() && !activation.thrown_in &&
                               activation.state == Activation::State::kUnwound;
  if (last->line > 0 && !ended_elsewhere) activation.line_reached = last->line;
  if (activation.state == Activation::State::kOpen) {
    activation.state = Activation::State::kSuspended;
  }
}

}  // namespace

Activation LoadActivation(trace::Reader& reader, const trace::Frame& frame) {
  Activation activation;
  activation.frame = frame;
  activation.qualname = reader.CodeOf(frame.code_id).qualname;
  activation.last_event_id = frame.return_event_id;

  // A link that does not hold costs its values, not the frame.
  std::optional<trace::Event> call = reader.FindEvent(frame.call_event_id);
  if (call && call->kind != EventKind::kCall) call.reset();
  std::optional<trace::Event> result = reader.FindEvent(frame.return_event_id);
  if (result && result->kind != EventKind::kReturn) result.reset();

  if (call && result && !call->payload.untimed && !result->payload.untimed && call->ts_ns >= 0 &&
      result->ts_ns >= call->ts_ns) {
    activation.duration_ns = result->ts_ns - call->ts_ns;
  }
  if (call) activation.call = std::move(call->payload);
  activation.call.bindings_unread |= !call;
  if (result) activation.result = std::move(result->payload);

  if (frame.closed_by == trace::ClosedBy::kReturn) {
    activation.state = Activation::State::kReturned;
    return activation;
  }
  if (frame.closed_by == trace::ClosedBy::kUnwind) activation.state = Activation::State::kUnwound;
  ReadFrameEnd(reader, activation);
  if (frame.kind != "function" || !reader.NotesFrameEnds()) ReadLastSuspension(reader, activation);
  return activation;
}

std::optional<trace::Frame> FrameOfEvent(trace::Reader& reader, const trace::Event& event) {
  if (event.kind != EventKind::kCall) {
    return reader.FindFrame(event.frame_id);
  }
  std::optional<trace::Frame> frame = reader.FindFrame(reader.FirstFrameFrom(event.id));
  if (frame && frame->call_event_id != event.id) return std::nullopt;
  return frame;
}

std::optional<std::string> FramelessCaller(trace::Reader& reader, const trace::Payload& call) {
  if (!call.caller_code) return std::nullopt;
  const auto code = reader.AllCode().find(*call.caller_code);
  if (code == reader.AllCode().end()) return std::nullopt;
  return code->second.qualname + (reader.format() < trace::kFormatThatFramesEveryCall
                                      ? " (unframed)"
                                      : " (no frame: started before recording)");
}

std::optional<std::string> FrameLabel(trace::Reader& reader, trace::OptionalInt frame_id) {
  const std::optional<trace::Frame> frame = reader.FindFrame(frame_id);
  if (!frame) return std::nullopt;
  return absl::StrCat("f", frame->id, " ", reader.CodeOf(frame->code_id).qualname);
}

}  // namespace sensorium::query
