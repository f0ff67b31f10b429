#include "query/trace/retrofit.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/trace/meta.h"

namespace sensorium::trace {
namespace {

using Shape = CaptureRedactor::Shape;

constexpr size_t kEnvironmentHashDigits = 16;

std::string AsJson(const Environment& environment, const char* comma, const char* colon,
                   JsonAlphabet alphabet) {
  std::string json = "{";
  for (const auto& [name, value] : environment) {
    if (json.size() > 1) json += comma;
    AppendJsonString(name, json, alphabet);
    AppendJsonString(value, json += colon, alphabet);
  }
  return json + "}";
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
                                     AsJson(environment, ", ", ": ", JsonAlphabet::kAscii),
                                     AsJson(environment, ",", ":", JsonAlphabet::kAscii)};
  for (std::string& text : hashes) text = Sha256Hex(text).substr(0, kEnvironmentHashDigits);
  return hashes;
}

class Pass {
 public:
  Pass(Database& trace, Database::Mode mode, const Redactor& redactor, RedactionDialect dialect)
      : trace_(trace),
        writes_(mode == Database::Mode::kWrite),
        redactor_(redactor),
        captures_(redactor, dialect),
        meta_(Meta::Read(trace, Meta::Extent::kWhole)) {
    for (Statement row = trace.Prepare("SELECT name FROM sqlite_master WHERE type = 'table'");
         row.Step();) {
      tables_.emplace(row.Text(0));
    }
  }

  absl::StatusOr<RetrofitFindings> Run() && {
    const Meta stamp = meta_["redaction"];
    const bool is_stamped = stamp["mode"].Text() == "on";
    if (absl::Status status = is_stamped ? CheckStamp(stamp) : absl::OkStatus(); !status.ok())
      return status;
    if (absl::Status status = RedactEnvironment(); !status.ok()) return status;
    RedactMeta();
    RedactEvents();
    RedactColumn("cpp_failure_frames", "payload", Shape::kPayload);
    RedactStrings();
    RedactColumn("frames", "unwind_exc", Shape::kException);
    RedactColumn("cpp_statements", "detail", Shape::kTexts);
    RedactColumn("cpp_failures", "text", std::nullopt);
    RedactColumn("output", "data", std::nullopt);
    found_.changes = !is_stamped || found_.values > 0 || !found_.variables.empty();
    if (found_.changes) Stamp(stamp);
    if (!trace_.status().ok()) return trace_.status();
    return std::move(found_);
  }

 private:
  absl::Status CheckStamp(const Meta& stamp) const {
    if (stamp["rule"].Text() != "v1") {
      return absl::FailedPreconditionError(absl::StrCat("it was redacted under rule ",
                                                        stamp["rule"].Describe(),
                                                        ", and this sensorium knows only v1"));
    }
    if (stamp["keyed"].IsTrue() && stamp["key_id"].Text() != redactor_.KeyId()) {
      return absl::FailedPreconditionError(
          absl::StrCat("its digests are under another key (", stamp["key_id"].Describe(),
                       ") than this store's, and the two would not compare; redact it in the store "
                       "that recorded it"));
    }
    return absl::OkStatus();
  }

  void SetMeta(std::string_view key, std::string_view json) {
    if (writes_) trace_.Prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)").With(key, json).Step();
  }

  absl::Status RedactEnvironment() {
    for (const auto& [name, digest] : meta_["redaction"]["env"].Members())
      withheld_.digests[name] = digest.Text();
    if (!meta_["env"].IsObject()) return absl::OkStatus();
    Environment environment;
    for (const auto& [name, value] : meta_["env"].Members()) environment[name] = value.Describe();
    const std::vector<std::string> hashes = EnvironmentHashes(environment);
    const auto formula = std::ranges::find(hashes, meta_["env_hash"].Text());
    if (formula == hashes.end() && meta_["env_hash"].IsPresent()) {
      return absl::FailedPreconditionError(
          "its env_hash does not reproduce from its stored environment, so it cannot be "
          "recomputed");
    }
    if (environment.erase(kKeyVariable) > 0) found_.variables.emplace_back(kKeyVariable);
    for (auto& [name, value] : environment) {
      if (value == kRedactedMarker || redactor_.JudgeName(name) == NameJudgement::kKeep) continue;
      withheld_.digests[name] = redactor_.Digest(std::exchange(value, kRedactedMarker));
      found_.variables.push_back(name);
    }
    if (found_.variables.empty()) return absl::OkStatus();
    SetMeta("env", AsJson(environment, ",", ":", JsonAlphabet::kUnicode));
    if (formula != hashes.end()) {
      SetMeta("env_hash", '"' + EnvironmentHashes(environment)[formula - hashes.begin()] + '"');
    }
    return absl::OkStatus();
  }

  void RedactMeta() {
    constexpr std::pair<const char*, Shape> kKeys[] = {
        {"uncaught", Shape::kException},
        {"unhandled_rejections", Shape::kException},
        {"children", Shape::kTexts},
        {"failure_context", Shape::kTexts},
        {"refocus_licence_reasons", Shape::kTexts},  // They may quote a line of output.
    };
    for (const auto& [key, shape] : kKeys) {
      if (const auto json = Changed(meta_[key].Json(), shape)) SetMeta(key, *json);
    }
  }

  // Counts what it withholds as `copies` stored values each.
  std::optional<std::string_view> Changed(std::string_view json, Shape shape,
                                          NameJudgement result = NameJudgement::kKeep,
                                          int64_t copies = 1) {
    if (json.empty()) return std::nullopt;
    const auto redacted = captures_.Redact(json, shape, result);
    if (!redacted) trace_.ReportDamage("it holds a row that is not JSON");
    if (!redacted || redacted->values == 0) return std::nullopt;
    found_.values += redacted->values * copies;
    return redacted->json;
  }

  Statement UpdateOf(const std::string& table, const std::string& column) {
    return writes_ ? trace_.Prepare(
                         absl::StrCat("UPDATE ", table, " SET ", column, " = ? WHERE rowid = ?"))
                   : Statement();
  }

  static std::optional<int64_t> ReferenceIn(std::string_view payload) {
    if (!payload.starts_with('#')) return std::nullopt;
    int64_t id = 0;
    std::from_chars(payload.begin() + 1, payload.end(), id);
    return id;
  }

  // Without a shape, the column holds plain text.
  void RedactColumn(const std::string& table, const std::string& column,
                    std::optional<Shape> shape) {
    if (!tables_.contains(table)) return;
    Statement update = UpdateOf(table, column);
    for (Statement row = trace_.Prepare(absl::StrCat("SELECT rowid, ", column, " FROM ", table,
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

  void RedactEvents() {
    std::map<int64_t, NameJudgement> results;
    for (Statement row = trace_.Prepare("SELECT id, qualname FROM code_objects"); row.Step();) {
      results[row.Int(0)] = redactor_.JudgeResult(row.Text(1));
    }
    Statement update = UpdateOf("events", "payload");
    Statement body = tables_.contains("strings")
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

  void RedactStrings() {
    if (!tables_.contains("strings")) return;
    Statement update = UpdateOf("strings", "body");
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

  void Stamp(const Meta& earlier) {
    nlohmann::json stamp = redactor_.Stamp(
        withheld_, static_cast<uint64_t>(earlier["values"].Int().value_or(0)) + found_.values);
    stamp["by"] = "retrofit";
    SetMeta("redaction", stamp.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  Database& trace_;
  bool writes_;
  const Redactor& redactor_;
  CaptureRedactor captures_;
  Meta meta_;
  std::set<std::string> tables_;
  std::map<int64_t, int64_t> references_;  // To each row of `strings`.
  RedactedEnvironment withheld_;
  RetrofitFindings found_;
};

}  // namespace

absl::StatusOr<RetrofitFindings> Retrofit(Database& trace, Database::Mode mode,
                                          const Redactor& redactor, RedactionDialect dialect) {
  return Pass(trace, mode, redactor, dialect).Run();
}

}  // namespace sensorium::trace
