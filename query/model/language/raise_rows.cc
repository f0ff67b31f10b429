#include "query/model/language/raise_rows.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/tables/scans.h"

namespace sensorium::lang {

using trace::Event;
using trace::Frame;

const trace::Exception& ExceptionOf(const Event& event) {
  static const trace::Exception kNone;
  return event.payload.exception ? *event.payload.exception : kNone;
}

RaiseRows::RaiseRows(trace::Reader& reader) : reader_(reader) {
  auto rows = query::EventScan::Of(reader, "WHERE kind IN ('RAISE', 'HANDLED') ORDER BY +id");
  while (rows.Next()) events_.push_back(rows.Read());
}

bool RaiseRows::IsUncaughtRecord(const Event& raise) const {
  const trace::RunMeta& meta = reader_.meta();
  const std::optional<trace::Exception> record = meta.Uncaught();
  // A signal ends the process from any thread.
  const bool can_end_process = ExceptionOf(raise).kind == "signal" ||
                               meta.main_thread_ident.value_or(raise.thread_id) == raise.thread_id;
  return record && can_end_process && trace::IsSameException(*record, ExceptionOf(raise));
}

std::optional<Frame> RaiseRows::OutermostUnwoundFrom(const Event& raise,
                                                     bool (*is_same)(const trace::Exception&,
                                                                     const trace::Exception&)) {
  std::optional<Frame> outermost;
  std::optional<Frame> frame = FrameOf(raise);
  while (frame && frame->unwound_by && is_same(*frame->unwound_by, ExceptionOf(raise))) {
    outermost = std::exchange(frame, ParentOf(*frame));
  }
  return outermost;
}

std::string RaiseRows::Label(const Event& event) {
  return absl::StrCat("e", event.id, " ", PlaceOf(event).qualname,
                      event.line > 0 ? absl::StrCat(" L", event.line.value_or(0)) : "");
}

std::string RaiseRows::Label(const Frame& frame) {
  return absl::StrCat("f", frame.id, " ", reader_.CodeOf(frame.code_id).qualname);
}

Raise RaiseRows::RaiseOf(const Event& origin, Verdict verdict) {
  return {origin, PlaceOf(origin).qualname, std::move(verdict)};
}

}  // namespace sensorium::lang
