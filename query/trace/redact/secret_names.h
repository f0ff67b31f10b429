// The name half of redaction rule v2: which names say that they hold a secret.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::trace {

// What a name withholds among a C or C++ program's values. Elsewhere, as in the environment,
// anything but kKeep withholds all.
enum class NameJudgement : uint8_t {
  kKeep,
  kWithholdCredential,  // An everyday word, as in `token`: only text that looks like a credential.
  kWithholdText,        // One that a word beside it makes a credential, as in `api_key`: any text.
  kWithholdAll,
};

bool LooksLikeCredential(std::string_view text);
bool WithholdsText(NameJudgement judgement, std::string_view text);

// In upper case: `apiKey` and `api_key` both have API and KEY.
std::vector<std::string> WordsOfName(std::string_view name);

struct NameRule {
  // Judges the name of an argument, a local, a field or a map key. It allocates: where a name
  // recurs, keep the answer.
  NameJudgement Judge(std::string_view name) const;

  // Judges a written place such as `cfg->token` or `m["password"]` by its last name and the keys
  // after that, or by an earlier one if all that it holds is withheld.
  NameJudgement JudgePlace(std::string_view place) const;

  // Judges a name that stands before a value in free text. There only its last word counts, as in
  // `db_password` and not in `password_length`. Nearly all others cost no allocation.
  NameJudgement JudgeLabel(std::string_view name) const;

  std::set<std::string> extra_names;  // Their words joined, as are those of the allowed ones.
  std::set<std::string> allowed_names;
};

}  // namespace sensorium::trace
