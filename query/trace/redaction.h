// Redaction rule v1, as a writer applies it. The word list and the patterns are the rule: a change
// to either needs a new rule name.

#ifndef QUERY_TRACE_REDACTION_H_
#define QUERY_TRACE_REDACTION_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "query/trace/redaction_key.h"

namespace sensorium::trace {

inline constexpr char kRedactedMarker[] = "<redacted>";

// Never stored, even with the rule off.
inline constexpr char kKeyVariable[] = "SENSORIUM_REDACT_KEY";

using Environment = std::map<std::string, std::string>;

// This process's environment.
Environment CurrentEnvironment();

struct RedactionSettings {
  // Reads SENSORIUM_NO_REDACT, SENSORIUM_REDACT_NAMES and SENSORIUM_REDACT_ALLOW.
  static RedactionSettings From(const Environment& environment);

  bool enabled = true;
  std::set<std::string> extra_names;  // Normalised, as are the allowed ones.
  std::set<std::string> allowed_names;
};

enum class NameJudgement : uint8_t {
  kKeep,
  kWithholdText,  // An everyday word such as `token`: numbers and structure stay readable.
  kWithholdAll,
};

struct RedactedEnvironment {
  Environment values;                                         // For meta.env.
  std::map<std::string, std::optional<std::string>> digests;  // Of those withheld.
  std::string hash;                                           // For meta.env_hash.
};

// Immutable, so any number of threads may share one. With the rule off it withholds nothing.
class Redactor {
 public:
  // Uses the store's key, which it creates if there is none, and the knobs in `environment`.
  static Redactor ForStore(const std::filesystem::path& root,
                           const Environment& environment = CurrentEnvironment());

  Redactor(RedactionSettings settings, std::optional<RedactionKey> key)
      : settings_(std::move(settings)), key_(key) {}

  bool enabled() const { return settings_.enabled; }

  // Judges the name of an argument, a local, a field or a map key. It allocates: where a name
  // recurs, keep the answer.
  NameJudgement JudgeName(std::string_view name) const;

  // Judges a function's result by the last part of its qualified name.
  NameJudgement JudgeResult(std::string_view qualname) const;

  // Judges a written place such as `cfg->token` or `m["password"]` by its last name and the keys
  // after that, or by an earlier one if all that it holds is withheld.
  NameJudgement JudgePlace(std::string_view place) const;

  // The text with each secret-shaped span replaced, or nothing if that would change nothing.
  std::optional<std::string> RedactContent(std::string_view text) const;

  // 16 hex digits that stand for a withheld text, or nothing without a key.
  std::optional<std::string> Digest(std::string_view text) const;

  std::optional<std::string> KeyId() const {
    return key_ ? std::optional(key_->Id()) : std::nullopt;
  }

  RedactedEnvironment RedactEnvironment(Environment environment) const;

  // The object for meta.redaction. `values` counts the captures withheld.
  nlohmann::json Stamp(const RedactedEnvironment& environment, uint64_t values) const;

 private:
  RedactionSettings settings_;
  std::optional<RedactionKey> key_;
};

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_REDACTION_H_
