#include "query/mcp/server.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <memory>

#include "absl/strings/str_cat.h"
#include "query/base/process.h"
#include "query/mcp/calls.h"
#include "query/mcp/operations.h"
#include "query/mcp/protocol.h"

namespace sensorium::mcp {
namespace {

using Responder = std::function<void(const Json&)>;

constexpr int kBusyPollMilliseconds = 10;
constexpr int kIdlePollMilliseconds = 500;
// Lets `echo REQUEST | sensorium mcp` have its answer.
constexpr std::chrono::milliseconds kQueriesOutliveInput(1500);

class Server {
 public:
  Server(std::vector<Tool> tools, const Audit& audit)
      : tools_(std::move(tools)),
        operations_(audit),
        calls_(tools_, audit, [this](const Json& message) { Send(message); }) {
    operations_.Offer(tools_);
  }

  void Run() {
    while (!closed_ || IsBusy()) {
      std::vector<pollfd> events = {{closed_ ? -1 : STDIN_FILENO, POLLIN, 0}};
      calls_.Watch(events);
      operations_.Watch(events);
      poll(events.data(), events.size(), IsBusy() ? kBusyPollMilliseconds : kIdlePollMilliseconds);
      if (events.front().revents != 0) ReadInput();
      if (InterruptSignal() != 0) closed_ = Clock::time_point();
      if (closed_) {
        calls_.Stop(/*spares_queries=*/Clock::now() < *closed_ + kQueriesOutliveInput);
        operations_.Stop();
      }
      operations_.Advance();
      calls_.Advance();
    }
    calls_.Stop(/*spares_queries=*/false);
  }

 private:
  bool IsBusy() const { return calls_.IsBusy() || operations_.IsBusy(); }

  void Send(const Json& message) {
    if (message.is_null()) return;
    if (!WriteAll(STDOUT_FILENO, DumpAsciiJson(message) + "\n")) closed_ = Clock::time_point();
  }

  void ReadInput() {
    std::array<char, 65536> buffer;
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (count <= 0) {
      EndLine();
      closed_ = Clock::now();
      return;
    }
    std::string_view chunk(buffer.data(), count);
    for (size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos;) {
      ExtendLine(chunk.substr(0, end));
      EndLine();
      chunk.remove_prefix(end + 1);
    }
    ExtendLine(chunk);
  }

  void ExtendLine(std::string_view piece) {
    if (skips_line_) return;
    line_ += piece;
    if (line_.size() <= kMostMessageBytes) return;
    skips_line_ = true;
    line_.clear();
    Send(ErrorResponse(nullptr, {kParseError, absl::StrCat("A message may have at most ",
                                                           kMostMessageBytes, " bytes")}));
  }

  void EndLine() {
    const std::string line = std::exchange(line_, "");
    skips_line_ = false;
    if (line.find_first_not_of(" \t\r") == std::string::npos) return;
    const Json message = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (message.is_discarded()) return Send(ErrorResponse(nullptr, {kParseError, "Parse error"}));
    if (!IsShallow(message)) {
      return Send(ErrorResponse(
          MemberOf(message, "id"),
          {kInvalidRequest, absl::StrCat("A message may nest at most ", kMostNesting, " deep")}));
    }
    if (message.is_array()) return ReceiveBatch(message);
    Receive(message, [this](const Json& response) { Send(response); });
  }

  void ReceiveBatch(const Json& messages) {
    if (!client_ || client_->revision != Revision::k20250326 || messages.empty()) {
      return Send(ErrorResponse(
          nullptr,
          {kInvalidRequest, "Only revision 2025-03-26 has batches, and never empty ones"}));
    }
    const auto responses = std::make_shared<Json>();
    const auto awaited = std::make_shared<size_t>(messages.size());
    const Responder collect = [this, responses, awaited](const Json& response) {
      if (!response.is_null()) responses->push_back(response);
      if (--*awaited == 0) Send(*responses);
    };
    for (const Json& message : messages) {
      if (MemberOf(message, "method") == "initialize" ||
          NamesItsRevision(MemberOf(message, "params"))) {
        collect(ErrorResponse(MemberOf(message, "id"),
                              {kInvalidRequest, "This request cannot be part of a batch"}));
      } else {
        Receive(message, collect);
      }
    }
  }

  // `respond` is called exactly once, now or later; with null if there is no response.
  void Receive(const Json& message, const Responder& respond) {
    const Json& id = MemberOf(message, "id");
    const Json& method = MemberOf(message, "method");
    const auto refuse = [&](const Error& error) { respond(ErrorResponse(id, error)); };
    if (!method.is_string()) {
      if (calls_.TakeReply(message)) return respond(nullptr);
      return refuse({kInvalidRequest, "A request is an object with a string `method`"});
    }
    if (!message.contains("id")) {
      if (method == "notifications/cancelled") {
        calls_.Cancel(MemberOf(MemberOf(message, "params"), "requestId"));
      }
      return respond(nullptr);
    }
    if (!IsId(id)) return refuse({kInvalidRequest, "An `id` is a string or a number"});
    if (MemberOf(message, "jsonrpc") != "2.0") {
      return refuse({kInvalidRequest, "`jsonrpc` must be \"2.0\""});
    }
    const Json params = message.value("params", Json::object());
    if (!params.is_object()) return refuse({kInvalidParams, "`params` must be an object"});
    try {
      if (const auto error = Dispatch(method, {id, {}, params, respond})) refuse(*error);
    } catch (const std::exception& error) {
      refuse({kInternalError, absl::StrCat("Internal error: ", error.what())});
    }
  }

  std::optional<Error> Dispatch(const std::string& method, ToolRequest request) {
    const bool is_stateless = NamesItsRevision(request.params) || method == "server/discover";
    if (is_stateless) {
      const std::variant<Client, Error> client = ClientOfRequest(request.params);
      if (const auto* error = std::get_if<Error>(&client)) return *error;
      request.client = std::get<Client>(client);
    } else {
      if (method == "initialize") client_ = ClientOfHandshake(request.params);
      if (!client_ && method.starts_with("tools/")) {
        return Error{kInvalidParams,
                     "Send initialize first, or name the revision in params._meta with "
                     "io.modelcontextprotocol/protocolVersion"};
      }
      request.client = client_.value_or(Client());
    }

    const auto answer = [&request](Json result) {
      request.respond(Response(request.id, request.client, std::move(result)));
    };
    if (method == (is_stateless ? "server/discover" : "initialize")) {
      answer(Greeting(request.client));
    } else if (method == "ping" && !is_stateless) {
      answer(Json::object());
    } else if (method == "tools/list") {
      answer(ToolList(request.client, tools_));
    } else if (method == "tools/call") {
      calls_.Accept(std::move(request));
    } else {
      return Error{kMethodNotFound, "Method not found: " + method};
    }
    return std::nullopt;
  }

  std::vector<Tool> tools_;
  Operations operations_;
  Calls calls_;
  std::optional<Client> client_;  // Of the handshake.
  std::string line_;
  bool skips_line_ = false;
  std::optional<Clock::time_point> closed_;  // When stdin ended; long ago, to end at once.
};

}  // namespace

void Serve(std::vector<Tool> tools, const Audit& audit) {
  // Cuts a poll short when a child ends. If it were ignored, there would be no status to wait for.
  std::signal(SIGCHLD, [](int) {});
  const InterruptScope interruptible;
  Server(std::move(tools), audit).Run();
}

}  // namespace sensorium::mcp
