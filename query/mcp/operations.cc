#include "query/mcp/operations.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/mcp/calls.h"

namespace sensorium::mcp {
namespace {

constexpr size_t kMostRunning = 4;
constexpr size_t kMostRemembered = 64;
constexpr int kLongestWaitSeconds = 50;
constexpr char kGate[] = "operations";

bool IsDeferred(const Call& call) { return call.arguments.value("defer", false); }

// The operation's own audit line has the rest.
Outcome AsShown(const Outcome& result) {
  return {.text = result.text,
          .is_error = result.is_error,
          .exit = result.exit,
          .operation = result.operation,
          .bytes_held_back = result.bytes_held_back};
}

}  // namespace

void Operations::Offer(std::vector<Tool>& tools) {
  if (std::ranges::count(tools, query::Effect::kExecutes, &Tool::effect) == 0) return;
  for (Tool& tool : tools) {
    if (tool.effect != query::Effect::kExecutes) continue;
    tool.fields.push_back(
        {"defer",
         {{"type", "boolean"},
          {"default", false},
          {"description", "Return an operation id at once, since a first build takes minutes"}}});
    tool.is_immediate = IsDeferred;
    tool.handle = [this, plan = tool.handle](const Call& call) {
      Step step = plan(call);
      auto* job = std::get_if<Job>(&step);
      return job != nullptr && IsDeferred(call) ? Start(call, std::move(*job)) : step;
    };
  }
  const Field id = {
      "id", {{"type", "string"}, {"description", "What the deferred call returned"}}, true};
  const Field wait = {"wait",
                      {{"type", "integer"},
                       {"minimum", 0},
                       {"maximum", kLongestWaitSeconds},
                       {"default", 0},
                       {"description", "Seconds to wait for the result"}}};
  const auto always = [](const Call&) { return true; };
  tools.push_back({"operation_status",
                   "Give a deferred call's progress, or its result once it has ended",
                   {id, wait},
                   query::Effect::kReads,
                   [this](const Call& call) { return Follow(call, /*cancels=*/false); },
                   always});
  tools.push_back({"operation_cancel",
                   "End a deferred call and every process that it started",
                   {id},
                   query::Effect::kManages,
                   [this](const Call& call) { return Follow(call, /*cancels=*/true); },
                   always});
}

void Operations::Watch(std::vector<pollfd>& events) const {
  for (const Handle& operation : operations_) {
    if (operation->execution) operation->execution->Watch(events);
  }
}

void Operations::Advance() {
  for (const Handle& operation : operations_) {
    if (!operation->execution) continue;
    std::optional<Outcome> result = operation->execution->Advance();
    if (!result) continue;
    operation->execution.reset();
    operation->result = *std::move(result);
    operation->result.operation = operation->id;
    if (operation->result.kind == Outcome::Kind::kCancelled) {
      audit_.Cancelled(operation->call, operation->result, /*had_started=*/true);
    } else {
      audit_.Ended(operation->call, operation->result);
    }
  }
}

void Operations::Stop() {
  for (const Handle& operation : operations_) {
    if (operation->execution) operation->execution->Cancel();
  }
}

size_t Operations::Running() const {
  return std::ranges::count_if(operations_, [](const Handle& each) { return !!each->execution; });
}

Step Operations::Start(const Call& call, Job job) {
  if (Running() >= kMostRunning) {
    return Outcome::Refused(
        kGate, absl::StrCat(kMostRunning, " operations are running; wait for one or cancel it"));
  }
  if (operations_.size() >= kMostRemembered) {
    operations_.erase(
        std::ranges::find_if(operations_, [](const Handle& each) { return !each->execution; }));
  }
  const std::string id = "op-" + NewToken();
  operations_.push_back(std::make_shared<Operation>(
      Operation{id, call, std::make_unique<Execution>(std::move(job))}));
  return Handover{
      Outcome::Running("operation " + id + " has started; ask operation_status for its result")};
}

Step Operations::Follow(const Call& call, bool cancels) {
  const std::string id = call.arguments.at("id");
  const auto found = std::ranges::find(operations_, id, &Operation::id);
  if (found == operations_.end()) {
    return Outcome::Refused(
        kGate, absl::StrCat("no operation has the id '", id, "'; a server remembers its own last ",
                            kMostRemembered));
  }
  const Handle& operation = *found;
  if (cancels && operation->execution) operation->execution->Cancel();
  const auto deadline = Clock::now() + std::chrono::seconds(call.arguments.value("wait", 0));
  return Wait([operation, cancels, deadline]() -> std::optional<Outcome> {
    const std::string name = "operation " + operation->id;
    if (operation->execution) {
      if (cancels || Clock::now() < deadline) return std::nullopt;
      return Outcome::Running(absl::StrCat(name, ", ", operation->execution->Progress()));
    }
    if (!cancels) return AsShown(operation->result);
    return Outcome::Done(operation->result.kind == Outcome::Kind::kCancelled
                             ? name + " was cancelled"
                             : name + " had ended already; operation_status has its result");
  });
}

}  // namespace sensorium::mcp
