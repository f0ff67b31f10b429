#include "query/model/live/process_state.h"

#include "query/model/activation.h"
#include "query/model/failed_tests.h"

namespace sensorium::query {

ProcessState ProcessState::From(const trace::RunMeta& meta) {
  const State state = meta.snapshot     ? State::kRunning
                      : meta.incomplete ? State::kCutShort
                      : meta.replaced   ? State::kReplaced
                                        : State::kEnded;
  return {state, meta};
}

std::map<int64_t, trace::Failure> PlacesOfThreads(Recording& recording) {
  trace::Reader& reader = recording.reader();
  std::map<int64_t, trace::Failure> places;
  for (const trace::ThreadState& thread : recording.details().thread_states) {
    const std::optional<trace::Frame> frame = reader.FindFrame(thread.frame_id);
    if (!frame) continue;
    places[thread.id] = {.kind = trace::Failure::Kind::kSnapshot,
                         .thread_id = thread.id,
                         .frame_id = frame->id,
                         .after_event_id = reader.EventCount(),
                         .file = ShortPath(recording, reader.CodeOf(frame->code_id).file),
                         .line = LoadActivation(reader, *frame).line_reached};
  }
  return places;
}

}  // namespace sensorium::query
