// The shapes of JSON-RPC messages, and what differs between revisions of MCP.

#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "query/base/enum_names.h"
#include "query/mcp/tool.h"

namespace sensorium::mcp {

inline constexpr size_t kMostMessageBytes = 1 << 20;
inline constexpr int kMostNesting = 64;

inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParams = -32602;
inline constexpr int kInternalError = -32603;
inline constexpr int kMissingCapability = -32021;
inline constexpr int kUnsupportedVersion = -32022;

struct Error {
  int code = 0;
  std::string message;
  Json data = {};
};

enum class Revision : uint8_t { k20250326, k20250618, k20251125, k20260728 };
SENSORIUM_ENUM_NAMES(Revision, {k20250326, "2025-03-26"}, {k20250618, "2025-06-18"},
                     {k20251125, "2025-11-25"}, {k20260728, "2026-07-28"});

// Whom a request came from, as `initialize` or the request's own `_meta` said.
struct Client {
  // Whether each request stands alone, with no handshake before it.
  bool IsStateless() const { return revision == Revision::k20260728; }

  Revision revision = Revision::k20251125;
  bool shows_forms = false;
};

Client ClientOfHandshake(const Json& params);
bool NamesItsRevision(const Json& params);
std::variant<Client, Error> ClientOfRequest(const Json& params);

bool IsId(const Json& value);
// Of a message or a batch that may be handled without exhausting the stack.
bool IsShallow(const Json& value, int levels = kMostNesting);

// A null `id` is left out.
Json ErrorResponse(const Json& id, const Error& error);
Json Response(const Json& id, const Client& client, Json result);
Json Notification(const std::string& method, const Json& params);

// The result of `initialize` or of `server/discover`.
Json Greeting(const Client& client);
Json ToolList(const Client& client, const std::vector<Tool>& tools);
Json ToolResult(const Outcome& outcome);
// An `elicitation/create` request, without an id.
Json Elicitation(const Client& client, const Question& question);

}  // namespace sensorium::mcp
