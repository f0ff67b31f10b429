// The tool calls that have not ended: whose turn it is, and what each is waiting for.

#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "query/mcp/audit.h"
#include "query/mcp/protocol.h"

namespace sensorium::mcp {

// Random, and too long to guess.
std::string NewToken();

struct ToolRequest {
  Json id;
  Client client;
  Json params;
  // Takes the response, or null if the request was cancelled.
  std::function<void(const Json&)> respond;
};

class Calls {
 public:
  // `send` takes messages other than responses.
  Calls(const std::vector<Tool>& tools, const Audit& audit, std::function<void(const Json&)> send)
      : tools_(tools), audit_(audit), send_(std::move(send)) {}

  void Accept(ToolRequest request);
  void Cancel(const Json& request_id);
  // False if `reply` is not to a question of ours.
  bool TakeReply(const Json& reply);

  void Watch(std::vector<pollfd>& events) const;
  void Advance();
  // Cancels every call, or all but the queries.
  void Stop(bool spares_queries);

  // Whether Advance has work to do soon; a question for the person is not that.
  bool IsBusy() const;

 private:
  struct Pending {
    enum class State : uint8_t { kQueued, kRunning, kWaiting, kAsking, kEnded };

    ToolRequest request;
    const Tool* tool = nullptr;
    Call call;
    State state = State::kQueued;
    std::unique_ptr<Execution> execution = nullptr;
    Wait wait = nullptr;
    std::string question = {};  // The token that its answer must come with.
    Clock::time_point question_expires = {};
    int64_t progress = 0;
    Clock::time_point next_progress = {};
  };
  using State = Pending::State;

  void Resume(Pending retry);
  void Start(Pending& pending);
  void Ask(Pending& pending, const Question& question);
  void Withdraw(const Pending& pending, const std::string& reason);
  void Advance(Pending& pending);
  void ReportProgress(Pending& pending);
  void Cancel(Pending& pending);
  void End(Pending& pending, const Outcome& outcome);
  void Fail(Pending& pending, const Error& error, const std::string& gate);
  static void Respond(Pending& pending, const Json& response);
  size_t Count(State state) const;

  const std::vector<Tool>& tools_;
  const Audit& audit_;
  std::function<void(const Json&)> send_;
  std::list<Pending> pending_;  // In the order of arrival.
};

}  // namespace sensorium::mcp
