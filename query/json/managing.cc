// The answers of the commands that look after the store and oversee an agent.

#include "absl/strings/str_format.h"
#include "query/commands/gc.h"
#include "query/commands/redact.h"
#include "query/governance/commands.h"
#include "query/json/answers.h"

namespace sensorium::json {
namespace {

std::string Octal(int64_t mode) { return mode == 0 ? "" : absl::StrFormat("%o", mode); }

}  // namespace

static void Describe(const query::CollectedRun& run, Object& out) {
  out.Type("CollectedRun", "A trace that a rule chose for deletion");
  out.Field("id", run.id);
  out.Field("bytes", run.bytes);
  out.Field("rule", run.rule);
  out.Field("problem", run.problem, "Why it is still there");
}

void Describe(const query::GcAnswer& answer, Object& out) {
  out.Type("GcAnswer", "What was deleted");
  out.Field("dry_run", answer.dry_run);
  out.Field("collected", answer.collected);
  out.Field("kept", answer.kept);
  out.Field("kept_bytes", answer.kept_bytes);
  out.Field("pinned", answer.pinned);
  out.Field("is_still_too_large", answer.is_still_too_large);
}

void Describe(const query::PinAnswer& answer, Object& out) {
  out.Type("PinAnswer", "Whether gc spares a run");
  out.Field("run", answer.run);
  out.Field("is_pinned", answer.is_pinned);
  out.Field("was_pinned", answer.was_pinned);
}

static void Describe(const query::RedactedRun& run, Object& out) {
  out.Type("RedactedRun", "What redaction did to one trace");
  out.Field("id", run.id);
  out.Field("outcome",
            Choice(run.outcome, {"rewritten", "mode_changed", "clean", "skipped", "refused"}));
  out.Field("variables", run.variables, "The names of those that were redacted");
  out.Field("values", run.values);
  out.Sparse("old_mode", Octal(run.old_mode), "In octal");
  out.Sparse("refused", run.refusal);
}

void Describe(const query::RedactAnswer& answer, Object& out) {
  out.Type("RedactAnswer", "What redaction did, or would do");
  out.Field("runs", answer.runs);
  out.Field("files_swept", answer.files_swept);
  out.Sparse("old_directory_mode", Octal(answer.old_directory_mode.value_or(0)), "In octal");
  out.Field("directory_refused", answer.directory_refusal);
}

static void Describe(const governance::Grant& grant, Object& out) {
  out.Type("Grant", "A command that a person has allowed for good");
  out.Field("id", grant.id);
  out.Field("command", grant.command);
  out.Field("is_prefix", grant.is_prefix, "Any words may follow");
  out.Field("cwd", grant.directory);
  out.Field("utc", grant.granted_utc);
}

void Describe(const governance::ConsentAnswer& answer, Object& out) {
  out.Type("ConsentAnswer", "The lasting grants");
  out.Field("grants", answer.grants);
  out.Field("revoked", answer.revoked);
}

static void Describe(const governance::ChainReport& chain, Object& out) {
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

static void Describe(const governance::TraceReport& trace, Object& out) {
  out.Type("TraceDigest", "A trace's content digest, and the one in its receipt");
  out.Field("run", trace.run);
  out.Field("digest", trace.digest);
  out.Field("receipt_line", trace.receipt ? &trace.receipt->line : nullptr);
  out.Field("receipt_digest", trace.receipt ? &trace.receipt->digest : nullptr);
}

void Describe(const governance::VerifyAnswer& answer, Object& out) {
  out.Type("VerifyAnswer", "Whether the receipts, or a trace, are as they were written");
  out.Field("chain", answer.chain);
  out.Field("missing_head", answer.missing_hash, "What --expect named, if no line has that hash");
  out.Field("trace", answer.trace);
}

}  // namespace sensorium::json
