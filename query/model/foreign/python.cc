// Traces of Python programs, and what became of their raises.
//
// A raise owns the HANDLED rows of its exception up to that exception's next raise. Such a row
// alone proves nothing, since `finally` and `await` write one too: what counts is how its frame
// ended.

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/model/foreign/foreign.h"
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

struct RaiseHistory {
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
      const auto history = latest.find(identity);
      if (event.kind == EventKind::kHandled) {
        if (history != latest.end()) histories_[history->second].handlers.push_back(&event);
        continue;
      }
      if (history != latest.end()) histories_[history->second].next_raise = &event;
      latest[identity] = histories_.size();
      histories_.push_back({&event});
      const trace::Exception& exception = ExceptionOf(event);
      if (exception.oid) at_address_[{*exception.oid, exception.type}].push_back(&event);
    }
  }

  void Visit(EventRange range, Language::RaiseVisitor visit) {
    for (const RaiseHistory& history : histories_) {
      if (range.Holds(history.raise->id)) visit(rows_.RaiseOf(*history.raise, VerdictOn(history)));
    }
  }

 private:
  Verdict VerdictOn(const RaiseHistory& history) {
    if (history.next_raise == nullptr && rows_.IsUncaughtRecord(*history.raise)) {
      return {Disposition::kUncaught, "fatal", {}, "it ended the program"};
    }
    for (const Event* handler : history.handlers) {
      if (const auto ending = EndingThatLeftItBehind(*handler)) {
        return VerdictOnCaught(history, *handler, *ending);
      }
    }
    if (history.next_raise != nullptr) return VerdictOnRepeat(history, /*was_caught=*/false);
    if (history.handlers.empty()) return Departed("no traced handler took it");

    const Event& last = *history.handlers.back();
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

  Verdict VerdictOnCaught(const RaiseHistory& history, const Event& handler,
                          const std::string& ending) {
    if (history.next_raise != nullptr) return VerdictOnRepeat(history, /*was_caught=*/true);
    const Place at = rows_.PlaceOf(handler);
    if (const Event* twin = LaterRaiseAtItsAddress(*history.raise)) {
      return Ambiguous(
          "same address", at,
          absl::StrCat(ending, "; but ", rows_.Label(*twin),
                       " raises this type at this address, and may be the same object"));
    }
    return {Disposition::kSwallowed, "caught", at, ending + "; nothing raises it again"};
  }

  Verdict VerdictOnRepeat(const RaiseHistory& history, bool was_caught) {
    const Event& raise = *history.raise;
    const Event& next = *history.next_raise;
    const bool is_same_statement = raise.code_id == next.code_id && raise.line == next.line;
    if (ExceptionOf(raise).serial ||
        (!history.handlers.empty() && !was_caught && !is_same_statement)) {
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
  std::vector<RaiseHistory> histories_;
  std::map<std::pair<int64_t, std::string>, std::vector<const Event*>> at_address_;
};

class Python final : public Foreign {
 public:
  std::string_view name() const override { return "python"; }

  std::string FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const override {
    std::filesystem::path module = PathFromRoot(meta, code.file);
    if (module.is_absolute()) module = module.filename();
    module.replace_extension();
    if (module.filename() == "__init__" && module.has_parent_path()) module = module.parent_path();
    std::string dotted = module;
    std::ranges::replace(dotted, '/', '.');
    return code.qualname == "<module>" ? dotted : dotted + ":" + code.qualname;
  }

  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override {
    const std::vector<std::string>& argv = meta.argv;
    // The same command would leave out the same calls.
    if (argv.empty() || wanted.stored_calls) return std::nullopt;
    std::vector<std::string> rest;
    for (const std::string& glob : meta.include) rest.insert(rest.end(), {"--include", glob});
    for (const std::string& glob : meta.exclude) rest.insert(rest.end(), {"--exclude", glob});
    if (meta.window) rest.insert(rest.end(), {"--window", *meta.window});
    rest.emplace_back("--");
    rest.insert(rest.end(), argv.begin(), argv.end());
    // That program has this one's name. A shell comment says so, and the line still runs as
    // printed.
    return FocusedCommand(meta, wanted, meta.cwd, {"sensorium", "run"}, rest) +
           "  # the Python package's sensorium";
  }

  // Its recorder could do everything before there was a way to say so.
  bool Can(const trace::RunMeta& meta, trace::Capability capability) const override {
    return !(*meta.stored)["capabilities"].IsPresent() || Foreign::Can(meta, capability);
  }

  bool IsAutomaticTaskName(const std::string& name) const override {
    return name.starts_with("Task-") && name.size() > 5 &&
           name.find_first_not_of("0123456789", 5) == std::string::npos;
  }
  bool IsModuleBody(const std::string& qualname) const override { return qualname == "<module>"; }

  RaiseRules raise_rules() const override {
    return {.groups_shapes = false, .spans_invocations = false};
  }

  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override {
    const trace::OptionalInt id =
        reader.database().QueryInt("SELECT min(id) FROM events WHERE kind = 'RAISE'");
    const std::optional<Event> first = reader.FindEvent(id);
    if (!first || ExceptionOf(*first).serial) return {};
    return {{.label = "LEGACY TRACE",
             .meaning =
                 "it has no serials, so an exception is known only by type, message and address"}};
  }

  void VisitRaises(trace::Reader& reader, const trace::Outline& /*outline*/, EventRange range,
                   RaiseVisitor visit) const override {
    PythonVerdicts(reader).Visit(range, visit);
  }

  std::vector<int64_t> TestFrames(trace::Reader& reader) const override {
    return FramesOf(reader, [](const trace::Code& code) {
      return code.qualname.substr(code.qualname.rfind('.') + 1).starts_with("test_");
    });
  }

  std::vector<std::string> ToolchainKeys() const override { return {"python"}; }

  std::vector<std::string> InfoKeys() const override {
    return {"git_sha", "git_dirty_hash", "spawn_witnessing", "failure_context"};
  }
};

}  // namespace

const Language* NewPython() { return new Python(); }

}  // namespace sensorium::lang
