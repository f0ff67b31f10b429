// Nothing runs, so each request is answered at once and in turn. A step finds its stop, unless a
// failure or a breakpoint lies before that. At either end of the recording the session stays open,
// so that one can turn round.
#include "query/dap/server.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/status.h"
#include "query/dap/breakpoints.h"
#include "query/dap/channel.h"
#include "query/dap/inspector.h"
#include "query/format/failure_words.h"
#include "query/format/picture/failure_list.h"
#include "query/model/language/value_text.h"

namespace sensorium::dap {
namespace {

using query::Moment;
using query::Stop;

constexpr Stop kEndOfTime = {INT64_MAX};

std::optional<std::string> TextIn(const Json& arguments, const char* key) {
  const auto found = arguments.find(key);
  if (found == arguments.end() || found->is_null() || *found == "") return std::nullopt;
  return found->get<std::string>();
}

class Session {
 public:
  explicit Session(const trace::Store& store) : store_(store) {}

  void Run() {
    while (!is_over_) {
      const std::optional<absl::StatusOr<Json>> request = channel_.Receive();
      if (!request) return;
      const Json nothing = Json::object();
      channel_.Respond(request->ok() ? **request : nothing,
                       request->ok() ? Answer(**request) : request->status());
      for (const auto& [name, body] : std::exchange(events_, {})) channel_.SendEvent(name, body);
    }
  }

 private:
  absl::StatusOr<Json> Answer(const Json& request) try {
    const Json nothing = Json::object();
    const auto arguments = request.find("arguments");
    absl::StatusOr<Json> body =
        Dispatch(request.at("command"),
                 arguments == request.end() || arguments->is_null() ? nothing : *arguments);
    if (replay_ != nullptr && !is_over_) SENSORIUM_TRY(replay_->recording->reader().status());
    return body;
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(absl::StrCat("the request is malformed: ", error.what()));
  }

  absl::StatusOr<Json> Dispatch(const std::string& command, const Json& arguments) {
    if (command == "initialize") return Initialize(arguments);
    if (command == "launch") return Start(arguments);
    if (command == "setBreakpoints" || command == "setFunctionBreakpoints")
      return Json{{"breakpoints", breakpoints_.Set(arguments, numbering_)}};
    if (command == "setExceptionBreakpoints") return Json::object();
    if (command == "configurationDone") {
      if (!std::exchange(is_configured_, true) && replay_ != nullptr) AnnounceFirstStop();
      return Json::object();
    }
    if (command == "disconnect" || command == "terminate") {
      is_over_ = command == "disconnect";
      if (!is_over_) events_.emplace_back("terminated", Json::object());
      return Json::object();
    }
    if (inspector_ == nullptr) {
      if (command == "threads") return Json{{"threads", Json::array()}};
      return absl::FailedPreconditionError(absl::StrCat("`", command, "` needs a launch first"));
    }
    if (command == "threads") return inspector_->Threads();
    if (command == "stackTrace") return inspector_->StackTrace(arguments);
    if (command == "scopes") return inspector_->Scopes(arguments);
    if (command == "variables") return inspector_->Variables(arguments);
    if (command == "evaluate") return inspector_->Evaluate(arguments);
    if (command == "exceptionInfo") return DescribeTrouble();
    if (command == "source") return absl::NotFoundError("a trace holds no source; give `source`");
    return Move(command, arguments);
  }

  absl::StatusOr<Json> Initialize(const Json& arguments) {
    if (arguments.value("pathFormat", "path") != "path")
      return absl::InvalidArgumentError("only the pathFormat 'path' is supported");
    numbering_ = {arguments.value("linesStartAt1", true) ? 1 : 0,
                  arguments.value("columnsStartAt1", true) ? 1 : 0};
    events_.emplace_back("initialized", Json::object());
    Json capabilities = Json::object();
    for (const char* name :
         {"ConfigurationDoneRequest", "StepBack", "FunctionBreakpoints", "ConditionalBreakpoints",
          "EvaluateForHovers", "ExceptionInfoRequest", "DelayedStackTraceLoading"})
      capabilities[absl::StrCat("supports", name)] = true;
    return capabilities;
  }

  absl::StatusOr<Json> Start(const Json& arguments) {
    if (replay_ != nullptr) return absl::FailedPreconditionError("a trace is launched already");
    const Launch launch = {TextIn(arguments, "run").value_or("last"), TextIn(arguments, "task"),
                           TextIn(arguments, "source")};
    SENSORIUM_ASSIGN(replay_, Replay::Open(store_, launch));
    inspector_ = std::make_unique<Inspector>(*replay_, numbering_);
    events_.emplace_back("output",
                         Json{{"category", "console"}, {"output", ToText(replay_->diagnosis)}});
    for (const Json& placed : breakpoints_.Place(*replay_))
      events_.emplace_back("breakpoint", Json{{"reason", "changed"}, {"breakpoint", placed}});
    first_stop_ = replay_->now.stop;
    if (is_configured_) AnnounceFirstStop();
    return Json::object();
  }

  void Say(const std::string& line) {
    events_.emplace_back("output",
                         Json{{"category", "console"}, {"output", text::Printable(line) + "\n"}});
  }

  // A failure that has no frame of its own is shown at the stop that was launched for it.
  const trace::Failure* FailureHere() const {
    const Stop& stop = replay_->now.stop;
    if (stop.phase == Stop::Phase::kFailure) return &replay_->stepper.failures()[stop.failure];
    const std::optional<query::Diagnosis>& found = replay_->diagnosis.diagnosis;
    return found && stop == first_stop_ ? &found->test.failure : nullptr;
  }

  absl::StatusOr<Json> DescribeTrouble() {
    query::AnswerText words;
    std::string title = "exception";
    const auto event = replay_->recording->reader().FindEvent(replay_->now.stop.event_id);
    if (event && event->payload.exception && replay_->now.kind == Moment::Kind::kRaise) {
      std::string thrown;
      query::AppendException(replay_->recording->language(), *event->payload.exception, thrown);
      words.Line(thrown);
    } else if (FailureHere() == nullptr) {
      return absl::NotFoundError("nothing failed or was thrown at this stop");
    }
    if (const trace::Failure* failure = FailureHere()) {
      title = query::FailureHeadline(*failure, replay_->recording->meta());
      for (const std::string& line : picture::AssertionLines(*failure)) words.Line(line);
    }
    return Json{{"exceptionId", text::Printable(title)},
                {"description", std::move(words).Text()},
                {"breakMode", "always"}};
  }

  void Announce(const std::string& reason, Json details) {
    inspector_ = std::make_unique<Inspector>(*replay_, numbering_);
    details["reason"] = reason;
    details["threadId"] = replay_->NumberOfThread(replay_->now.frame.thread_id);
    details["allThreadsStopped"] = true;
    if (const trace::Failure* failure = FailureHere();
        failure != nullptr && reason == "exception") {
      details["text"] = details["description"] =
          text::Printable(query::FailureInOneLine(*failure, replay_->recording->meta()));
    }
    events_.emplace_back("stopped", std::move(details));
  }

  void AnnounceFirstStop() {
    Announce(FailureHere() != nullptr ? "exception" : "entry", Json::object());
  }

  absl::StatusOr<Json> Move(const std::string& command, const Json& arguments) {
    query::Stepper& stepper = replay_->stepper;
    const bool is_backwards = command == "stepBack" || command == "reverseContinue";
    const bool runs = command == "continue" || command == "reverseContinue";
    const Stop from = replay_->now.stop;
    const int64_t own = replay_->NumberOfThread(replay_->now.frame.thread_id);
    const Moment moment =
        replay_->MomentOfThread(arguments.value("threadId", own)).value_or(replay_->now);
    std::optional<Stop> target;
    if (command == "next") {
      target = stepper.Over(moment);
    } else if (command == "stepIn") {
      target = stepper.After(from, moment.frame.thread_id);
    } else if (command == "stepOut") {
      target = stepper.Out(moment);
    } else if (command == "stepBack") {
      target = stepper.Back(moment);
    } else if (command == "pause") {
      Announce("pause", Json::object());
      return Json::object();
    } else if (!runs) {
      return absl::UnimplementedError(absl::StrCat("a recording cannot do `", command, "`"));
    }

    std::string reason = "step";
    Json details = Json::object();
    const Stop end = is_backwards ? Stop() : kEndOfTime;
    const auto always = [](const Stop&) { return true; };
    // Stepping back past a failure is what one came for.
    if (const auto failure =
            query::FindHit(stepper.failure_stops(), from, target.value_or(end), always);
        failure && !is_backwards) {
      target = failure;
      reason = "exception";
    }
    std::vector<std::string> warnings;
    if (const auto hit = breakpoints_.Find(from, target.value_or(end), warnings)) {
      target = hit->stop;
      reason = hit->is_of_function ? "function breakpoint" : "breakpoint";
      details["hitBreakpointIds"] = Json::array({hit->id});
    }
    for (const std::string& warning : warnings) Say(warning);
    if (!target) {
      reason = is_backwards ? "entry" : "pause";
      details["description"] = is_backwards ? "Start of the recording" : "End of the recording";
      if (runs) target = is_backwards ? stepper.After(end, {}) : stepper.Before(end, {});
    }
    if (const std::optional<Moment> reached = stepper.At(target.value_or(from)))
      replay_->now = *reached;
    const auto [first, last] = std::minmax({from.LastEvent(), replay_->now.stop.LastEvent()});
    if (replay_->recording->reader().WereCallsLeftOut(first, last))
      Say("some calls on the way here were counted, not stored, so nothing could stop in them");
    Announce(reason, std::move(details));
    return command == "continue" ? Json{{"allThreadsContinued", true}} : Json::object();
  }

  const trace::Store& store_;
  Channel channel_{stdin, stdout};
  std::vector<std::pair<std::string, Json>> events_;  // They follow the response.
  Numbering numbering_;
  std::unique_ptr<Replay> replay_;
  std::unique_ptr<Inspector> inspector_;
  Breakpoints breakpoints_;
  Stop first_stop_;
  bool is_configured_ = false;
  bool is_over_ = false;
};

}  // namespace

query::Signature Describe() {
  return {"dap",
          "Let an editor step through a trace, also backwards: a debug adapter on stdio",
          {},
          {"sensorium dap"},
          query::Effect::kManages};
}

void Serve(const trace::Store& store) { Session(store).Run(); }

}  // namespace sensorium::dap
