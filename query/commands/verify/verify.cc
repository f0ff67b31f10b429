#include "query/commands/verify/verify.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/trace/store/content_digest.h"
#include "query/trace/store/run_reference.h"
#include "query/trace/trace_file.h"

namespace sensorium::query {
namespace {

absl::StatusOr<VerifyAnswer> VerifyTrace(const trace::Store& store, const std::string& reference) {
  SENSORIUM_ASSIGN(const trace::ResolvedRun resolved, trace::ResolveRun(store, reference));
  const trace::StoredRun& run = resolved.run;
  if (const auto reader = trace::TraceFile::Open(run.path); !reader.ok()) {
    return reader.status();
  }
  SENSORIUM_ASSIGN(const std::string digest, trace::ContentDigest(run.path));
  VerifyAnswer answer;
  const std::optional<governance::RunReceipt> receipt = governance::FindRunReceipt(store, run.id);
  if (receipt && receipt->digest != digest) answer.status = ExitStatus::kNo;
  answer.trace = {run.id, digest, receipt};
  return answer;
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

template std::unique_ptr<Command> MakeCommand<VerifyRequest>();

}  // namespace sensorium::query
