// A command of the MCP server's operator. No tool stands for it.

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/governance/receipts.h"
#include "query/trace/store/content_digest.h"
#include "query/trace/store/run_reference.h"
#include "query/trace/trace_file.h"

namespace sensorium::query {

struct TraceReport {
  std::string run;
  std::string digest;
  std::optional<governance::RunReceipt> receipt;
};

struct VerifyAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::optional<governance::ChainReport> chain;
  std::optional<std::string> missing_hash;  // What --expect named, if no line has it.
  std::optional<TraceReport> trace;
};

struct VerifyRequest {
  Signature Describe();
  absl::StatusOr<VerifyAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  std::optional<std::string> expected;
};

namespace {

absl::StatusOr<VerifyAnswer> VerifyTrace(const trace::Store& store, const std::string& reference) {
  SENSORIUM_ASSIGN(const trace::ResolvedRun resolved, trace::ResolveRun(store, reference));
  const trace::StoredRun& run = resolved.run;
  SENSORIUM_TRY(trace::TraceFile::Open(run.path).status());
  SENSORIUM_ASSIGN(const std::string digest, trace::ContentDigest(run.path));
  VerifyAnswer answer;
  const std::optional<governance::RunReceipt> receipt = governance::FindRunReceipt(store, run.id);
  if (receipt && receipt->digest != digest) answer.status = ExitStatus::kNo;
  answer.trace = {run.id, digest, receipt};
  return answer;
}

void WriteTrace(const TraceReport& trace, AnswerText& page) {
  page.Line("run ", trace.run);
  page.Line("content digest: ", trace.digest);
  if (!trace.receipt) return page.Line("no signed receipt names this run");
  if (trace.receipt->digest == trace.digest) {
    page.Line("the same as in the receipt on line ", trace.receipt->line);
  } else {
    page.Line("ALTERED: the receipt on line ", trace.receipt->line, " has ", trace.receipt->digest);
  }
}

void WriteChain(const VerifyAnswer& answer, const governance::ChainReport& chain,
                AnswerText& page) {
  static const std::map<std::string, std::string> kEvidence = {
      {"changed", "it does not fit its signature under this store's key"},
      {"removed", "a later line stands in its place"},
      {"reordered", "it stands further down"},
      {"repeated", "it is a copy of an earlier one"},
      {"replaced", "it is signed, but follows another line than the one before it"}};
  page.Line("receipts: ", chain.path);
  if (chain.fault) {
    return page.Line("BROKEN: line ", chain.fault->line, " was ", chain.fault->kind, ": ",
                     kEvidence.at(chain.fault->kind));
  }
  if (answer.missing_hash) {
    page.Line("BROKEN: no line has the hash ", *answer.missing_hash, "; line ", chain.lines + 1,
              " was removed with all after it, or the file was written anew");
  } else if (chain.lines == 0) {
    page.Line("no receipts to verify");
  } else {
    page.Line("verified: ", chain.lines, " line(s), each signed and in its place");
    page.Line("public key: ", chain.public_key.value_or(""));
    page.Line("head: ", chain.head);
    page.Line("keep the head elsewhere: only `verify --expect HEAD` shows a loss at the end");
  }
  if (chain.unfinished_bytes > 0) {
    page.Line("note: the last ", chain.unfinished_bytes,
              " byte(s) are an unfinished write, which the next receipt replaces and counts");
  }
}

}  // namespace

Signature VerifyRequest::Describe() {
  return {"verify",
          "Check the signed chain of the MCP server's receipts, or one trace's content digest",
          {{"run", &run, "The trace; without one, the receipts", "RUN"},
           {"--expect", &expected,
            "A head that an earlier verify printed, and that must still be there", "HEAD"}},
          {"sensorium verify", "sensorium verify last"},
          Effect::kManages};
}

absl::StatusOr<VerifyAnswer> VerifyRequest::Run(const trace::Store& store) const {
  if (run && expected) return absl::InvalidArgumentError("--expect is for receipts; leave out RUN");
  if (run) return VerifyTrace(store, *run);
  if (expected &&
      (expected->size() != 64 || !std::ranges::all_of(*expected, absl::ascii_isxdigit))) {
    return absl::InvalidArgumentError("--expect takes 64 hex digits, not '" + *expected + "'");
  }
  SENSORIUM_ASSIGN(const governance::ChainReport chain,
                   governance::VerifyChain(store, absl::AsciiStrToLower(expected.value_or(""))));
  VerifyAnswer answer;
  answer.chain = chain;
  if (!chain.has_expected) answer.missing_hash = expected;
  if (chain.fault || answer.missing_hash || chain.lines == 0) answer.status = ExitStatus::kNo;
  return answer;
}

std::string ToText(const VerifyAnswer& answer) {
  AnswerText page;
  if (answer.trace) WriteTrace(*answer.trace, page);
  if (answer.chain) WriteChain(answer, *answer.chain, page);
  return std::move(page).Text();
}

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

template std::unique_ptr<Command> MakeCommand<VerifyRequest>();

}  // namespace sensorium::query
