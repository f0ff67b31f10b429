// A failed result has no identity, so it is followed by its contents: a caller passes on the error
// of the last callee that gave it an equal one.

#include <algorithm>
#include <deque>
#include <memory>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "query/model/cpp/raises.h"

namespace sensorium::lang {
namespace {

struct FailedReturn {
  int64_t event_id = 0;
  int64_t frame_id = 0;
  size_t contents = 0;  // Their hash.
  const FailedReturn* passed_on_by = nullptr;
  bool discarded = false;
  bool is_origin = true;
};

// Types are left out, since the same error changes its wrapper on the way up.
void AppendContents(const trace::Value& value, std::string& contents) {
  if (!value.IsAggregate()) absl::StrAppend(&contents, value.text, ";");
  for (const trace::Value& part : value.parts) AppendContents(part, contents);
}

class ErrorValueVerdicts {
 public:
  ErrorValueVerdicts(trace::Reader& reader, EventRange range)
      : reader_(reader), last_event_id_(range.last) {
    for (const trace::ErrorRow& row : reader.Where<trace::ErrorRow>(
             {{"event_id >= ?", range.first}, {"event_id <= ?", range.horizon}},
             "ORDER BY event_id")) {
      const std::optional<trace::Event> event = reader.FindEvent(row.event_id);
      if (!event || !reader.FindFrame(row.frame_id)) continue;
      std::string contents;
      if (event->payload.result) AppendContents(*event->payload.result, contents);
      returns_.push_back({.event_id = event->id,
                          .frame_id = row.frame_id,
                          .contents = std::hash<std::string>()(contents),
                          .discarded = row.discarded});
    }
    by_frame_.reserve(returns_.size());
    for (FailedReturn& failed : returns_) by_frame_.push_back(&failed);
    std::ranges::sort(by_frame_, {}, &FailedReturn::frame_id);
    for (FailedReturn* callee : std::views::reverse(by_frame_)) {
      FailedReturn* caller = ReturnOf(FrameOf(*callee).parent_id);
      if (callee->discarded || caller == nullptr || !caller->is_origin ||
          caller->contents != callee->contents)
        continue;
      callee->passed_on_by = caller;
      caller->is_origin = false;
    }
  }

  std::optional<Raise> Next() {
    while (next_ < returns_.size() && returns_[next_].event_id <= last_event_id_) {
      const FailedReturn* last = &returns_[next_++];
      if (!last->is_origin) continue;
      Raise raise = {reader_.FindEvent(last->event_id).value_or(trace::Event()),
                     PlaceOf(reader_, FrameOf(*last)).qualname,
                     {}};
      while (last->passed_on_by != nullptr) {
        last = last->passed_on_by;
        raise.route.push_back(PlaceOf(reader_, FrameOf(*last)));
      }
      raise.verdict = VerdictOn(FrameOf(*last), last->discarded);
      return raise;
    }
    return std::nullopt;
  }

 private:
  trace::Frame FrameOf(const FailedReturn& failed) {
    return reader_.FindFrame(failed.frame_id).value_or(trace::Frame());
  }

  FailedReturn* ReturnOf(trace::OptionalInt frame_id) const {
    const auto found =
        std::ranges::lower_bound(by_frame_, frame_id.value_or(0), {}, &FailedReturn::frame_id);
    return found != by_frame_.end() && (*found)->frame_id == frame_id ? *found : nullptr;
  }

  Verdict VerdictOn(const trace::Frame& last, bool is_discarded) {
    const std::string result =
        absl::StrCat("the result of f", last.id, " ", PlaceOf(reader_, last).qualname);
    const std::optional<trace::Event> call = reader_.FindEvent(last.call_event_id);
    const std::optional<trace::Frame> caller = reader_.FindFrame(last.parent_id);
    if (!call || call->payload.indirect) {
      return {Disposition::kAmbiguous, "not stored", PlaceOf(reader_, last),
              "the call that received it was not stored"};
    }
    if (!caller) {
      return {Disposition::kPropagated, "left traced code", PlaceOf(reader_, last),
              "this root frame returned it to untraced code"};
    }
    Place at = PlaceOf(reader_, *caller);
    at.line = call->payload.call_line;
    if (is_discarded)
      return {Disposition::kSwallowed, "discarded", at, "the statement discards " + result};
    return {Disposition::kAmbiguous, "checked", at,
            absl::StrCat(result, " is used here",
                         ReturnOf(caller->id) != nullptr
                             ? ", and the frame then returns an error of its own"
                             : "")};
  }

  trace::Reader& reader_;
  int64_t last_event_id_;
  std::deque<FailedReturn> returns_;  // In the order of their events.
  std::vector<FailedReturn*> by_frame_;
  size_t next_ = 0;
};

}  // namespace

NextRaise JudgeCppErrorValues(trace::Reader& reader, EventRange range) {
  return
      [verdicts = std::make_shared<ErrorValueVerdicts>(reader, range)] { return verdicts->Next(); };
}

}  // namespace sensorium::lang
