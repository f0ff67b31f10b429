#include "query/trace/redact/redaction.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/digest.h"
#include "query/base/json_value.h"
#include "query/trace/qualname.h"
#include "query/trace/redact/labelled_secrets.h"
#include "query/trace/redact/secret_patterns.h"

namespace sensorium::trace {
namespace {

std::string ValueOf(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::set<std::string> ParseNameList(const std::string& list) {
  std::set<std::string> names;
  for (const absl::string_view entry : absl::StrSplit(list, ',')) {
    names.insert(absl::StrJoin(WordsOfName({entry.data(), entry.size()}), ""));
  }
  names.erase("");
  return names;
}

std::optional<std::string> WithMarkers(std::string_view text, Spans spans) {
  if (spans.empty()) return std::nullopt;
  std::string result = std::move(ReplaceSpans(text, std::move(spans), {text.size()}).front());
  return result == text ? std::nullopt : std::optional(std::move(result));
}

// The words at the start of a command that name programs, targets, functions and files.
size_t CountOfNames(const std::vector<std::string>& words) {
  if (words.size() < 2 || words[0] != "cmake-sensorium") return 1;
  return std::ranges::find(words, "--") - words.begin() + (words[1] == "exec" ? 2 : 1);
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
          .names = {ParseNameList(ValueOf(environment, "SENSORIUM_REDACT_NAMES")),
                    ParseNameList(ValueOf(environment, "SENSORIUM_REDACT_ALLOW"))}};
}

Redactor Redactor::ForStore(const std::filesystem::path& root, const Environment& environment) {
  RedactionSettings settings = RedactionSettings::From(environment);
  const auto key = settings.enabled ? RedactionKey::LoadOrCreate(root) : std::nullopt;
  return {std::move(settings), key};
}

NameJudgement Redactor::JudgeName(std::string_view name) const {
  return enabled() ? settings_.names.Judge(name) : NameJudgement::kKeep;
}

NameJudgement Redactor::JudgeResult(std::string_view qualname) const {
  const std::string plain = WithoutTemplateArguments(qualname);
  const size_t separator = plain.find_last_of(":.");
  return JudgeName(separator == std::string::npos ? plain : plain.substr(separator + 1));
}

NameJudgement Redactor::JudgePlace(std::string_view place) const {
  return enabled() ? settings_.names.JudgePlace(place) : NameJudgement::kKeep;
}

void Redactor::Remember(std::string_view text) const {
  text = SpreadPartOf(text);
  if (!text.empty() && !remembered_.contains(text)) remembered_.emplace(text);
}

// A round number, as a limit or a time-out is, would be found in unrelated places.
void Redactor::RememberNumber(std::string_view digits) const {
  uint64_t number = 0;
  if (!absl::SimpleAtoi({digits.data(), digits.size()}, &number) || number % 1000 == 0) return;
  if (std::min(std::popcount(number), std::popcount(number + 1)) > 2) Remember(digits);
}

Spans Redactor::FindSecrets(std::string_view text, bool with_known) const {
  if (!enabled()) return {};
  PatternMatches matches = MatchSecretPatterns(text);
  Spans spans = std::move(matches.secrets);
  FindLabelledValues(settings_.names, text, spans);
  for (const AssertionReport& report : matches.assertions)
    FindAssertedValues(settings_.names, report, spans);
  for (const std::string_view span : spans) {
    Remember(span);
    if (span.find('\\') != std::string_view::npos) Remember(Unescaped(span));
  }
  if (with_known && known_ != nullptr) known_->Find(text, spans);
  return spans;
}

std::optional<std::string> Redactor::RedactContent(std::string_view text) const {
  return WithMarkers(text, FindSecrets(text));
}

std::optional<std::string> Redactor::RedactExpression(std::string_view text) const {
  Spans literals;
  if (enabled()) FindComparedLiterals(settings_.names, text, literals);
  Spans spans = FindSecrets(text);
  for (const std::string_view literal : literals) {
    spans.push_back(literal);
    std::ranges::all_of(literal, absl::ascii_isdigit) ? RememberNumber(literal)
                                                      : Remember(Unescaped(literal));
  }
  return WithMarkers(text, std::move(spans));
}

bool Redactor::WithholdsBytes(NameJudgement judgement, std::string_view bytes) const {
  return WithholdsText(judgement, bytes) || (known_ && known_->HasOneThatStartsLike(bytes));
}

int64_t Redactor::RedactStream(const std::vector<std::string*>& writes) const {
  std::string whole;
  std::vector<size_t> ends;
  ends.reserve(writes.size());
  for (const std::string* write : writes) ends.push_back(whole.append(*write).size());
  Spans spans = FindSecrets(whole);
  if (spans.empty()) return 0;
  int64_t changed = 0;
  for (size_t index = 0; std::string & piece : ReplaceSpans(whole, std::move(spans), ends)) {
    changed += piece != *writes[index] ? 1 : 0;
    *writes[index++] = std::move(piece);
  }
  return changed;
}

std::vector<std::string> Redactor::RedactCommand(const std::vector<std::string>& words) const {
  std::vector<std::string> redacted = words;
  const size_t names = CountOfNames(words);
  for (size_t at = 0; enabled() && at < words.size(); ++at) {
    Spans options;
    FindSecretOptions(settings_.names, at == 0 ? std::string_view() : words[at - 1], words[at],
                      options);
    for (const std::string_view value : options) Remember(value);
    Spans spans = FindSecrets(words[at], /*with_known=*/at >= names);
    spans.insert(spans.end(), options.begin(), options.end());
    redacted[at] = WithMarkers(words[at], std::move(spans)).value_or(words[at]);
  }
  return redacted;
}

std::optional<std::string> Redactor::Digest(std::string_view text) const {
  if (!key_) return std::nullopt;
  return key_->Digest(text);
}

std::optional<std::string> Redactor::RedactVariable(std::string_view name,
                                                    std::string_view value) const {
  if (JudgeName(name) == NameJudgement::kKeep) return RedactContent(value);
  Remember(value);
  FindSecrets(value, /*with_known=*/false);  // The password in a DSN is one by itself.
  return value == kRedactedMarker ? std::nullopt : std::optional<std::string>(kRedactedMarker);
}

RedactedEnvironment Redactor::RedactEnvironment(Environment environment) const {
  RedactedEnvironment redacted;
  environment.erase(kKeyVariable);
  for (const auto& [name, value] : environment) redacted.values[AsDumped(name)] = AsDumped(value);
  std::string lines;
  for (auto& [name, value] : redacted.values) {
    if (std::optional<std::string> rest = RedactVariable(name, value))
      redacted.digests[name] = Digest(std::exchange(value, *std::move(rest)));
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", name, "=", value);
  }
  redacted.hash = Sha256Hex(lines).substr(0, kEnvironmentHashDigits);
  return redacted;
}

void Redactor::NoteWithheldWords(const std::vector<std::string>& command,
                                 const std::vector<std::string>& redacted,
                                 WordDigests& digests) const {
  for (size_t at = 0; at < command.size(); ++at) {
    if (redacted[at] != command[at]) digests.try_emplace(at, Digest(command[at]));
  }
}

RedactionStamp Redactor::Stamp(const RedactedEnvironment& environment, uint64_t values,
                               const WordDigests& command) const {
  RedactionStamp stamp;
  stamp.rule = kRedactionRule;
  stamp.mode = enabled() ? "on" : "off";
  if (!enabled()) return stamp;
  stamp.keyed = key_.has_value();
  stamp.key_id = KeyId();
  stamp.env = environment.digests;
  stamp.names = settings_.names.extra_names;
  stamp.allow = settings_.names.allowed_names;
  stamp.by = "converter";
  stamp.values = values;
  if (!command.empty()) stamp.command = command;
  return stamp;
}

std::vector<std::string> RedactedForLog(const std::vector<std::string>& words) {
  const Environment environment = CurrentEnvironment();
  const NameRule names = RedactionSettings::From(environment).names;
  Redactor redactor({.enabled = true, .names = names}, std::nullopt);
  for (const auto& [name, value] : environment) redactor.RedactVariable(name, value);
  std::vector<std::string> command = {""};  // So that no word is taken for the program's name.
  command.insert(command.end(), words.begin(), words.end());
  redactor.RedactCommand(command);
  redactor.SpreadRemembered();
  command = redactor.RedactCommand(command);
  for (std::string& word : command) word = redactor.RedactExpression(word).value_or(word);
  return {command.begin() + 1, command.end()};
}

}  // namespace sensorium::trace
