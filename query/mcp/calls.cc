// A call is queued, then runs, waits or asks the person, and ends. One child runs at a time, in the
// order of arrival; a call that needs none goes ahead. A cancelled call gets no response, but keeps
// its turn until its child has ended.

#include "query/mcp/calls.h"

#include <algorithm>
#include <exception>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "query/base/digest.h"

namespace sensorium::mcp {
namespace {

constexpr std::chrono::seconds kProgressInterval(1);
constexpr std::chrono::minutes kQuestionLifetime(10);
constexpr size_t kMostQuestions = 16;
constexpr char kQuestionPrefix[] = "consent-";
constexpr char kQuestionKey[] = "consent";
constexpr char kConsentGate[] = "consent";

Json AcceptedForm(const Json& result) {
  return MemberOf(result, "action") == "accept" ? MemberOf(result, "content") : Json();
}

}  // namespace

std::string NewToken() { return absl::BytesToHexString(RandomBytes(16)); }

void Calls::Accept(ToolRequest request) {
  const Json& name = MemberOf(request.params, "name");
  const Json arguments = request.params.value("arguments", Json::object());
  if (!name.is_string() || !arguments.is_object()) {
    return request.respond(ErrorResponse(
        request.id,
        {kInvalidParams, "tools/call takes a string `name` and an object `arguments`"}));
  }
  const Call call{name.get<std::string>(), arguments};
  const auto tool = std::ranges::find(tools_, call.tool, &Tool::name);
  if (tool == tools_.end()) {
    const std::string message = "Unknown tool: " + call.tool;
    audit_.Rejected(call.tool, {"unknown_tool", {}, message},
                    {.kind = Outcome::Kind::kRefused, .text = message, .gate = "tools"});
    return request.respond(ErrorResponse(request.id, {kInvalidParams, message}));
  }
  if (const std::optional<Rejection> rejection = CheckArguments(*tool, arguments)) {
    const Outcome outcome = Outcome::Refused("schema", rejection->message);
    audit_.Rejected(call.tool, *rejection, outcome);
    return request.respond(Response(request.id, request.client, ToolResult(outcome)));
  }
  Pending pending{std::move(request), &*tool, call};
  if (pending.request.client.IsStateless() && pending.request.params.contains("requestState")) {
    return Resume(std::move(pending));
  }
  pending_.push_back(std::move(pending));
}

// The state is a random token, and what it stands for stays here. So it cannot be forged or edited,
// and forgetting it is all that it takes to make it single-use.
void Calls::Resume(Pending retry) {
  const Json& params = retry.request.params;
  const auto asked = std::ranges::find_if(pending_, [&](const Pending& each) {
    return each.state == State::kAsking && each.request.client.IsStateless() &&
           params.at("requestState") == each.question && each.tool == retry.tool &&
           each.call.arguments == retry.call.arguments;
  });
  if (asked == pending_.end()) {
    return End(retry, Outcome::Refused(kConsentGate,
                                       "this requestState is unknown, expired, used already or for "
                                       "other arguments; call again without it"));
  }
  const Json& result = MemberOf(MemberOf(params, "inputResponses"), kQuestionKey);
  if (!result.is_null()) retry.call.answer = AcceptedForm(result);
  *asked = std::move(retry);
}

void Calls::Cancel(const Json& request_id) {
  for (Pending& pending : pending_) {
    if (pending.request.respond && pending.request.id == request_id) Cancel(pending);
  }
}

bool Calls::TakeReply(const Json& reply) {
  const Json& id = MemberOf(reply, "id");
  if (!id.is_string() || !id.get_ref<const std::string&>().starts_with(kQuestionPrefix)) {
    return false;
  }
  for (Pending& pending : pending_) {
    if (pending.state != State::kAsking || !pending.request.respond || id != pending.question) {
      continue;
    }
    pending.call.answer = AcceptedForm(MemberOf(reply, "result"));
    pending.state = State::kQueued;
  }
  return true;
}

void Calls::Watch(std::vector<pollfd>& events) const {
  for (const Pending& pending : pending_) {
    if (pending.state == State::kRunning) pending.execution->Watch(events);
  }
}

void Calls::Advance() {
  bool is_turn_taken = Count(State::kRunning) > 0;
  for (Pending& pending : pending_) {
    const bool was_running = pending.state == State::kRunning;
    try {
      if (pending.state == State::kQueued &&
          (!is_turn_taken || pending.tool->is_immediate(pending.call))) {
        Start(pending);
      }
      Advance(pending);
    } catch (const std::exception& error) {
      Fail(pending, {kInternalError, absl::StrCat("Internal error: ", error.what())}, "");
    }
    if (was_running || pending.state == State::kRunning) {
      is_turn_taken = pending.state == State::kRunning;
    }
  }
  std::erase_if(pending_, [](const Pending& pending) { return pending.state == State::kEnded; });
}

void Calls::Stop(bool spares_queries) {
  for (Pending& pending : pending_) {
    if (!spares_queries || pending.tool->effect == query::Effect::kExecutes) Cancel(pending);
  }
}

bool Calls::IsBusy() const { return Count(State::kAsking) < pending_.size(); }

void Calls::Start(Pending& pending) {
  pending.call.started = Clock::now();
  Step step = pending.tool->handle(pending.call);
  if (auto* job = std::get_if<Job>(&step)) {
    pending.execution = std::make_unique<Execution>(std::move(*job));
    pending.state = State::kRunning;
  } else if (auto* wait = std::get_if<Wait>(&step)) {
    pending.wait = std::move(*wait);
    pending.state = State::kWaiting;
  } else if (const auto* question = std::get_if<Question>(&step)) {
    Ask(pending, *question);
  } else if (const auto* handover = std::get_if<Handover>(&step)) {
    pending.state = State::kEnded;
    const ToolRequest& request = pending.request;
    Respond(pending, Response(request.id, request.client, ToolResult(handover->reply)));
  } else {
    End(pending, std::get<Outcome>(step));
  }
}

void Calls::Ask(Pending& pending, const Question& question) {
  const Client& client = pending.request.client;
  if (!client.shows_forms) {
    const std::string reason =
        "this call needs a person's consent, and the client did not declare form elicitation";
    if (!client.IsStateless()) return End(pending, Outcome::Refused(kConsentGate, reason));
    const Json needed = {{"elicitation", {{"form", Json::object()}}}};
    return Fail(pending, {kMissingCapability, reason, {{"requiredCapabilities", needed}}},
                kConsentGate);
  }
  if (Count(State::kAsking) >= kMostQuestions) {
    return End(pending,
               Outcome::Refused(kConsentGate,
                                absl::StrCat(kMostQuestions, " questions are unanswered already")));
  }
  pending.state = State::kAsking;
  pending.question = kQuestionPrefix + NewToken();
  pending.question_expires = Clock::now() + kQuestionLifetime;
  Json request = Elicitation(client, question);
  if (client.IsStateless()) {
    Respond(pending, Response(pending.request.id, client,
                              {{"resultType", "input_required"},
                               {"inputRequests", {{kQuestionKey, request}}},
                               {"requestState", pending.question}}));
  } else {
    request.update({{"jsonrpc", "2.0"}, {"id", pending.question}});
    send_(request);
  }
}

void Calls::Withdraw(const Pending& pending, const std::string& reason) {
  if (pending.state != State::kAsking || pending.request.client.IsStateless()) return;
  send_(Notification("notifications/cancelled",
                     {{"requestId", pending.question}, {"reason", reason}}));
}

void Calls::Advance(Pending& pending) {
  ReportProgress(pending);
  std::optional<Outcome> outcome;
  if (pending.state == State::kRunning) {
    outcome = pending.execution->Advance();
  } else if (pending.state == State::kWaiting) {
    outcome = pending.wait();
  } else if (pending.state == State::kAsking && Clock::now() >= pending.question_expires) {
    const std::string reason =
        absl::StrCat("nobody answered in ", kQuestionLifetime.count(), " minutes");
    Withdraw(pending, reason);
    outcome = Outcome::Refused(kConsentGate, reason);
  }
  if (!outcome) return;
  if (pending.state == State::kRunning && !pending.request.respond) {
    outcome->kind = Outcome::Kind::kCancelled;
    outcome->bytes_held_back += std::ssize(std::exchange(outcome->text, ""));
    audit_.Cancelled(pending.call, *outcome, /*had_started=*/true);
    pending.state = State::kEnded;
  } else {
    End(pending, *outcome);
  }
}

void Calls::ReportProgress(Pending& pending) {
  const Json& token = MemberOf(MemberOf(pending.request.params, "_meta"), "progressToken");
  if (pending.tool->effect != query::Effect::kExecutes || !pending.request.respond ||
      !IsId(token) || Clock::now() < pending.next_progress) {
    return;
  }
  pending.next_progress = Clock::now() + kProgressInterval;
  std::string message = "waiting for an earlier call";
  if (pending.state == State::kAsking) message = "waiting for consent";
  if (pending.state == State::kRunning) message = pending.execution->Progress();
  send_(Notification(
      "notifications/progress",
      {{"progressToken", token}, {"progress", ++pending.progress}, {"message", message}}));
}

void Calls::Cancel(Pending& pending) {
  if (pending.state == State::kEnded) return;
  Respond(pending, nullptr);
  if (pending.state == State::kRunning) return pending.execution->Cancel();
  Withdraw(pending, "the call was cancelled");
  audit_.Cancelled(pending.call, Outcome::Cancelled(), pending.state == State::kWaiting);
  pending.state = State::kEnded;
}

// The line is written first, so that nothing is shown that has no receipt.
void Calls::End(Pending& pending, const Outcome& outcome) {
  pending.state = State::kEnded;
  audit_.Ended(pending.call, outcome);
  Respond(pending, Response(pending.request.id, pending.request.client, ToolResult(outcome)));
}

void Calls::Fail(Pending& pending, const Error& error, const std::string& gate) {
  pending.state = State::kEnded;
  audit_.Ended(pending.call,
               {.kind = gate.empty() ? Outcome::Kind::kFailed : Outcome::Kind::kRefused,
                .text = error.message,
                .cause = error.message,
                .gate = gate});
  Respond(pending, ErrorResponse(pending.request.id, error));
}

void Calls::Respond(Pending& pending, const Json& response) {
  if (pending.request.respond) std::exchange(pending.request.respond, nullptr)(response);
}

size_t Calls::Count(State state) const {
  return std::ranges::count(pending_, state, &Pending::state);
}

}  // namespace sensorium::mcp
