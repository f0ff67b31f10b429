#include "query/commands/doctor/clues.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "query/model/program_output.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Strength = ClueMatch::Strength;

constexpr size_t kShortestText = 3;
constexpr size_t kMostQuoted = 64;
constexpr double kPrintedPrecision = 1e-5;  // A stream prints six digits.

bool Holds(const Value& value, const std::string& text) {
  return value.text == text ||
         std::ranges::any_of(value.parts, [&](const Value& part) { return Holds(part, text); });
}

bool IsBetter(const ClueMatch& match, const std::optional<ClueMatch>& best) {
  return !best || std::tuple(match.is_produced, match.strength, match.value.size()) >
                      std::tuple(best->is_produced, best->strength, best->value.size());
}

}  // namespace

void Clues::AddText(const std::string& text) {
  AddQuoted(text, '"');
  AddQuoted(text, '\'');
  std::set<double> line_numbers;
  for (const NamedLine& named : LinesNamedIn(text))
    line_numbers.insert(static_cast<double>(named.line));
  for (absl::string_view token :
       absl::StrSplit(text, absl::ByAnyChar(" \t\n,;:=()[]{}<>\"'"), absl::SkipEmpty())) {
    if (token.back() == '.') token.remove_suffix(1);
    double number = 0;
    if (!absl::SimpleAtod(token, &number) || !std::isfinite(number)) {
      tokens_.emplace(token);
    } else if (!line_numbers.contains(number)) {
      tokens_.emplace(token);
      numbers_.insert(number);
    }
  }
}

void Clues::AddQuoted(const std::string& text, char quote) {
  std::optional<std::string> inside;
  for (size_t i = 0; i < text.size() && quoted_.size() < kMostQuoted; ++i) {
    if (!inside) {
      // The apostrophe of a word opens nothing.
      if (text[i] == quote && (i == 0 || !absl::ascii_isalnum(text[i - 1]))) inside.emplace();
    } else if (text[i] == quote) {
      if (!inside->empty()) quoted_.insert(*inside);
      inside.reset();
    } else if (text[i] == '\\' && i + 1 < text.size()) {
      const char next = text[++i];
      *inside += next == 'n' ? '\n' : next == 't' ? '\t' : next;
    } else {
      *inside += text[i];
    }
  }
}

std::optional<Strength> Clues::MatchText(const std::string& text) const {
  if (quoted_.contains(text) && text.size() > 1) return Strength::kExact;
  const auto is_most_of = [&](const std::string& quoted) {
    return 2 * text.size() >= quoted.size() && absl::StrContains(quoted, text);
  };
  if (text.size() < kShortestText) return std::nullopt;
  if (tokens_.contains(text) || std::ranges::any_of(quoted_, is_most_of)) return Strength::kFair;
  return std::nullopt;
}

std::optional<Strength> Clues::MatchNumber(const Value& number) const {
  if (!number.type.empty() && !number.label.empty()) {
    const std::string enumerator = number.label.substr(number.label.rfind(':') + 1);
    if (tokens_.contains(enumerator)) return Strength::kFair;
  }
  double value = 0;
  if (number.is_character || !absl::SimpleAtod(number.text, &value) || !std::isfinite(value) ||
      number.text.size() < kShortestText || value == 0 || value == 1) {
    return std::nullopt;
  }
  const double slack =
      absl::StrContains(number.text, '.') ? std::abs(value) * kPrintedPrecision : 0;
  const auto nearest = numbers_.lower_bound(value - slack);
  if (nearest == numbers_.end() || *nearest > value + slack) return std::nullopt;
  return Strength::kFair;
}

std::optional<ClueMatch> Clues::Match(const Value& value) const {
  std::optional<Strength> strength;
  if (value.withheld) return std::nullopt;
  if (value.kind == Value::Kind::kText) strength = MatchText(value.text);
  if (value.kind == Value::Kind::kNumber) strength = MatchNumber(value);
  if (!strength) return std::nullopt;
  return ClueMatch{value.text, *strength};
}

std::optional<ClueMatch> Clues::Match(const Activation& call) const {
  std::optional<ClueMatch> best;
  const auto consider = [&](const Value& value, bool is_output) {
    std::optional<ClueMatch> match = Match(value);
    if (!match) return;
    match->is_produced =
        is_output && std::ranges::none_of(call.call.bindings, [&](const Value& argument) {
          return Holds(argument, match->value);
        });
    if (IsBetter(*match, best)) best = std::move(match);
  };
  for (const Value& argument : call.call.bindings) consider(argument, false);
  if (!call.result) return best;
  if (call.result->result) consider(*call.result->result, true);
  for (const Value& place : call.result->bindings) consider(place, true);
  return best;
}

}  // namespace sensorium::query
