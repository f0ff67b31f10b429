#include "query/trace/redact/stored_redaction.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/digest.h"
#include "query/base/status.h"
#include "query/trace/schema.h"
#include "query/trace/store/rewrite.h"
#include "query/trace/stored_meta.h"
#include "query/trace/tables.h"

namespace sensorium::trace {
namespace {

using Shape = CaptureRedactor::Shape;

// As Python's json.dumps spells it by default.
std::string WithSpaces(const Environment& environment) {
  const auto quote = [](std::string* out, const std::string& text) {
    *out += ToJson(text, JsonStrings::kAscii);
  };
  return "{" + absl::StrJoin(environment, ", ", absl::PairFormatter(quote, ": ", quote)) + "}";
}

// The hash by each formula that the format allows: key-sorted JSON, or sorted `k=v` lines. A
// trace's own is the one that gives its stored hash.
std::vector<std::string> EnvironmentHashes(const Environment& environment) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : environment) lines.push_back(absl::StrCat(name, "=", value));
  const std::string by_name = absl::StrJoin(lines, "\n");
  std::ranges::sort(lines);
  const std::string by_line = absl::StrJoin(lines, "\n");
  std::vector<std::string> hashes = {by_name,
                                     by_line,
                                     by_name + "\n",
                                     by_line + "\n",
                                     WithSpaces(environment),
                                     ToJson(environment, JsonStrings::kAscii)};
  for (std::string& text : hashes) text = Sha256Hex(text).substr(0, kEnvironmentHashDigits);
  return hashes;
}

enum class Purpose : uint8_t { kWholeRule, kKnownSecrets };

class Pass {
 public:
  Pass(Database& trace, Database::Mode mode, const Redactor& redactor, RedactionDialect dialect,
       Purpose purpose)
      : trace_(trace),
        purpose_(purpose),
        writes_(mode == Database::Mode::kWrite),
        redactor_(redactor),
        captures_(redactor, dialect),
        details_(RunDetails::Read(trace)) {}

  absl::StatusOr<StoredRedaction> Run() && {
    const RedactionStamp& stamp = details_.stamp();
    const bool is_stamped = stamp.IsOn();
    SENSORIUM_TRY(is_stamped ? CheckStamp(stamp) : absl::OkStatus());
    SENSORIUM_TRY(RedactEnvironment());
    RedactCommands();
    RedactMeta();
    for (const Table& table : kTables) {
      if (trace_.Has(table.name)) RedactTable(table);
    }
    found_.changes = !is_stamped || found_.values > 0 || !found_.variables.empty();
    if (found_.changes) Stamp(stamp);
    if (!trace_.status().ok()) return trace_.status();
    return std::move(found_);
  }

 private:
  void RedactTable(const Table& table) {
    switch (table.content) {
      case Content::kNothing:
        return;
      case Content::kText:
        return RedactColumn(table, std::nullopt);
      case Content::kOutput:
        return RedactOutput(UpdateOf(table));
      case Content::kException:
        return RedactColumn(table, Shape::kException);
      case Content::kPlaces:
        return RedactColumn(table, Shape::kPlaces);
      case Content::kPayload:
        return RedactColumn(table, Shape::kPayload);
      case Content::kEventPayload:
        return RedactEvents(UpdateOf(table));
      case Content::kSharedPayload:
        return RedactStrings(UpdateOf(table));
    }
  }

  absl::Status CheckStamp(const RedactionStamp& stamp) const {
    if (stamp.rule != "v1" && stamp.rule != kRedactionRule) {
      return absl::FailedPreconditionError(
          absl::StrCat("it was redacted under rule ", stamp.rule.value_or("?"),
                       ", and this sensorium knows only v1 and v2"));
    }
    if (stamp.keyed == true && stamp.key_id != redactor_.KeyId()) {
      return absl::FailedPreconditionError(
          absl::StrCat("its digests are under another key (", stamp.key_id.value_or("?"),
                       ") than this store's, and the two would not compare; redact it in the store "
                       "that recorded it"));
    }
    return absl::OkStatus();
  }

  void SetMeta(std::string_view key, std::string_view json) {
    if (writes_) PutMeta(trace_, {{key, std::string(json)}});
  }

  absl::Status RedactEnvironment() {
    if (!details_.env.is_recorded) return absl::OkStatus();
    Environment environment = details_.env;
    const std::vector<std::string> hashes = EnvironmentHashes(environment);
    const auto formula = std::ranges::find(hashes, meta_["env_hash"].Text());
    if (formula == hashes.end() && meta_["env_hash"].IsPresent()) {
      return absl::FailedPreconditionError(
          "its env_hash does not reproduce from its stored environment, so it cannot be "
          "recomputed");
    }
    if (environment.erase(kKeyVariable) > 0) found_.variables.emplace_back(kKeyVariable);
    for (auto& [name, value] : environment) {
      std::optional<std::string> rest = redactor_.RedactVariable(name, value);
      if (!rest) continue;
      withheld_.digests.try_emplace(name, redactor_.Digest(std::exchange(value, *std::move(rest))));
      found_.variables.push_back(name);
    }
    if (found_.variables.empty()) return absl::OkStatus();
    SetMeta("env", ToJson(environment));
    if (formula != hashes.end()) {
      SetMeta("env_hash", '"' + EnvironmentHashes(environment)[formula - hashes.begin()] + '"');
    }
    return absl::OkStatus();
  }

  // The JSON of a command line without its secrets.
  std::string RedactedCommand(const JsonNode& command, WordDigests* digests = nullptr) {
    if (!command.IsArray()) return ToJson(command);
    const std::vector<std::string> words = command.Texts();
    const std::vector<std::string> redacted = redactor_.RedactCommand(words);
    if (redacted == words) return ToJson(command);
    if (digests != nullptr) redactor_.NoteWithheldWords(words, redacted, *digests);
    for (size_t at = 0; at < words.size(); ++at) found_.values += redacted[at] != words[at] ? 1 : 0;
    return ToJson(redacted);
  }

  void RedactCommands() {
    const auto update = [&](std::string_view key, const std::string& json) {
      if (json != ToJson(meta_[key])) SetMeta(key, json);
    };
    update("driver_command", RedactedCommand(meta_["driver_command"], &command_digests_));
    for (const char* key : {"argv", "cargo_args", "harness_args", "harness_command"})
      update(key, RedactedCommand(meta_[key]));
    std::vector<std::string> children;
    for (const JsonNode& child : meta_["children"]) children.push_back(RedactedCommand(child));
    if (meta_["children"].IsArray()) update("children", "[" + absl::StrJoin(children, ",") + "]");
  }

  void RedactOutput(Statement update) {
    std::map<std::string, std::map<int64_t, std::string>> streams;
    for (Statement row = trace_.Prepare("SELECT stream, rowid, data FROM output"); row.Step();)
      streams[std::string(row.Text(0))][row.Int(1)] = row.Text(2);
    for (auto& [stream, rows] : streams) {
      std::vector<std::string*> writes;
      for (auto& [id, data] : rows) writes.push_back(&data);
      const int64_t changed = redactor_.RedactStream(writes);
      found_.values += changed;
      if (changed == 0) continue;
      for (const auto& [id, data] : rows) update.With(std::string_view(data), id).Step();
    }
  }

  void RedactMeta() {
    constexpr std::pair<const char*, Shape> kKeys[] = {
        {"uncaught", Shape::kException},
        {"unhandled_rejections", Shape::kException},
        {"failure_context", Shape::kTexts},
        {"titles", Shape::kTexts},
        {"refocus_licence_reasons", Shape::kTexts},  // They may quote a line of output.
    };
    for (const auto& [key, shape] : kKeys) {
      if (const auto json = Changed(ToJson(meta_[key]), shape)) SetMeta(key, *json);
    }
  }

  // Counts what it withholds as `copies` stored values each.
  std::optional<std::string_view> Changed(std::string_view json, Shape shape,
                                          NameJudgement result = NameJudgement::kKeep,
                                          int64_t copies = 1) {
    if (json.empty()) return std::nullopt;
    if (purpose_ == Purpose::kKnownSecrets && !captures_.MayHoldKnownSecret(json))
      return std::nullopt;
    const auto redacted = captures_.Redact(json, shape, result);
    if (!redacted) trace_.ReportDamage("it holds a row that is not JSON");
    if (!redacted || redacted->values == 0) return std::nullopt;
    found_.values += redacted->values * copies;
    return redacted->json;
  }

  Statement UpdateOf(const Table& table) {
    return writes_ ? trace_.Prepare(absl::StrCat("UPDATE ", table.name, " SET ",
                                                 table.content_column, " = ? WHERE rowid = ?"))
                   : Statement();
  }

  static std::optional<int64_t> ReferenceIn(std::string_view payload) {
    if (!payload.starts_with('#')) return std::nullopt;
    int64_t id = 0;
    std::from_chars(payload.begin() + 1, payload.end(), id);
    return id;
  }

  // Without a shape, the column holds plain text.
  void RedactColumn(const Table& table, std::optional<Shape> shape) {
    const char* column = table.content_column;
    Statement update = UpdateOf(table);
    for (Statement row =
             trace_.Prepare(absl::StrCat("SELECT rowid, ", column, " FROM main.", table.name,
                                         " WHERE ", column, " IS NOT NULL"));
         row.Step();) {
      if (!shape) {
        const std::optional<std::string> text = redactor_.RedactContent(row.Text(1));
        if (text) update.With(std::string_view(*text), row.Int(0)).Step();
        found_.values += text ? 1 : 0;
      } else if (const auto id = ReferenceIn(row.Text(1))) {
        ++references_[*id];
      } else if (const auto json = Changed(row.Text(1), *shape)) {
        update.With(*json, row.Int(0)).Step();
      }
    }
  }

  void RedactEvents(Statement update) {
    std::map<int64_t, NameJudgement> results;
    for (Statement row = trace_.Prepare("SELECT id, qualname FROM code_objects");
         purpose_ == Purpose::kWholeRule && row.Step();) {
      results[row.Int(0)] = redactor_.JudgeResult(row.Text(1));
    }
    Statement body = trace_.Has(StringRow::kTable)
                         ? trace_.Prepare("SELECT body FROM strings WHERE id = ?")
                         : Statement();
    for (Statement row = trace_.Prepare("SELECT id, kind, code_id, payload FROM events");
         row.Step();) {
      const NameJudgement result =
          row.Text(1) == "RETURN" ? results[row.Int(2)] : NameJudgement::kKeep;
      const std::optional<int64_t> shared = ReferenceIn(row.Text(3));
      std::optional<std::string_view> json;
      if (!shared) {
        json = Changed(row.Text(3), Shape::kPayload, result);
      } else if (result != NameJudgement::kKeep && body.With(*shared).Step()) {
        // Functions with other names may share the text, so this row gets its own.
        json = Changed(body.Text(0), Shape::kPayload, result);
      }
      if (json) update.With(*json, row.Int(0)).Step();
      if (shared) references_[*shared] += json ? 0 : 1;
    }
  }

  void RedactStrings(Statement update) {
    Statement erase = writes_ ? trace_.Prepare("DELETE FROM strings WHERE id = ?") : Statement();
    for (Statement row = trace_.Prepare("SELECT id, body FROM strings"); row.Step();) {
      const auto copies = references_.find(row.Int(0));
      if (copies != references_.end() && copies->second == 0) {
        erase.With(row.Int(0)).Step();
      } else if (const auto json = Changed(row.Text(1), Shape::kPayload, NameJudgement::kKeep,
                                           copies != references_.end() ? copies->second : 1)) {
        update.With(*json, row.Int(0)).Step();
      }
    }
  }

  void Stamp(const RedactionStamp& earlier) {
    RedactionStamp stamp = redactor_.Stamp(
        withheld_, static_cast<uint64_t>(earlier.values.value_or(0)) + found_.values,
        command_digests_);
    if (purpose_ == Purpose::kWholeRule) stamp.by = "retrofit";
    stamp.source_lines = earlier.source_lines;
    if (writes_) PutMeta(trace_, RowsOf(stamp));
  }

  Database& trace_;
  Purpose purpose_;
  bool writes_;
  const Redactor& redactor_;
  CaptureRedactor captures_;
  const RunDetails details_;
  const JsonNode& meta_ = *details_.stored;  // What is not withheld is written back as it was.
  std::map<int64_t, int64_t> references_;    // To each row of `strings`.
  RedactedEnvironment withheld_ = {{}, details_.stamp().env, {}};
  WordDigests command_digests_ = details_.stamp().command;
  StoredRedaction found_;
};

}  // namespace

absl::StatusOr<StoredRedaction> RedactStoredTrace(Database& trace, Database::Mode mode,
                                                  const Redactor& redactor,
                                                  RedactionDialect dialect) {
  return Pass(trace, mode, redactor, dialect, Purpose::kWholeRule).Run();
}

absl::Status WithholdCopies(const std::filesystem::path& trace,
                            std::shared_ptr<const KnownSecrets> secrets,
                            const std::filesystem::path& store_root) {
  std::optional<Database> original(std::in_place, trace, Database::Mode::kRead);
  original->Execute("BEGIN");
  const RedactionStamp stamp = RunDetails::Read(*original).stamp();
  if (!stamp.IsOn()) return original->status();
  Redactor redactor({.enabled = true, .names = {stamp.names, stamp.allow}},
                    stamp.keyed == true ? RedactionKey::Load(store_root) : std::nullopt);
  redactor.Spread(std::move(secrets));
  const auto pass = [&](Database& database, Database::Mode mode) {
    return Pass(database, mode, redactor, {.spares_everyday_words = true}, Purpose::kKnownSecrets)
        .Run();
  };
  const absl::StatusOr<StoredRedaction> found = pass(*original, Database::Mode::kRead);
  original.reset();
  if (!found.ok() || !found->changes) return found.status();
  return RewriteTrace(trace,
                      [&](Database& copy) { return pass(copy, Database::Mode::kWrite).status(); });
}

}  // namespace sensorium::trace
