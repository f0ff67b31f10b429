#include "tools/cmake-sensorium/convert/secret_ledger.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "query/base/json_value.h"
#include "query/trace/redact/stored_redaction.h"
#include "query/trace/store/run_index.h"
#include "tools/cmake-sensorium/convert/in_parallel.h"
#include "tools/cmake-sensorium/convert/secrets_in_sources.h"

namespace sensorium::convert {
namespace {

// Texts and paths are in hex, since they need not be UTF-8.
struct LedgerLine {
  std::string trace;
  std::string store;
  size_t secrets_known = 0;
  std::vector<std::string> new_secrets;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LedgerLine, trace, store, secrets_known, new_secrets)

}  // namespace

void SecretLedger::ReadFile() {
  const std::string lines = sensorium::ReadFile(file_).value_or("");
  for (const absl::string_view text : absl::StrSplit(lines, '\n')) {
    // A kill or a full disk may have cut a line short.
    const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!json.contains("new_secrets")) continue;
    const auto line = json.get<LedgerLine>();
    for (const std::string& secret : line.new_secrets)
      secrets_.insert(absl::HexStringToBytes(secret));
    traces_[absl::HexStringToBytes(line.trace)] = {absl::HexStringToBytes(line.store),
                                                   line.secrets_known};
  }
}

void SecretLedger::RemoveFile() const { RemoveAll(file_).IgnoreError(); }

void SecretLedger::Report(const std::filesystem::path& trace, const trace::Store& store,
                          const trace::Redactor& redactor) {
  if (redactor.enabled()) Add(trace, store, redactor.known()->size(), redactor.remembered());
}

void SecretLedger::ReportAs(const std::filesystem::path& trace, const trace::Store& store,
                            const SecretLedger& draft) {
  for (const auto& [path, written] : draft.traces_)
    Add(trace, store, written.secrets_known, draft.secrets_);
}

void SecretLedger::Add(const std::filesystem::path& trace, const trace::Store& store,
                       size_t secrets_known, const trace::SecretTexts& found) {
  const Written written = {Normalized(store.root()), secrets_known};
  LedgerLine line = {absl::BytesToHexString(Normalized(trace).string()),
                     absl::BytesToHexString(written.store.string()),
                     written.secrets_known,
                     {}};
  const std::scoped_lock lock(mutex_);
  traces_[Normalized(trace)] = written;
  for (const std::string& secret : found) {
    if (secrets_.insert(secret).second) line.new_secrets.push_back(absl::BytesToHexString(secret));
  }
  // One that is written for `tail` is gone in a moment.
  if (trace.parent_path() != store.TracesDirectory()) return;
  AppendToFile(file_, "\n" + DumpJson(Json(line))).IgnoreError();
}

std::vector<absl::Status> SecretLedger::WithholdCopies() {
  // A trace has the digests of its variables, by which the page finds their values in the sources.
  trace::SecretTexts not_in_variables = secrets_;
  for (const auto& [name, value] : trace::CurrentEnvironment()) not_in_variables.erase(value);
  std::vector<std::pair<std::filesystem::path, Written>> to_search;
  for (const auto& [path, written] : std::exchange(traces_, {})) {
    if ((written.secrets_known != secrets_.size() || !not_in_variables.empty()) && Exists(path))
      to_search.emplace_back(path, written);
  }
  if (to_search.empty()) return {};
  const auto known = std::make_shared<const trace::KnownSecrets>(secrets_);
  SecretsInSources in_sources(*known);
  std::vector<absl::Status> errors;
  ForEachInParallel(to_search, [&](const auto& job) {
    absl::Status status = in_sources.NoteIn(job.first);
    if (job.second.secrets_known != secrets_.size())
      status.Update(trace::WithholdCopies(job.first, known, job.second.store));
    if (status.ok()) return;
    const std::scoped_lock lock(mutex_);
    errors.emplace_back(
        status.code(),
        absl::StrCat(job.first.string(), " may still hold a secret that is withheld ",
                     "elsewhere, since it could not be rewritten (", status.message(), ")"));
  });
  // The index has command lines, if a query has seen these traces already.
  const trace::Store store(to_search.back().second.store);
  trace::RunIndex index(store);
  for (const auto& [path, written] : to_search) index.Forget(path.stem());
  return errors;
}

}  // namespace sensorium::convert
