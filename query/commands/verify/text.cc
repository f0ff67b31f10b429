#include "query/commands/verify/verify.h"

#include <map>

#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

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

std::string ToText(const VerifyAnswer& answer) {
  AnswerText page;
  if (answer.trace) WriteTrace(*answer.trace, page);
  if (answer.chain) WriteChain(answer, *answer.chain, page);
  return std::move(page).Text();
}

}  // namespace sensorium::query
