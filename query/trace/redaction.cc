#include "query/trace/redaction.h"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/trace/qualname.h"
#include "query/trace/secret_patterns.h"

namespace sensorium::trace {
namespace {

constexpr size_t kEnvironmentHashDigits = 16;

struct SecretWord {
  std::string_view word;
  NameJudgement judgement = NameJudgement::kWithholdAll;
  bool counts_alone = true;
};

constexpr SecretWord kSecretWords[] = {
    {"KEY", NameJudgement::kWithholdText, false},
    {"TOKEN", NameJudgement::kWithholdText},
    {"PASS", NameJudgement::kWithholdText},
    {"PRIVATE", NameJudgement::kWithholdText},
    {"SIGNATURE", NameJudgement::kWithholdText},
    {"COOKIE", NameJudgement::kWithholdText},
    {"PWD", NameJudgement::kWithholdAll, false},
    {"ACCESSKEY"},
    {"APIKEY"},
    {"AUTH"},
    {"AUTHORIZATION"},
    {"AUTHTOKEN"},
    {"BEARER"},
    {"COOKIES"},
    {"CREDENTIAL"},
    {"CREDENTIALS"},
    {"CREDS"},
    {"DSN"},
    {"JWT"},
    {"PASSPHRASE"},
    {"PASSWD"},
    {"PASSWORD"},
    {"SECRET"},
    {"SECRETKEY"},
    {"SECRETS"},
};

// Whether a new word begins at `at`, as in api|Key and HTTP|Token.
bool StartsCamelWord(std::string_view name, size_t at) {
  if (!absl::ascii_isupper(name[at])) return false;
  return !absl::ascii_isupper(name[at - 1]) ||
         (at + 1 < name.size() && absl::ascii_islower(name[at + 1]));
}

std::vector<std::string> SplitIntoWords(std::string_view name) {
  std::vector<std::string> words;
  for (size_t at = 0; at < name.size(); ++at) {
    if (!absl::ascii_isalnum(name[at])) continue;
    if (at == 0 || !absl::ascii_isalnum(name[at - 1]) || StartsCamelWord(name, at)) {
      words.emplace_back();
    }
    words.back() += absl::ascii_toupper(name[at]);
  }
  return words;
}

std::string ValueOf(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::set<std::string> ParseNameList(const std::string& list) {
  std::set<std::string> names;
  for (const absl::string_view entry : absl::StrSplit(list, ',')) {
    names.insert(absl::StrJoin(SplitIntoWords({entry.data(), entry.size()}), ""));
  }
  names.erase("");
  return names;
}

// JSON has no place for bytes that are not UTF-8, and the hash must be of what it does hold.
std::string AsStored(const std::string& text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return text;
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

nlohmann::json OrNull(const std::optional<std::string>& text) {
  return text ? nlohmann::json(*text) : nlohmann::json();
}

}  // namespace

Environment CurrentEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return environment;
}

RedactionSettings RedactionSettings::From(const Environment& environment) {
  const std::string off = ValueOf(environment, "SENSORIUM_NO_REDACT");
  return {.enabled = off.empty() || off == "0",
          .extra_names = ParseNameList(ValueOf(environment, "SENSORIUM_REDACT_NAMES")),
          .allowed_names = ParseNameList(ValueOf(environment, "SENSORIUM_REDACT_ALLOW"))};
}

Redactor Redactor::ForStore(const std::filesystem::path& root, const Environment& environment) {
  RedactionSettings settings = RedactionSettings::From(environment);
  const auto key = settings.enabled ? RedactionKey::LoadOrCreate(root) : std::nullopt;
  return {std::move(settings), key};
}

NameJudgement Redactor::JudgeName(std::string_view name) const {
  if (!enabled()) return NameJudgement::kKeep;
  const std::vector<std::string> words = SplitIntoWords(name);
  const std::string normalised = absl::StrJoin(words, "");
  if (settings_.allowed_names.contains(normalised)) return NameJudgement::kKeep;
  if (settings_.extra_names.contains(normalised) || normalised == "PGPASSWORD") {
    return NameJudgement::kWithholdAll;
  }
  NameJudgement strictest = NameJudgement::kKeep;
  for (const std::string& word : words) {
    for (const SecretWord& secret : kSecretWords) {
      if (word == secret.word && (secret.counts_alone || words.size() > 1)) {
        strictest = std::max(strictest, secret.judgement);
      }
    }
  }
  return strictest;
}

NameJudgement Redactor::JudgeResult(std::string_view qualname) const {
  const std::string plain = WithoutTemplateArguments(qualname);
  const size_t separator = plain.find_last_of(":.");
  return JudgeName(separator == std::string::npos ? plain : plain.substr(separator + 1));
}

NameJudgement Redactor::JudgePlace(std::string_view place) const {
  const auto is_in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80) != 0;
  };
  NameJudgement judgement = NameJudgement::kKeep;
  for (int brackets = 0; !place.empty() && judgement != NameJudgement::kWithholdAll;) {
    size_t size = std::ranges::find_if_not(place, is_in_name) - place.begin();
    if (place.front() == '"') {
      for (size = 1; size < place.size() && place[size] != '"';)
        size += place[size] == '\\' ? 2 : 1;
      judgement = std::max(judgement, JudgeName(place.substr(0, ++size)));
    } else if (size == 0) {
      brackets += static_cast<int>(place.front() == '[') - static_cast<int>(place.front() == ']');
    } else if (brackets == 0 && !place.substr(size).starts_with("::")) {
      judgement = JudgeName(place.substr(0, size));
    }
    place.remove_prefix(std::clamp<size_t>(size, 1, place.size()));
  }
  return judgement;
}

std::optional<std::string> Redactor::RedactContent(std::string_view text) const {
  return enabled() ? ReplaceSecretPatterns(text, kRedactedMarker) : std::nullopt;
}

std::optional<std::string> Redactor::Digest(std::string_view text) const {
  if (!key_) return std::nullopt;
  return key_->Digest(text);
}

RedactedEnvironment Redactor::RedactEnvironment(Environment environment) const {
  RedactedEnvironment redacted;
  environment.erase(kKeyVariable);
  for (const auto& [name, value] : environment) redacted.values[AsStored(name)] = AsStored(value);
  std::string lines;
  for (auto& [name, value] : redacted.values) {
    if (JudgeName(name) != NameJudgement::kKeep) {
      redacted.digests[name] = Digest(value);
      value = kRedactedMarker;
    }
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", name, "=", value);
  }
  redacted.hash = Sha256Hex(lines).substr(0, kEnvironmentHashDigits);
  return redacted;
}

nlohmann::json Redactor::Stamp(const RedactedEnvironment& environment, uint64_t values) const {
  if (!enabled()) return {{"rule", "v1"}, {"mode", "off"}};
  nlohmann::json digests = nlohmann::json::object();
  for (const auto& [name, digest] : environment.digests) digests[name] = OrNull(digest);
  return {{"rule", "v1"},
          {"mode", "on"},
          {"keyed", key_.has_value()},
          {"key_id", key_ ? nlohmann::json(key_->Id()) : nlohmann::json()},
          {"env", std::move(digests)},
          {"names", settings_.extra_names},
          {"allow", settings_.allowed_names},
          {"by", "converter"},
          {"values", values}};
}

}  // namespace sensorium::trace
