#include "query/trace/redact/secret_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/words.h"

namespace sensorium::trace {
namespace {

struct SecretWord {
  std::string_view word;
  // For an everyday word: those that make it a credential, besides kServiceWords.
  const char* companions = nullptr;
  bool counts_alone = true;
};

constexpr char kServiceWords[] =
    " ACCESS ACCOUNT ADMIN API APP AWS AZURE CLIENT CSRF DEPLOY GITHUB GITLAB LOGIN OAUTH OAUTH2"
    " SECURE SECURITY SERVICE SESSION SLACK SSH STRIPE VAULT WEBHOOK XSRF ";

constexpr SecretWord kSecretWords[] = {
    {"KEY",
     " AES CIPHER CRYPTO DECRYPT DECRYPTION ENCRYPT ENCRYPTION GPG HMAC LICENCE LICENSE MASTER PGP"
     " PRIV PRIVATE RSA SIGNING SSL TLS ",
     false},
    {"TOKEN", " BOT CI NPM OTP PERSONAL PRIVATE REFRESH RESET USER "},
    {"PASS", " CODE DATABASE DB FTP LDAP MAIL MYSQL PHRASE PROXY REDIS ROOT SMTP USER WIFI WORD "},
    {"PRIVATE", " PEM "},
    {"SIGNATURE", " HMAC "},
    {"COOKIE", " HTTP "},
    {"PWD", nullptr, false},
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

NameJudgement JudgeAmong(const SecretWord& secret, const std::vector<std::string>& words) {
  if (secret.companions == nullptr) return NameJudgement::kWithholdAll;
  const bool is_credential = std::ranges::any_of(words, [&](const std::string& word) {
    const std::string spaced = absl::StrCat(" ", word, " ");
    return absl::StrContains(secret.companions, spaced) || absl::StrContains(kServiceWords, spaced);
  });
  return is_credential ? NameJudgement::kWithholdText : NameJudgement::kWithholdCredential;
}

// Whether a new word begins at `at`, as in api|Key and HTTP|Token.
bool StartsCamelWord(std::string_view name, size_t at) {
  if (!absl::ascii_isupper(name[at])) return false;
  return !absl::ascii_isupper(name[at - 1]) ||
         (at + 1 < name.size() && absl::ascii_islower(name[at + 1]));
}

// Words and numbers stay with one kind of character for long, and generated text does not. So a run
// without blanks or brackets is a credential if it keeps changing between digits, small letters and
// capitals, or has a long stretch that mixes letters with digits, or is spelled as passwords are.
bool RunLooksLikeCredential(std::string_view run) {
  constexpr size_t kShortestPassword = 8;
  constexpr size_t kShortestGenerated = 12;
  constexpr size_t kFewestChanges = 4;
  constexpr size_t kLongestMeanWord = 5;
  constexpr size_t kLongStretch = 20;
  if (run.size() < kShortestPassword) return false;
  size_t changes = 0;
  size_t stretch = 1;
  bool stretch_is_mixed = false;
  for (size_t at = 1; at < run.size(); ++at) {
    if (!absl::ascii_isalnum(run[at - 1]) || !absl::ascii_isalnum(run[at])) {
      stretch = 1;
      stretch_is_mixed = false;
      continue;
    }
    const bool crosses = absl::ascii_isdigit(run[at - 1]) != absl::ascii_isdigit(run[at]);
    changes += crosses || StartsCamelWord(run, at) ? 1 : 0;
    stretch_is_mixed |= crosses;
    if (++stretch >= kLongStretch && stretch_is_mixed) return true;
  }
  const bool has_digit = std::ranges::any_of(run, absl::ascii_isdigit);
  // CamelCase has no digits, and short words only in a short name.
  const size_t weight = kLongestMeanWord - (has_digit ? 0 : run.size() > kLongStretch ? 1 : 2);
  if (run.size() >= kShortestGenerated && changes >= kFewestChanges &&
      changes * weight >= static_cast<size_t>(std::ranges::count_if(run, absl::ascii_isalnum))) {
    return true;
  }
  return has_digit && std::ranges::any_of(run, absl::ascii_islower) &&
         std::ranges::any_of(run, absl::ascii_isupper) &&
         run.find_first_of("!@#$%", 1) != std::string_view::npos;
}

}  // namespace

bool LooksLikeCredential(std::string_view text) {
  const auto ends_run = [](char c) {
    return !absl::ascii_isalnum(c) && std::string_view("_-+/.!@#$%").find(c) == std::string::npos;
  };
  while (!text.empty()) {
    const auto size = static_cast<size_t>(std::ranges::find_if(text, ends_run) - text.begin());
    if (RunLooksLikeCredential(text.substr(0, size))) return true;
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return false;
}

bool WithholdsText(NameJudgement judgement, std::string_view text) {
  return judgement == NameJudgement::kWithholdCredential ? LooksLikeCredential(text)
                                                         : judgement != NameJudgement::kKeep;
}

std::vector<std::string> WordsOfName(std::string_view name) {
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

NameJudgement NameRule::Judge(std::string_view name) const {
  const std::vector<std::string> words = WordsOfName(name);
  const std::string normalised = absl::StrJoin(words, "");
  if (allowed_names.contains(normalised)) return NameJudgement::kKeep;
  if (extra_names.contains(normalised) || normalised == "PGPASSWORD")
    return NameJudgement::kWithholdAll;
  NameJudgement strictest = NameJudgement::kKeep;
  for (const std::string& word : words) {
    for (const SecretWord& secret : kSecretWords) {
      if (word == secret.word && (secret.counts_alone || words.size() > 1))
        strictest = std::max(strictest, JudgeAmong(secret, words));
    }
  }
  return strictest;
}

NameJudgement NameRule::JudgePlace(std::string_view place) const {
  NameJudgement judgement = NameJudgement::kKeep;
  for (int brackets = 0; !place.empty() && judgement != NameJudgement::kWithholdAll;) {
    size_t size = std::ranges::find_if_not(place, text::IsNameByte) - place.begin();
    if (place.front() == '"') {
      for (size = 1; size < place.size() && place[size] != '"';)
        size += place[size] == '\\' ? 2 : 1;
      judgement = std::max(judgement, Judge(place.substr(0, ++size)));
    } else if (size == 0) {
      brackets += static_cast<int>(place.front() == '[') - static_cast<int>(place.front() == ']');
    } else if (brackets == 0 && !place.substr(size).starts_with("::")) {
      judgement = Judge(place.substr(0, size));
    }
    place.remove_prefix(std::clamp<size_t>(size, 1, place.size()));
  }
  return judgement;
}

NameJudgement NameRule::JudgeLabel(std::string_view name) const {
  if (name.empty()) return NameJudgement::kKeep;
  const char last = absl::ascii_toupper(name.back());
  const auto* secret = std::ranges::find_if(kSecretWords, [&](const SecretWord& one) {
    return one.word.back() == last &&
           absl::EndsWithIgnoreCase({name.data(), name.size()}, {one.word.data(), one.word.size()});
  });
  const bool ends_in_secret = secret != std::end(kSecretWords);
  if (!ends_in_secret && extra_names.empty()) return NameJudgement::kKeep;
  const std::string normalised = absl::StrJoin(WordsOfName(name), "");
  if (allowed_names.contains(normalised)) return NameJudgement::kKeep;
  if (!ends_in_secret && !extra_names.contains(normalised)) return NameJudgement::kKeep;
  // Connection strings have `Pwd=` and `sslpassword=`, and queries `key=`.
  if (normalised == "PWD" || normalised.ends_with("PASSWORD")) return NameJudgement::kWithholdAll;
  return std::max(Judge(name),
                  normalised == "KEY" ? NameJudgement::kWithholdCredential : NameJudgement::kKeep);
}

}  // namespace sensorium::trace
