#ifndef QUERY_MODEL_STATE_EVENT_SCAN_H_
#define QUERY_MODEL_STATE_EVENT_SCAN_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "query/trace/reader.h"

namespace sensorium::query {

// Events in order. It reads of each only what it is asked for, since there may be millions.
class EventScan {
 public:
  // The frame that a CALL opened.
  struct Opened {
    int64_t id = 0;
    bool has_return = false;
  };

  // With `code_ids`, only those functions' events and events that name no function.
  EventScan(trace::Reader& reader, int64_t first_id, int64_t last_id,
            const std::optional<std::set<int64_t>>& code_ids);

  bool Next();

  int64_t id() const { return id_; }
  trace::EventKind kind() const { return kind_; }
  int64_t thread_id() const { return events_.Int(kThread); }
  trace::OptionalInt frame_id() const { return events_.OptionalInt(kFrame); }
  trace::OptionalInt code_id() const { return events_.OptionalInt(kCode); }

  // Valid until Next.
  std::string_view Json();
  trace::Payload Decode() { return reader_.ReadPayload(Json(), 'e', id_); }

  // Nothing for an unframed call.
  std::optional<Opened> OpenedFrame();

 private:
  enum Column : uint8_t { kId, kKind, kThread, kFrame, kCode, kPayload };

  trace::Reader& reader_;
  trace::Statement events_;
  trace::Statement frames_;
  trace::Statement strings_;
  bool has_strings_ = false;
  int64_t id_ = 0;
  trace::EventKind kind_ = trace::EventKind::kCall;
  int64_t frame_call_id_ = 0;  // Of the row that `frames_` stands on.
};

// Of the function that an event happened in, which a LINE row may leave to its frame.
std::string QualnameOf(trace::Reader& reader, const trace::Event& event);

bool HasLineRows(trace::Reader& reader, int64_t frame_id);

// The last event in the frame itself, its CALL and RETURN apart; nothing if there is none.
trace::OptionalInt LastInnerEvent(trace::Reader& reader, int64_t frame_id);

}  // namespace sensorium::query

#endif  // QUERY_MODEL_STATE_EVENT_SCAN_H_
