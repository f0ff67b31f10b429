// A raise owns the HANDLED rows of its exception up to that exception's next raise. Such a row
// alone proves nothing, since `finally` and `await` write one too: what counts is how its frame
// ended.

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/model/foreign/python.h"
#include "query/model/language/raise_rows.h"

namespace sensorium::lang {
namespace {

using trace::ClosedBy;
using trace::Event;
using trace::EventKind;
using trace::Frame;
using trace::OptionalInt;

// Thread and serial; or, in the oldest traces, type, message and address.
using Identity =
    std::tuple<int64_t, OptionalInt, std::string, std::optional<std::string>, OptionalInt>;

Identity IdentityOf(const Event& event) {
  const trace::Exception& exception = ExceptionOf(event);
  if (exception.serial) return {event.thread_id, exception.serial, {}, {}, {}};
  return {0, {}, exception.type, exception.message, exception.oid};
}

struct Story {
  const Event* raise = nullptr;
  std::vector<const Event*> handlers = {};
  const Event* next_raise = nullptr;
};

class PythonVerdicts {
 public:
  explicit PythonVerdicts(trace::Reader& reader) : reader_(reader), rows_(reader) {
    std::map<Identity, size_t> latest;
    for (const Event& event : rows_.events()) {
      const Identity identity = IdentityOf(event);
      const auto story = latest.find(identity);
      if (event.kind == EventKind::kHandled) {
        if (story != latest.end()) stories_[story->second].handlers.push_back(&event);
        continue;
      }
      if (story != latest.end()) stories_[story->second].next_raise = &event;
      latest[identity] = stories_.size();
      stories_.push_back({&event});
      const trace::Exception& exception = ExceptionOf(event);
      if (exception.oid) at_address_[{*exception.oid, exception.type}].push_back(&event);
    }
  }

  std::vector<Raise> JudgeWithin(EventRange range) {
    std::vector<Raise> raises;
    for (const Story& story : stories_) {
      if (range.Holds(story.raise->id))
        raises.push_back(rows_.RaiseOf(*story.raise, VerdictOn(story)));
    }
    return raises;
  }

 private:
  Verdict VerdictOn(const Story& story) {
    if (story.next_raise == nullptr && rows_.IsUncaughtRecord(*story.raise)) {
      return {Disposition::kUncaught, "fatal", {}, "it ended the program"};
    }
    for (const Event* handler : story.handlers) {
      if (const auto ending = EndingThatLeftItBehind(*handler)) {
        return VerdictOnCaught(story, *handler, *ending);
      }
    }
    if (story.next_raise != nullptr) return VerdictOnRepeat(story, /*was_caught=*/false);
    if (story.handlers.empty()) return Departed("no traced handler took it");

    const Event& last = *story.handlers.back();
    const Place at = rows_.PlaceOf(last);
    const std::optional<Frame> frame = rows_.FrameOf(last);
    if (!frame)
      return Ambiguous("no frame", at, "the handler has no frame, so its ending is unknown");
    if (frame->closed_by != ClosedBy::kUnwind) {
      return Ambiguous("no return", at,
                       absl::StrCat("handled in ", rows_.Label(*frame), ", which never closed"));
    }
    if (frame->unwound_by && trace::IsSameException(*frame->unwound_by, ExceptionOf(last))) {
      return Departed(
          absl::StrCat("it went on from ", rows_.Label(*frame), " after ", rows_.Label(last)));
    }
    Verdict verdict = Ambiguous("no return", at,
                                absl::StrCat("handled in ", rows_.Label(*frame),
                                             ", which was then ended by another exception"));
    verdict.successor = frame->unwound_by;
    return verdict;
  }

  // In words, if the handler's frame ended in a way that shows it was done with the exception.
  std::optional<std::string> EndingThatLeftItBehind(const Event& handler) {
    const std::optional<Frame> frame = rows_.FrameOf(handler);
    if (!frame) return std::nullopt;
    const std::string caught = absl::StrCat("caught in ", rows_.Label(*frame), ", which ");
    if (frame->closed_by == ClosedBy::kReturn) return caught + "returned normally";
    const std::optional<Event> resume = reader_.LastSuspension(frame->id);
    if (!resume || !trace::WasThrownInto(*frame, resume) || resume->id < handler.id ||
        trace::IsSameException(ExceptionOf(*resume), ExceptionOf(handler))) {
      return std::nullopt;
    }
    const std::string& type = ExceptionOf(*resume).type;
    return absl::StrCat(caught, "was later ", trace::EndingByThrowIn(type), " by ", type,
                        " thrown in",
                        resume->line > 0 ? absl::StrCat(" at L", resume->line.value_or(0)) : "");
  }

  Verdict VerdictOnCaught(const Story& story, const Event& handler, const std::string& ending) {
    if (story.next_raise != nullptr) return VerdictOnRepeat(story, /*was_caught=*/true);
    const Place at = rows_.PlaceOf(handler);
    if (const Event* twin = LaterRaiseAtItsAddress(*story.raise)) {
      return Ambiguous(
          "same address", at,
          absl::StrCat(ending, "; but ", rows_.Label(*twin),
                       " raises this type at this address, and may be the same object"));
    }
    return {Disposition::kSwallowed, "caught", at, ending + "; nothing raises it again"};
  }

  Verdict VerdictOnRepeat(const Story& story, bool was_caught) {
    const Event& raise = *story.raise;
    const Event& next = *story.next_raise;
    const bool is_same_statement = raise.code_id == next.code_id && raise.line == next.line;
    if (ExceptionOf(raise).serial ||
        (!story.handlers.empty() && !was_caught && !is_same_statement)) {
      return {Disposition::kReRaised, "rethrow", rows_.PlaceOf(next),
              "the same exception is raised again"};
    }
    return Ambiguous("no identity", {},
                     absl::StrCat("its type, message and address recur at ", rows_.Label(next),
                                  ", which may be this object or a new one"));
  }

  Verdict Departed(const std::string& evidence) const {
    if (rows_.IsIncomplete()) {
      return Ambiguous("trace stops first", {}, evidence + ", but the recording did not finish");
    }
    return {Disposition::kPropagated,
            "left traced code",
            {},
            evidence + " (handler not in traced code)"};
  }

  const Event* LaterRaiseAtItsAddress(const Event& raise) {
    const trace::Exception& exception = ExceptionOf(raise);
    if (!exception.oid || !exception.serial) return nullptr;
    const std::vector<const Event*>& raises = at_address_[{*exception.oid, exception.type}];
    const auto later = std::ranges::upper_bound(raises, raise.id, {}, &Event::id);
    return later == raises.end() ? nullptr : *later;
  }

  trace::Reader& reader_;
  RaiseRows rows_;
  std::vector<Story> stories_;
  std::map<std::pair<int64_t, std::string>, std::vector<const Event*>> at_address_;
};

}  // namespace

RaiseRules Python::raise_rules() const {
  return {.groups_shapes = false, .spans_invocations = false};
}

std::vector<Aside> Python::AsidesOnRaises(trace::Reader& reader) const {
  const trace::OptionalInt id =
      reader.database().QueryInt("SELECT min(id) FROM events WHERE kind = 'RAISE'");
  const std::optional<Event> first = reader.FindEvent(id);
  if (!first || ExceptionOf(*first).serial) return {};
  return {
      {.label = "LEGACY TRACE",
       .meaning = "it has no serials, so an exception is known only by type, message and address"}};
}

std::vector<Raise> Python::JudgeRaises(trace::Reader& reader, const trace::Outline& /*outline*/,
                                       EventRange range) const {
  return PythonVerdicts(reader).JudgeWithin(range);
}

}  // namespace sensorium::lang
