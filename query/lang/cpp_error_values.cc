// A failed result has no identity, so it is followed by its contents: a caller passes on the error
// of the last callee that gave it an equal one.

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/lang/cpp_raises.h"

namespace sensorium::lang {
namespace {

struct FailedReturn {
  trace::Event event;
  trace::Frame frame;
  bool discarded = false;
  std::string contents = {};
  const FailedReturn* passed_on_by = nullptr;
  bool is_origin = true;
};

// Types are left out, since the same error changes its wrapper on the way up.
void AppendContents(const trace::Value& value, std::string& contents) {
  if (!value.IsAggregate()) absl::StrAppend(&contents, value.text, ";");
  for (const trace::Value& part : value.parts) AppendContents(part, contents);
}

class Follower {
 public:
  Follower(trace::Reader& reader, EventRange range) : reader_(reader) {
    trace::Statement rows = reader.database().Prepare(
        "SELECT event_id, frame_id, discarded FROM cpp_errors WHERE event_id >= ? AND event_id <= "
        "?");
    for (rows.With(range.first, range.horizon); rows.Step();) {
      std::optional<trace::Event> event = reader.FindEvent(rows.Int(0));
      const std::optional<trace::Frame> frame = reader.FindFrame(rows.Int(1));
      if (!event || !frame) continue;
      FailedReturn failed = {*std::move(event), *frame, rows.Int(2) != 0};
      if (failed.event.payload.result)
        AppendContents(*failed.event.payload.result, failed.contents);
      by_frame_.emplace(frame->id, std::move(failed));
    }
    for (auto& [id, callee] : std::views::reverse(by_frame_)) {
      const auto caller = by_frame_.find(callee.frame.parent_id.value_or(0));
      if (callee.discarded || caller == by_frame_.end() || !caller->second.is_origin ||
          caller->second.contents != callee.contents) {
        continue;
      }
      callee.passed_on_by = &caller->second;
      caller->second.is_origin = false;
    }
  }

  std::vector<Raise> FollowUpTo(int64_t last_event_id) {
    std::vector<Raise> raises;
    for (const auto& [id, origin] : by_frame_) {
      if (!origin.is_origin || origin.event.id > last_event_id) continue;
      Raise raise = {origin.event, PlaceOf(origin.frame).qualname, {}};
      const FailedReturn* last = &origin;
      while (last->passed_on_by != nullptr) {
        last = last->passed_on_by;
        raise.route.push_back(PlaceOf(last->frame));
      }
      raise.verdict = VerdictOn(*last);
      raises.push_back(std::move(raise));
    }
    return raises;
  }

 private:
  Place PlaceOf(const trace::Frame& frame) {
    return {std::nullopt, frame.id, frame.code_id, reader_.CodeOf(frame.code_id).qualname};
  }

  Verdict VerdictOn(const FailedReturn& last) {
    const std::string result =
        absl::StrCat("the result of f", last.frame.id, " ", PlaceOf(last.frame).qualname);
    const std::optional<trace::Event> call = reader_.FindEvent(last.frame.call_event_id);
    const std::optional<trace::Frame> caller =
        last.frame.parent_id ? reader_.FindFrame(*last.frame.parent_id) : std::nullopt;
    if (!call || call->payload.indirect) {
      return {Disposition::kAmbiguous, "not stored", PlaceOf(last.frame),
              "the call that received it was not stored"};
    }
    if (!caller) {
      return {Disposition::kPropagated, "left traced code", PlaceOf(last.frame),
              "this root frame returned it to untraced code"};
    }
    Place at = PlaceOf(*caller);
    at.line = call->payload.call_line;
    if (last.discarded)
      return {Disposition::kSwallowed, "discarded", at, "the statement discards " + result};
    return {Disposition::kAmbiguous, "checked", at,
            absl::StrCat(result, " is used here",
                         by_frame_.contains(caller->id)
                             ? ", and the frame then returns an error of its own"
                             : "")};
  }

  trace::Reader& reader_;
  std::map<int64_t, FailedReturn> by_frame_;
};

}  // namespace

std::vector<Raise> JudgeCppErrorValues(trace::Reader& reader, EventRange range) {
  if (!reader.database().QueryInt("SELECT 1 FROM sqlite_master WHERE name = 'cpp_errors'"))
    return {};
  return Follower(reader, range).FollowUpTo(range.last);
}

}  // namespace sensorium::lang
