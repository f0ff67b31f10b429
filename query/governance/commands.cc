#include "query/governance/commands.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "query/governance/digests.h"
#include "query/render/page.h"
#include "query/trace/reader.h"
#include "query/trace/run_reference.h"

namespace sensorium::governance {
namespace {

using query::ExitStatus;

std::string GrantText(const Grant& grant) {
  return absl::StrCat(grant.id, "  ", grant.is_prefix ? "prefix" : "exact ", "  ",
                      grant.granted_utc, "  in ", text::ShellWord(grant.directory), ": ",
                      text::ShellCommand(grant.command), grant.is_prefix ? " ..." : "");
}

absl::StatusOr<VerifyAnswer> VerifyTrace(const trace::Store& store, const std::string& reference) {
  const absl::StatusOr<trace::ResolvedRun> resolved = trace::ResolveRun(store, reference);
  if (!resolved.ok()) return resolved.status();
  const trace::StoredRun& run = resolved->run;
  if (const auto reader = trace::Reader::Open(run.path, trace::Meta::Extent::kBrief);
      !reader.ok()) {
    return reader.status();
  }
  const absl::StatusOr<std::string> digest = ContentDigest(run.path);
  if (!digest.ok()) return digest.status();
  VerifyAnswer answer;
  const std::optional<RunReceipt> receipt = FindRunReceipt(store, run.id);
  if (receipt && receipt->digest != *digest) answer.status = ExitStatus::kNo;
  answer.trace = {run.id, *digest, receipt};
  return answer;
}

void WriteTrace(const TraceReport& trace, render::Page& page) {
  page.Line("run ", trace.run);
  page.Line("content digest: ", trace.digest);
  if (!trace.receipt) return page.Line("no signed receipt names this run");
  if (trace.receipt->digest == trace.digest) {
    page.Line("the same as in the receipt on line ", trace.receipt->line);
  } else {
    page.Line("ALTERED: the receipt on line ", trace.receipt->line, " has ", trace.receipt->digest);
  }
}

void WriteChain(const VerifyAnswer& answer, const ChainReport& chain, render::Page& page) {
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

query::Signature ConsentRequest::Describe() {
  return {"consent",
          "List or revoke the commands that a person has allowed an agent for good",
          {{.name = "action",
            .target = &verb,
            .help = "What to do",
            .placeholder = "ACTION",
            .choices = {"list", "revoke"}},
           {"id", &id, "The grant to revoke", "ID"}},
          {"sensorium consent list", "sensorium consent revoke 3f9c01d2ab47"},
          query::Effect::kManages};
}

absl::StatusOr<ConsentAnswer> ConsentRequest::Run(const trace::Store& store) const {
  if (id.has_value() != (verb == "revoke")) {
    return absl::InvalidArgumentError("write `consent list`, or `consent revoke ID`");
  }
  ConsentAnswer answer;
  if (id) {
    const absl::StatusOr<Grant> revoked = RevokeGrant(store, *id);
    if (!revoked.ok()) return revoked.status();
    answer.revoked = *revoked;
  }
  answer.grants = ListGrants(store);
  if (!id && answer.grants.empty()) answer.status = ExitStatus::kNo;
  return answer;
}

query::Signature VerifyRequest::Describe() {
  return {"verify",
          "Check the signed chain of the MCP server's receipts, or one trace's content digest",
          {{"run", &run, "The trace; without one, the receipts", "RUN"},
           {"--expect", &expected,
            "A head that an earlier verify printed, and that must still be there", "HEAD"}},
          {"sensorium verify", "sensorium verify last"},
          query::Effect::kManages};
}

absl::StatusOr<VerifyAnswer> VerifyRequest::Run(const trace::Store& store) const {
  if (run && expected) return absl::InvalidArgumentError("--expect is for receipts; leave out RUN");
  if (run) return VerifyTrace(store, *run);
  if (expected &&
      (expected->size() != 64 || !std::ranges::all_of(*expected, absl::ascii_isxdigit))) {
    return absl::InvalidArgumentError("--expect takes 64 hex digits, not '" + *expected + "'");
  }
  const absl::StatusOr<ChainReport> chain =
      VerifyChain(store, absl::AsciiStrToLower(expected.value_or("")));
  if (!chain.ok()) return chain.status();
  VerifyAnswer answer;
  answer.chain = *chain;
  if (!chain->has_expected) answer.missing_hash = expected;
  if (chain->fault || answer.missing_hash || chain->lines == 0) answer.status = ExitStatus::kNo;
  return answer;
}

std::string ToText(const ConsentAnswer& answer) {
  render::Page page;
  if (answer.revoked) {
    page.Line("revoked: ", GrantText(*answer.revoked));
  } else {
    for (const Grant& grant : answer.grants) page.Line(GrantText(grant));
    if (answer.grants.empty()) page.Line("no lasting grants");
  }
  return std::move(page).Text();
}

std::string ToText(const VerifyAnswer& answer) {
  render::Page page;
  if (answer.trace) WriteTrace(*answer.trace, page);
  if (answer.chain) WriteChain(answer, *answer.chain, page);
  return std::move(page).Text();
}

}  // namespace sensorium::governance
