// Traces of TypeScript programs, and what became of their raises.
//
// The units are each RAISE, and each exception that was only seen being handled. The recorder tells
// a handler that absorbs an exception from one that lets it escape, and only the first can swallow.

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/foreign/foreign.h"
#include "query/model/language/raise_rows.h"

namespace sensorium::lang {
namespace {

using trace::ClosedBy;
using trace::Event;
using trace::EventKind;
using trace::Exception;
using trace::Frame;

constexpr std::string_view kAbsorbing[] = {"catch", "sink_empty_catch", "catch_callback",
                                           "sink_empty_catch_callback", "sink_finally_return"};
constexpr std::string_view kEscaping[] = {"catch_escaped", "catch_callback_escaped",
                                          "catch_callback_opaque"};
constexpr std::string_view kPrimitives[] = {"string", "number",    "boolean", "bigint",
                                            "symbol", "undefined", "null"};

// Or a loop that rethrows one object would cost its square.
constexpr ptrdiff_t kMostHops = 64;

bool Absorbs(const Event* row) { return std::ranges::count(kAbsorbing, row->payload.how) > 0; }
bool Escapes(const Event* row) { return std::ranges::count(kEscaping, row->payload.how) > 0; }
bool IsPrimitive(const Exception& thrown) {
  return std::ranges::count(kPrimitives, thrown.type) > 0;
}

// A primitive has no identity: each sighting of it may get a new serial.
using TypeAndMessage = std::pair<std::string, std::optional<std::string>>;
TypeAndMessage TypeAndMessageOf(const Exception& thrown) { return {thrown.type, thrown.message}; }
bool LooksTheSame(const Exception& a, const Exception& b) {
  return TypeAndMessageOf(a) == TypeAndMessageOf(b);
}

// All the rows of one exception, in order.
using History = std::vector<const Event*>;

bool IsRaise(const Event* row) { return row->kind == EventKind::kRaise; }

class TypeScriptVerdicts {
 public:
  TypeScriptVerdicts(trace::Reader& reader, const trace::Outline& outline)
      : reader_(reader), outline_(outline), rows_(reader) {
    GroupRows();
    for (trace::Statement row = reader.database().Prepare(
             "SELECT id FROM frames WHERE unwind_exc IS NOT NULL ORDER BY depth, id");
         row.Step();) {
      const std::optional<Frame> frame = reader.FindFrame(row.Int(0));
      if (frame && frame->unwound_by && frame->unwound_by->serial) {
        outermost_.emplace(*frame->unwound_by->serial, frame->id);
      }
    }
    for (const JsonNode& rejection : (*reader.meta().stored)["unhandled_rejections"]) {
      if (const auto serial = rejection["serial"].Int()) unhandled_.insert(*serial);
    }
  }

  std::vector<Raise> JudgeWithin(EventRange range) {
    std::vector<Raise> raises;
    for (const History& history : histories_) JudgeException(history, raises);
    std::erase_if(raises, [&](const Raise& raise) { return !range.Holds(raise.origin.id); });
    std::ranges::sort(raises, {}, [](const Raise& raise) { return raise.origin.id; });
    return raises;
  }

 private:
  void GroupRows() {
    std::map<std::pair<int64_t, int64_t>, size_t> by_thread_and_serial;
    std::map<trace::OptionalInt, size_t> awaiting_handler;  // A thrown primitive's, by frame.
    for (const Event& event : rows_.events()) {
      const Exception& thrown = ExceptionOf(event);
      size_t index = histories_.size();
      if (IsRaise(&event)) awaiting_handler.erase(event.frame_id);
      if (thrown.serial && (!IsPrimitive(thrown) || IsRaise(&event))) {
        index = by_thread_and_serial.emplace(std::pair(event.thread_id, *thrown.serial), index)
                    .first->second;
      }
      if (IsPrimitive(thrown) && IsRaise(&event)) {
        ++primitive_raises_[TypeAndMessageOf(thrown)];
        if (event.frame_id) awaiting_handler[event.frame_id] = index;
      } else if (IsPrimitive(thrown)) {
        last_primitive_handler_[TypeAndMessageOf(thrown)] = event.id;
        const auto raised = awaiting_handler.find(event.frame_id);
        if (raised != awaiting_handler.end() &&
            LooksTheSame(ExceptionOf(*histories_[raised->second].front()), thrown)) {
          index = raised->second;
          awaiting_handler.erase(raised);
        }
      }
      if (index == histories_.size()) histories_.emplace_back();
      histories_[index].push_back(&event);
    }
  }

  void JudgeException(const History& history, std::vector<Raise>& raises) {
    const auto last_raise = std::ranges::find_if(std::views::reverse(history), IsRaise);
    const Event& last = last_raise != history.rend() ? **last_raise : *history.front();
    const Verdict outcome = VerdictOn(last, History(last_raise.base(), history.end()), history);
    raises.push_back(rows_.RaiseOf(last, outcome));
    for (auto row = history.begin(); *row != &last; ++row) {
      if (!IsRaise(*row)) continue;
      const Event& next = **std::find_if(row + 1, history.end(), IsRaise);
      Raise& raise = raises.emplace_back(
          rows_.RaiseOf(**row, {Disposition::kReRaised,
                                "rethrow",
                                {},
                                absl::StrCat("raised again at ", rows_.Label(next), " → ",
                                             std::string(EnumName(outcome.disposition)))}));
      for (const Event* hop :
           std::ranges::subrange(row, row + std::min(history.end() - row, kMostHops))) {
        raise.route.emplace_back(rows_.PlaceOf(*hop)).how =
            hop->payload.how.empty() ? "?" : hop->payload.how;
      }
    }
  }

  // `handlers` are those after `last`, which is the last raise if there is one.
  Verdict VerdictOn(const Event& last, const History& handlers, const History& history) {
    const Exception& thrown = ExceptionOf(last);
    if (thrown.serial && unhandled_.contains(*thrown.serial)) {
      return {Disposition::kUncaught, "rejection", {}, "it became an unhandled rejection"};
    }
    if (IsPrimitive(thrown) && primitive_raises_[TypeAndMessageOf(thrown)] > 1) {
      return Ambiguous("primitive", {},
                       "a primitive has no identity, and an equal one is thrown elsewhere");
    }
    if (const auto escape = std::ranges::find_if(history, Escapes); escape != history.end()) {
      return Ambiguous("escaped", rows_.PlaceOf(**escape),
                       absl::StrCat("the handler (", (*escape)->payload.how,
                                    ") lets it out, to where it was not followed"));
    }
    std::optional<Verdict> doubt;
    for (const Event* handler : handlers) {
      if (!Absorbs(handler)) continue;
      Verdict verdict = VerdictOnAbsorbed(*handler, IsRaise(&last));
      if (verdict.disposition == Disposition::kSwallowed) return verdict;
      doubt = std::move(verdict);
    }
    return doubt ? *doubt : VerdictOnUnabsorbed(last, !handlers.empty());
  }

  Verdict VerdictOnAbsorbed(const Event& handler, bool has_raise) {
    const Place at = rows_.PlaceOf(handler);
    const std::optional<Frame> frame = rows_.FrameOf(handler);
    if (!frame) return Ambiguous(ReasonOfLastResort(has_raise), at, "the handler has no frame");
    const std::string caught =
        absl::StrCat("taken by ", handler.payload.how, " in ", rows_.Label(*frame), ", which ");
    if (frame->closed_by == ClosedBy::kReturn) {
      return {Disposition::kSwallowed, handler.payload.how, at,
              absl::StrCat(caught, "returned", has_raise ? "" : "; no traced code threw it")};
    }
    if (frame->closed_by == ClosedBy::kOpen) {
      return Ambiguous("suspended", at, caught + "had not ended when the recording did");
    }
    if (frame->unwound_by && trace::IsSameException(*frame->unwound_by, ExceptionOf(handler))) {
      return Ambiguous(ReasonOfLastResort(has_raise), at, caught + "it ended all the same");
    }
    Verdict verdict = Ambiguous("translated", at, caught + "then ended in");
    verdict.successor = frame->unwound_by.value_or(Exception());
    return verdict;
  }

  Verdict VerdictOnUnabsorbed(const Event& last, bool has_handler) {
    const Exception& thrown = ExceptionOf(last);
    const std::optional<Frame> outermost = OutermostUnwoundBy(last);
    if (outermost && !outermost->parent_id) {
      const std::optional<Event> call = reader_.FindEvent(outermost->call_event_id);
      const trace::Task* test =
          outline_.FindTask(call && call->task_id ? call->task_id : last.task_id);
      return {Disposition::kPropagated,
              "left traced code",
              {},
              absl::StrCat(
                  "it left the root frame ", rows_.Label(*outermost),
                  test != nullptr ? ", to the harness, in the test '" + test->name + "'" : "")};
    }
    if (IsRaise(&last) && IsPrimitive(thrown) &&
        last_primitive_handler_[TypeAndMessageOf(thrown)] > last.id) {
      return Ambiguous(
          "primitive", {},
          "an equal primitive is handled later, but nothing shows that it is this one");
    }
    const std::optional<Frame> caller = outermost ? rows_.ParentOf(*outermost) : std::nullopt;
    if (caller && !has_handler) {
      return Ambiguous(
          "untraced catcher", {},
          absl::StrCat("it left ", rows_.Label(*outermost), " but not its caller ",
                       rows_.Label(*caller), ", so untraced code between them caught it"));
    }
    return Ambiguous(ReasonOfLastResort(IsRaise(&last)), {},
                     "the recording does not show where it ended");
  }

  std::optional<Frame> OutermostUnwoundBy(const Event& row) {
    const Exception& thrown = ExceptionOf(row);
    if (IsPrimitive(thrown)) return rows_.OutermostUnwoundFrom(row, LooksTheSame);
    const auto frame = thrown.serial ? outermost_.find(*thrown.serial) : outermost_.end();
    return frame == outermost_.end() ? std::nullopt : reader_.FindFrame(frame->second);
  }

  const char* ReasonOfLastResort(bool has_raise) const {
    if (!has_raise) return "orphan";
    return rows_.IsIncomplete() ? "incomplete" : "unnamed";
  }

  trace::Reader& reader_;
  const trace::Outline& outline_;
  RaiseRows rows_;
  std::vector<History> histories_;
  std::map<TypeAndMessage, int64_t> primitive_raises_;
  std::map<TypeAndMessage, int64_t> last_primitive_handler_;
  std::map<int64_t, int64_t> outermost_;  // Frames, by the serial that unwound them.
  std::set<int64_t> unhandled_;
};

class TypeScript final : public Foreign {
 public:
  std::string_view name() const override { return "typescript"; }

  std::string FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const override {
    return PathFromRoot(meta, code.file) + ":" + code.qualname;
  }

  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override {
    std::vector<std::string> argv = (*meta.stored)["harness_command"].Texts();
    if (!argv.empty()) return argv;
    argv = (*meta.stored)["harness_args"].Texts();
    if (const auto harness = (*meta.stored)["harness"].Text()) argv.insert(argv.begin(), *harness);
    return argv;
  }

  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override {
    std::vector<std::string> rest = InvocationCommand(meta);
    if (rest.empty()) rest = meta.argv;
    rest.insert(rest.begin(), "--");
    std::optional<std::string> directory = (*meta.stored)["harness_cwd"].Text();
    if (!directory) directory = meta.root ? meta.root : meta.cwd;
    return FocusedCommand(meta, wanted, directory, {"sensorium", "ts", "run"}, rest);
  }

  std::string KindName(const std::string& kind) const override {
    if (kind == "coroutine") return "async";
    return kind == "async_generator" ? "async generator" : kind;
  }

  RaiseRules raise_rules() const override {
    return {.capability = trace::Capability::kErrorFlow,
            .shouts_verdicts = true,
            .tallied_reasons = {"escaped", "untraced catcher", "suspended", "translated",
                                "primitive", "orphan", "incomplete", "unnamed"}};
  }

  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override {
    const int64_t rejections = (*reader.meta().stored)["unhandled_rejections"].children;
    if (rejections == 0) return {};
    return {{.label = "unhandled rejections", .count = rejections, .is_uncaught = true}};
  }

  void VisitRaises(trace::Reader& reader, const trace::Outline& outline, EventRange range,
                   RaiseVisitor visit) const override {
    for (const Raise& raise : TypeScriptVerdicts(reader, outline).JudgeWithin(range)) visit(raise);
  }

  bool TasksAreTests() const override { return true; }

  std::vector<int64_t> TestFrames(trace::Reader& reader) const override {
    std::vector<int64_t> ids;
    for (trace::Statement root = reader.database().Prepare(
             "SELECT f.id FROM frames f CROSS JOIN events e ON e.id = f.call_event_id"
             " WHERE f.parent_id IS NULL AND e.task_id IS NOT NULL ORDER BY f.id");
         root.Step();) {
      ids.push_back(root.Int(0));
    }
    return ids;
  }

  std::optional<std::string> Subject(const trace::RunListing& meta) const override {
    if (const auto file = (*meta.stored)["test_file"].Text()) return "file: " + *file;
    const size_t files = (*meta.stored)["test_files"].children;
    return files > 0 ? std::optional(absl::StrCat("files: ", files)) : std::nullopt;
  }

  std::vector<std::string> ToolchainKeys() const override { return {"node", "vitest"}; }

  std::vector<std::string> InfoKeys() const override {
    return {"harness",
            "harness_cwd",
            "root",
            "environment",
            "wire",
            "test_file",
            "test_files",
            "exit_self_reported",
            "thread_id_os",
            "tests_seen",
            "task_name_basis",
            "task_name_conflicts",
            "files_transformed",
            "transform_excluded",
            "functions_focused",
            "unhandled_rejections",
            "throw_flow_outside_frames"};
  }

  std::vector<std::string> InfoNotes(const trace::RunMeta& meta) const override {
    const std::optional<bool> is_main = (*meta.stored)["is_main_thread"].Bool();
    if (!is_main) return {};
    return {*is_main ? "is main thread: true" : "ran on: a worker thread"};
  }
};

}  // namespace

const Language* NewTypeScript() { return new TypeScript(); }

}  // namespace sensorium::lang
