#include "query/model/live/process_state.h"

#include "query/model/activation.h"
#include "query/model/failed_tests.h"

namespace sensorium::query {

ProcessState ProcessState::From(const trace::Meta& meta) {
  const State state = meta["snapshot"].IsPresent()  ? State::kRunning
                      : meta["incomplete"].IsTrue() ? State::kCutShort
                      : meta["replaced"].IsTrue()   ? State::kReplaced
                                                    : State::kEnded;
  const trace::Meta own = meta["exit_self_reported"];
  return {state, Process::From(meta), meta["pid"].Int(), own["code"].Int(), own["signal"].Int()};
}

std::map<int64_t, ThreadState> ReadThreadStates(Recording& recording) {
  std::map<int64_t, ThreadState> states;
  // Too long to be among the brief keys.
  trace::Statement row =
      recording.reader().database().Prepare("SELECT value FROM meta WHERE key = 'thread_states'");
  if (!row.Step()) return states;
  for (const trace::Meta& thread : trace::Meta::Parse(row.Text(0)).Elements()) {
    states[thread["id"].Int().value_or(0)] = {thread["tid"].Int(), thread["state"].Text(),
                                              thread["cpu_ns"].Int(), thread["frame_id"].Int(),
                                              thread["last_event_id"].Int()};
  }
  return states;
}

std::map<int64_t, trace::Failure> PlacesOfThreads(Recording& recording) {
  trace::Reader& reader = recording.reader();
  std::map<int64_t, trace::Failure> places;
  for (const auto& [id, thread] : ReadThreadStates(recording)) {
    const std::optional<trace::Frame> frame =
        reader.FindFrame(thread.innermost_frame_id.value_or(0));
    if (!frame) continue;
    places[id] = {.kind = trace::Failure::Kind::kSnapshot,
                  .thread_id = id,
                  .frame_id = frame->id,
                  .after_event_id = reader.EventCount(),
                  .file = ShortPath(recording, reader.CodeOf(frame->code_id).file),
                  .line = LoadActivation(reader, *frame).line_reached};
  }
  return places;
}

}  // namespace sensorium::query
