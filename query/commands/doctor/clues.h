// The strings and numbers that a failure's text mentions, to be looked for among recorded values.
// A short one is left out, since it would be found by chance.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/model/activation.h"
#include "query/trace/payload.h"

namespace sensorium::query {

struct ClueMatch {
  // How unlikely it is to be chance.
  enum class Strength : uint8_t { kFair, kExact };

  std::string value;
  Strength strength = Strength::kFair;
  bool is_produced = false;  // The call gave the value out and had not been given it.
};

class Clues {
 public:
  void AddText(const std::string& text);

  bool empty() const { return quoted_.empty() && tokens_.empty() && numbers_.empty(); }

  // The best match among the call's arguments, result and out-parameters.
  std::optional<ClueMatch> Match(const Activation& call) const;

 private:
  void AddQuoted(const std::string& text, char quote);
  std::optional<ClueMatch> Match(const trace::Value& value) const;
  std::optional<ClueMatch::Strength> MatchText(const std::string& text) const;
  std::optional<ClueMatch::Strength> MatchNumber(const trace::Value& number) const;

  std::set<std::string> quoted_;
  std::set<std::string> tokens_;
  std::set<double> numbers_;
};

}  // namespace sensorium::query
