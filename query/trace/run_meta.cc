#include "query/trace/run_meta.h"

#include "absl/strings/str_replace.h"
#include "query/trace/meta_codec.h"

namespace sensorium::trace {
namespace {

void DecodeListing(const std::shared_ptr<const JsonNode>& stored, RunListing& run) {
  const JsonNode& json = *(run.stored = stored);
  Decode<Process>(json, run);
  Decode<RefocusVerdict>(json, run);
  Decode(json, run);
  run.is_finished = json["incomplete"].Bool() == false;
  if (!json["uncaught"].IsObject()) run.uncaught.reset();
  // Absent, it means Python; so one that is no text must not read as absent.
  if (json["lang"].IsPresent()) run.lang = InWords(json["lang"]);
  run.has_verdict = json["failed"].Bool().has_value();
  if (run.has_verdict) return;
  const int64_t status = run.exit_status.value_or(run.own_ending().code.value_or(0));
  run.failed = run.exit_signal || status != 0 || run.uncaught;
}

}  // namespace

std::string TraceLimits::WithSize(const std::string& limit) const {
  std::string text = limit;
  ForEachKey(*this, [&](std::string_view key, const auto& size) {
    if (!IsUnset(size) && key == (limit.starts_with("max_") ? limit : "max_" + limit))
      text += "=" + Encode(size);
  });
  return text;
}

FieldsUsed FieldsUsed::From(const std::map<std::string, std::set<std::string>>& by_function) {
  return {by_function.empty() ? nullptr : ParseShared(Encode(by_function))};
}

Texts FieldsUsed::Of(const std::string& function) const {
  return json ? (*json)[function].Texts() : Texts();
}

Texts FieldsUsed::OfAll() const {
  Texts all;
  if (!json) return all;
  for (const JsonNode& function : *json)
    std::ranges::move(function.Texts(), std::back_inserter(all));
  return all;
}

std::optional<Exception> Process::Uncaught() const {
  return uncaught ? DecodeException(uncaught->text) : std::nullopt;
}

RunListing RunListing::From(const std::shared_ptr<const JsonNode>& json) {
  RunListing run;
  DecodeListing(json, run);
  return run;
}

std::vector<std::string_view> RunListing::Keys() {
  // These are read in model/foreign.
  std::vector<std::string_view> keys = {"cargo_args",      "harness",      "harness_args",
                                        "harness_command", "harness_exit", "test_file",
                                        "test_files"};
  const auto add = [&](std::string_view key, const auto& /*member*/) { keys.push_back(key); };
  RunListing any;
  ForEachKey<Process>(any, add);
  ForEachKey<RefocusVerdict>(any, add);
  ForEachKey<RunListing>(any, add);
  return keys;
}

RunMeta RunMeta::Read(Database& database) {
  static const std::string kLargeKeys =
      "'" + absl::StrReplaceAll(std::string(RunDetails::kKeys), {{", ", "', '"}}) + "'";
  RunMeta meta;
  DecodeListing(ReadMetaTable(database, kLargeKeys), meta);
  const JsonNode& json = *meta.stored;
  Decode<RefocusFindings>(json, meta);
  Decode(json, meta);
  if (const JsonNode& fields = json["fields_used"]; fields.IsObject())
    meta.fields_used.json = {meta.stored, &fields};
  // Python's recorder may name one limit, without a list.
  if (const MaybeText only = json["trace_limits"]["hit"].Text(); only && meta.trace_limits)
    meta.trace_limits->hit = {*only};
  return meta;
}

bool RunMeta::Has(Capability capability) const {
  return capabilities.contains(std::string(EnumName(capability))) && !Lacks(capability);
}

bool RunMeta::Lacks(Capability capability) const {
  const auto declared = capabilities.find(std::string(EnumName(capability)));
  return declared != capabilities.end() && !declared->second;
}

std::map<std::string, int64_t> RunMeta::LossesAmong(
    std::initializer_list<const char*> names) const {
  std::map<std::string, int64_t> counts;
  for (const Loss& loss : losses) {
    if (std::ranges::count(names, loss.name) > 0) counts[loss.name] = loss.count.value_or(0);
  }
  return counts;
}

bool RunMeta::HitLimit(std::string_view name) const {
  return trace_limits && std::ranges::count(trace_limits->hit, name) > 0;
}

std::vector<DroppedWrites> RunMeta::Dropped() const {
  std::vector<DroppedWrites> dropped;
  for (const char* key : {"late_writes", "records_dropped", "seq_gaps"}) {
    const JsonNode& value = (*stored)[key];
    double count = value.Real().value_or(0);
    for (const JsonNode& lost : value) count += lost.Real().value_or(0);
    if (count != 0)
      dropped.push_back({key, count, (value.IsObject() ? "thread " : "") + InWords(value)});
  }
  return dropped;
}

Texts RunMeta::SourceRoots() const {
  Texts roots = {root.value_or(""), workspace_root.value_or(""), cwd.value_or("")};
  std::erase(roots, "");
  return roots;
}

Texts RunMeta::MissingRequiredKeys() const {
  Texts missing;
  for (const char* key : {"run_id", "argv", "cwd", "env_hash", "start_ts", "end_ts", "exit_status",
                          "main_thread_ident", "fingerprint_basis", "truncated_count",
                          "source_hashes", "recorder", "lang"}) {
    if (!(*stored)[key].IsPresent()) missing.emplace_back(key);
  }
  if (!capabilities.is_recorded) missing.emplace_back("capabilities");
  for (const auto& [capability, key] : MissingWitnessKeys()) {
    if (Has(capability)) missing.push_back(key);
  }
  return missing;
}

std::vector<std::pair<Capability, std::string>> RunMeta::MissingWitnessKeys() const {
  using enum Capability;
  std::vector<std::pair<Capability, std::string>> missing;
  for (const auto& [capability, key] : {std::pair(kThreads, "threads_started"),
                                        {kThreads, "live_threads"},
                                        {kChildren, "children"},
                                        {kChildren, "spawn_syscalls"},
                                        {kChildren, "audit_errors"},
                                        {kStdin, "stdin_consumed"}}) {
    if (!(*stored)[key].IsPresent()) missing.emplace_back(capability, key);
  }
  return missing;
}

RunDetails RunDetails::Read(Database& database) {
  RunDetails details;
  details.stored = ReadMetaTable(database);
  Decode(*details.stored, details);
  return details;
}

const RedactionStamp& RunDetails::stamp() const {
  static const RedactionStamp kNone;
  return redaction ? *redaction : kNone;
}

MetaRows RowsOf(const RunMeta& meta, const RunDetails& details) {
  MetaRows rows = RowsOf(meta, meta);
  AddRows<Process>(meta, rows);
  AddRows<RunListing>(meta, rows);
  AddRows(meta, rows);
  AddRows(details, rows);
  return rows;
}

MetaRows RowsOf(const RefocusVerdict& verdict, const RefocusFindings& findings) {
  MetaRows rows;
  AddRows(verdict, rows);
  AddRows(findings, rows);
  return rows;
}

MetaRows RowsOf(const RedactionStamp& stamp) { return {{"redaction", Encode(stamp)}}; }

void PutMeta(Database& database, const MetaRows& rows) {
  Statement put = database.Prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)");
  for (const auto& [key, json] : rows) put.With(key, std::string_view(json)).Step();
}

absl::Status AddToFinishedTrace(const std::filesystem::path& trace, const MetaRows& rows) {
  Database database(trace, Database::Mode::kWrite);
  database.Execute("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  PutMeta(database, rows);
  database.Execute("COMMIT");
  return database.status();
}

}  // namespace sensorium::trace
