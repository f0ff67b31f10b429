// Redaction rule v2, as a writer applies it. The word lists and the patterns are the rule: a change
// to any of them needs a new rule name.
//
// A secret is recognised by its name (secret_names.h), its shape (secret_patterns.h) or a name
// beside it in the same text (labelled_secrets.h). Its text is then remembered, so that the copies
// which nothing would recognise can be withheld too (known_secrets.h).

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/trace/redact/known_secrets.h"
#include "query/trace/redact/redaction_key.h"
#include "query/trace/redact/secret_names.h"
#include "query/trace/redact/text_spans.h"
#include "query/trace/run_meta.h"

namespace sensorium::trace {

inline constexpr char kRedactionRule[] = "v2";

// Never stored, even with the rule off.
inline constexpr char kKeyVariable[] = "SENSORIUM_REDACT_KEY";

inline constexpr size_t kEnvironmentHashDigits = 16;

using Environment = std::map<std::string, std::string>;

// This process's environment.
Environment CurrentEnvironment();

struct RedactionSettings {
  // Reads SENSORIUM_NO_REDACT, SENSORIUM_REDACT_NAMES and SENSORIUM_REDACT_ALLOW.
  static RedactionSettings From(const Environment& environment);

  bool enabled = true;
  NameRule names = {};
};

struct RedactedEnvironment {
  Environment values;                                         // For meta.env.
  std::map<std::string, std::optional<std::string>> digests;  // Of those withheld.
  std::string hash;                                           // For meta.env_hash.
};

// Of the words of the driver's command that are withheld, by position.
using WordDigests = std::map<int64_t, MaybeText>;

// For one thread at a time. With the rule off it withholds nothing.
class Redactor {
 public:
  // Uses the store's key, which it creates if there is none, and the knobs in `environment`.
  static Redactor ForStore(const std::filesystem::path& root,
                           const Environment& environment = CurrentEnvironment());

  Redactor(RedactionSettings settings, std::optional<RedactionKey> key)
      : settings_(std::move(settings)), key_(key) {}

  bool enabled() const { return settings_.enabled; }

  // As in NameRule.
  NameJudgement JudgeName(std::string_view name) const;
  NameJudgement JudgePlace(std::string_view place) const;

  // Judges a function's result by the last part of its qualified name.
  NameJudgement JudgeResult(std::string_view qualname) const;

  // The text with each secret in it replaced, or nothing if that would change nothing.
  std::optional<std::string> RedactContent(std::string_view text) const;

  // For source text or a predicate: if it names a secret, it loses its literals too.
  std::optional<std::string> RedactExpression(std::string_view text) const;

  // Whether a number, or the first elements of a sequence of bytes, give away a known secret. The
  // bytes are also judged as text under their name.
  bool IsKnownNumber(std::string_view digits) const { return known_ && known_->Has(digits); }
  bool WithholdsBytes(NameJudgement judgement, std::string_view bytes) const;

  // Redacts the writes to one stream as one text, in place. Returns how many of them changed.
  int64_t RedactStream(const std::vector<std::string*>& writes) const;

  // Also withholds the values of options such as `--password`.
  std::vector<std::string> RedactCommand(const std::vector<std::string>& words) const;
  void NoteWithheldWords(const std::vector<std::string>& command,
                         const std::vector<std::string>& redacted, WordDigests& digests) const;

  // What is left of a variable's value, or nothing if that is all of it.
  std::optional<std::string> RedactVariable(std::string_view name, std::string_view value) const;

  // Is told each text that the caller withholds for its name. It remembers its own finds itself.
  void Remember(std::string_view text) const;
  void RememberNumber(std::string_view digits) const;
  const SecretTexts& remembered() const { return remembered_; }

  // From now on these are withheld wherever they appear.
  void Spread(std::shared_ptr<const KnownSecrets> known) { known_ = std::move(known); }
  void SpreadRemembered() { Spread(std::make_shared<KnownSecrets>(remembered_)); }
  const KnownSecrets* known() const { return known_.get(); }

  // 16 hex digits that stand for a withheld text, or nothing without a key.
  std::optional<std::string> Digest(std::string_view text) const;

  std::optional<std::string> KeyId() const {
    return key_ ? std::optional(key_->Id()) : std::nullopt;
  }

  RedactedEnvironment RedactEnvironment(Environment environment) const;

  // `values` counts the captures withheld.
  RedactionStamp Stamp(const RedactedEnvironment& environment, uint64_t values,
                       const WordDigests& command = {}) const;

 private:
  Spans FindSecrets(std::string_view text, bool with_known = true) const;

  RedactionSettings settings_;
  std::optional<RedactionKey> key_;
  std::shared_ptr<const KnownSecrets> known_;
  mutable SecretTexts remembered_;  // No answer depends on it until it is spread.
};

// A user's words as a log may keep them: also without the secrets of this process's environment,
// and without the literals of a predicate that names a secret.
std::vector<std::string> RedactedForLog(const std::vector<std::string>& words);

}  // namespace sensorium::trace
