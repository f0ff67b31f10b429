#include "query/commands/verify/verify.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const governance::ChainReport& chain, JsonObject& out) {
  out.Type("Chain", "The MCP server's receipts");
  out.Field("path", chain.path);
  out.Field("lines_verified", chain.lines);
  out.Field("head", chain.head, "The hash of the last of those");
  out.Field("public_key", chain.public_key);
  out.Field("faulty_line", chain.fault ? &chain.fault->line : nullptr);
  out.Field("fault", chain.fault ? &chain.fault->kind : nullptr,
            "changed, removed, reordered, repeated or replaced");
  out.Field("unfinished_bytes", chain.unfinished_bytes, "After the last line");
}

static void Describe(const TraceReport& trace, JsonObject& out) {
  out.Type("TraceDigest", "A trace's content digest, and the one in its receipt");
  out.Field("run", trace.run);
  out.Field("digest", trace.digest);
  out.Field("receipt_line", trace.receipt ? &trace.receipt->line : nullptr);
  out.Field("receipt_digest", trace.receipt ? &trace.receipt->digest : nullptr);
}

void Describe(const VerifyAnswer& answer, JsonObject& out) {
  out.Type("VerifyAnswer", "Whether the receipts, or a trace, are as they were written");
  out.Field("chain", answer.chain);
  out.Field("missing_head", answer.missing_hash, "What --expect named, if no line has that hash");
  out.Field("trace", answer.trace);
}

}  // namespace sensorium::query
