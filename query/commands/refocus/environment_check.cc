// The licence's check of environment variables. It prints names and never a value.

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/commands/refocus/licence.h"
#include "query/trace/redact/redaction_key.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostVariablesNamed = 40;
constexpr std::array<std::string_view, 4> kNotCompared = {"_", "OLDPWD", "PWD", "SHLVL"};
constexpr std::array<std::string_view, 14> kSessionSet = {"DBUS_SESSION_BUS_ADDRESS",
                                                          "XDG_SESSION_ID",
                                                          "TERM_SESSION_ID",
                                                          "WINDOWID",
                                                          "TMUX",
                                                          "TMUX_PANE",
                                                          "SSH_AGENT_PID",
                                                          "SSH_AUTH_SOCK",
                                                          "SSH_CLIENT",
                                                          "SSH_CONNECTION",
                                                          "SSH_TTY",
                                                          "INVOCATION_ID",
                                                          "JOURNAL_STREAM",
                                                          "SYSTEMD_EXEC_PID"};

bool IsCompared(const std::string& name) {
  return std::ranges::count(kNotCompared, name) == 0 && !name.starts_with("SENSORIUM_");
}

bool BelongsToSession(const std::string& name) {
  return std::ranges::count(kSessionSet, name) != 0 || name.starts_with("CLAUDE_CODE_");
}

enum class Outcome : uint8_t { kSame, kDiffers, kUnkeyed, kDifferentKeys };

// A value as a trace holds it: plain text, or a digest under some key.
struct StoredVariable {
  static StoredVariable In(const trace::RunDetails& run, const std::string& name) {
    const trace::RedactionStamp& stamp = run.stamp();
    if (!stamp.env.contains(name)) return {false, run.env.at(name), std::nullopt};
    return {true, stamp.env.at(name), stamp.key_id};
  }

  bool is_digest;
  std::optional<std::string> text;
  std::optional<std::string> key_id;
};

Outcome Compare(StoredVariable one, StoredVariable other,
                const std::optional<trace::RedactionKey>& store_key) {
  if (!one.is_digest) std::swap(one, other);
  if (one.is_digest) {
    if (!one.text || !one.key_id || (other.is_digest && !other.text)) return Outcome::kUnkeyed;
    if (!other.is_digest && store_key) {
      other = {true, store_key->Digest(other.text.value_or("")), store_key->Id()};
    }
    if (one.key_id != other.key_id) return Outcome::kDifferentKeys;
  }
  return one.text == other.text ? Outcome::kSame : Outcome::kDiffers;
}

}  // namespace

void CheckEnvironment(const trace::Store& store, const trace::RunDetails& original,
                      const trace::RunDetails& rerun, Licence& licence) {
  licence.exempt.push_back(absl::StrCat(
      "variables not compared: ", absl::StrJoin(kNotCompared, ", ", absl::StreamFormatter()),
      ", SENSORIUM_*"));
  if (!original.env.is_recorded || !rerun.env.is_recorded) {
    licence.reasons.emplace_back("no environment was recorded to compare");
    return;
  }
  const std::optional<trace::RedactionKey> store_key = trace::RedactionKey::Load(store.root());
  std::set<std::string> names;
  for (const trace::RunDetails* run : {&original, &rerun}) {
    for (const auto& [name, value] : run->env) names.insert(name);
  }
  std::erase_if(names, std::not_fn(IsCompared));

  int64_t same = 0;
  std::vector<std::string> differing;
  std::vector<std::string> of_session;
  std::vector<std::string> unverifiable;
  for (const std::string& name : names) {
    const bool was = original.env.contains(name);
    const bool is = rerun.env.contains(name);
    const Outcome outcome = was && is ? Compare(StoredVariable::In(original, name),
                                                StoredVariable::In(rerun, name), store_key)
                                      : Outcome::kDiffers;
    if (outcome == Outcome::kSame) {
      ++same;
    } else if (outcome != Outcome::kDiffers) {
      unverifiable.push_back(name +
                             (outcome == Outcome::kUnkeyed ? " (unkeyed)" : " (different keys)"));
    } else {
      const char* how = was && is ? "" : was ? " (vanished)" : " (appeared)";
      (BelongsToSession(name) ? of_session : differing).push_back(name + how);
    }
  }
  if (!of_session.empty()) {
    licence.exempt.push_back(
        absl::StrCat("session set 1: ", of_session.size(),
                     " variable(s) differ: ", text::ShortList(of_session, kMostVariablesNamed)));
  }
  if (!unverifiable.empty()) {
    licence.unverifiable.push_back("redacted variable(s): " +
                                   text::ShortList(unverifiable, kMostVariablesNamed));
  }
  if (differing.empty()) {
    licence.verified.push_back(absl::StrCat(same, " environment variable(s) compared and equal"));
  } else {
    licence.reasons.push_back(absl::StrCat(differing.size(), " environment variable(s) differ: ",
                                           text::ShortList(differing, kMostVariablesNamed)));
  }
}

}  // namespace sensorium::query
