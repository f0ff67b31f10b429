// Go through events or frames in the order of their ids. A scan reads of each row only what it is
// asked for, since there may be millions. Whatever a filter leaves out selects all.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <bit>
#include <unordered_map>
#include "query/base/check.h"
#include "query/model/tables/reader.h"

namespace sensorium::query {

struct EventFilter {
  // SQLite fetches every column that a scan may be asked for, so a long scan names those it needs.
  static constexpr unsigned kKind = 2, kCode = 4, kPayload = 8, kThread = 16, kFrame = 32,
                            kTime = 64, kLine = 128, kTask = 256;
  static constexpr unsigned kBrief = kKind | kCode | kPayload | kThread | kFrame;

  trace::OptionalInt first_id = {};
  trace::OptionalInt last_id = {};
  trace::OptionalInt inside_frame = {};  // Its CALL and RETURN are not inside it.
  std::vector<trace::EventKind> kinds = {};
  std::optional<std::set<int64_t>> code_ids = {};  // Events that name no function pass too.
  trace::OptionalInt thread_id = {};
  trace::OptionalInt task_id = {};  // 0 for the events outside any task.
  trace::OptionalInt until_ns = {};
  bool newest_first = false;
  unsigned columns = ~0U;
};

class EventScan {
 public:
  // The frame that a CALL opened.
  struct Opened {
    int64_t id = 0;
    bool has_return = false;
  };

  EventScan(trace::Reader& reader, const EventFilter& filter);

  // For query/model alone. `selection` is the SQL that follows `FROM events`.
  static EventScan Of(trace::Reader& reader, const std::string& selection);

  static int64_t Count(trace::Reader& reader, const EventFilter& filter);

  // False at the end, and once damage has been met.
  bool Next();

  int64_t id() const { return id_; }
  trace::EventKind kind() const;
  trace::OptionalInt code_id() const { return rows_->OptionalInt(At(EventFilter::kCode)); }
  int64_t thread_id() const { return rows_->Int(At(EventFilter::kThread)); }
  trace::OptionalInt frame_id() const { return rows_->OptionalInt(At(EventFilter::kFrame)); }
  int64_t ts_ns() const { return rows_->Int(At(EventFilter::kTime)); }
  trace::OptionalInt line() const { return rows_->OptionalInt(At(EventFilter::kLine)); }
  trace::OptionalInt task_id() const { return rows_->OptionalInt(At(EventFilter::kTask)); }

  // Both are valid until Next. The first may be a `#id`, which many rows share.
  std::string_view stored_payload() const { return rows_->Text(At(EventFilter::kPayload)); }
  std::string_view Json();

  trace::Payload Decode() { return reader_->ReadPayload(Json(), 'e', id_); }
  trace::Event Read() {
    return {id_, ts_ns(), thread_id(), kind(), frame_id(), code_id(), line(), task_id(), Decode()};
  }

  // Nothing for an unframed call. Not for a scan of the newest first.
  std::optional<Opened> OpenedFrame();

 private:
  EventScan(trace::Reader& reader, trace::Query rows) : reader_(&reader), rows_(std::move(rows)) {}

  int At(unsigned column) const {
    SENSORIUM_DCHECK((columns_ & column) != 0);
    return std::countr_zero(column);
  }

  trace::Reader* reader_;
  unsigned columns_ = ~0U;
  trace::Query rows_;
  trace::Query strings_ = {nullptr, {}};
  std::string of_code_;  // A condition on frames.
  trace::Query frames_ = {nullptr, {}};
  int64_t frame_call_id_ = 0;  // Of the row that `frames_` stands on.
  int64_t id_ = 0;
  mutable std::optional<trace::EventKind> kind_;
};

// Tells which payloads have one of some keys set to true. Decoding each would take several times as
// long as the scan. In compact JSON a search is enough: inside a string the quotes would be
// escaped, and a captured field's value is an object.
class MarkFinder {
 public:
  explicit MarkFinder(std::vector<std::string> keys) : keys_(std::move(keys)) {}

  bool IsMarked(EventScan& event);

 private:
  bool HasMark(std::string_view json) const;

  std::vector<std::string> keys_;
  std::unordered_map<std::string, bool> shared_payloads_;
};

struct FrameFilter {
  trace::OptionalInt code_id = {};
  trace::OptionalInt parent_id = {};
  trace::OptionalInt first_id = {};
  trace::OptionalInt last_id = {};
  bool newest_first = false;
  trace::OptionalInt most = {};
};

class FrameScan {
 public:
  FrameScan(trace::Reader& reader, const FrameFilter& filter);

  // The frames of a segment or a task whose parents lie outside it.
  static FrameScan RootsOf(trace::Reader& reader, const trace::SegmentRow& segment);
  static FrameScan RootsOfTask(trace::Reader& reader, int64_t task_id);

  bool Next() { return rows_->Step(); }

  int64_t id() const { return rows_->Int(0); }
  int64_t code_id() const { return rows_->Int(1); }
  int64_t call_event_id() const { return rows_->Int(2); }
  trace::OptionalInt return_event_id() const { return rows_->OptionalInt(3); }
  trace::OptionalInt parent_id() const { return rows_->OptionalInt(4); }
  int64_t thread_id() const { return rows_->Int(5); }
  trace::ClosedBy closed_by() const { return trace::ParseClosedBy(rows_->Text(6)); }

 private:
  explicit FrameScan(trace::Query rows) : rows_(std::move(rows)) {}

  trace::Query rows_;
};

// Of the function that an event happened in, which a LINE row may leave to its frame.
std::string QualnameOf(trace::Reader& reader, const trace::Event& event);

bool HasLineRows(trace::Reader& reader, int64_t frame_id);

// The last event inside the frame; nothing if there is none.
trace::OptionalInt LastInnerEvent(trace::Reader& reader, int64_t frame_id);

}  // namespace sensorium::query
