#include "query/model/predicate/tokens.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/unescape.h"
#include "query/base/utf8.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

using lang::Number;
using lang::Scalar;

// Of two that start alike, the longer comes first.
constexpr std::string_view kCppMarks[] = {"&&", "||", "->", "<<", ">>", "&", "|", "^", "!", "."};
constexpr std::string_view kCommonMarks[] = {"<=", ">=", "==", "!=", "<", ">", "+", "-", "*",
                                             "/",  "%",  "(",  ")",  "[", "]", "{", "}"};
constexpr size_t kBytesQuoted = 200;

using text::IsNameByte;

std::optional<Scalar> Constant(std::string_view word) {
  if (word == "None" || word == "null" || word == "nullptr" || word == "NULL" ||
      word == "nullopt" || word == "std::nullopt") {
    return Scalar();
  }
  if (word == "undefined") return Scalar{Scalar::Kind::kUndefined};
  if (word == "True" || word == "true") return Scalar::Bool(true);
  if (word == "False" || word == "false") return Scalar::Bool(false);
  return std::nullopt;
}

void TakeWord(std::string_view rest, Token& token) {
  size_t end = 0;
  while (end < rest.size() && IsNameByte(rest[end])) {
    ++end;
    if (rest.substr(end).starts_with("::") && end + 2 < rest.size() && IsNameByte(rest[end + 2])) {
      end += 2;
      token.is_cpp_only = true;
    }
  }
  token.text = rest.substr(0, end);
  const std::optional<Scalar> constant = Constant(token.text);
  token.kind = constant ? Token::Kind::kLiteral : Token::Kind::kWord;
  token.literal = constant.value_or(Scalar());
  token.is_cpp_only |= token.text == "nullptr" || token.text == "NULL" || token.text == "nullopt";
}

std::optional<Number> ReadNumber(std::string_view text, bool& is_cpp_only) {
  const std::string lower = absl::AsciiStrToLower({text.data(), text.size()});
  std::string_view digits = lower;
  const bool is_hex = digits.starts_with("0x");
  const bool is_real = !is_hex && digits.find_first_of(".e") != std::string_view::npos;
  digits = digits.substr(0, digits.find_last_not_of(is_real ? "fl" : "ul") + 1);
  const bool is_binary = digits.starts_with("0b");
  is_cpp_only = is_hex || is_binary || digits.size() < text.size();
  if (is_hex || is_binary) return Number::ParseInteger(digits.substr(2), is_hex ? 16 : 2);
  if (is_real || digits.find_first_not_of('0') == std::string_view::npos || digits.front() != '0') {
    return Number::Parse(digits);
  }
  is_cpp_only = true;
  return Number::ParseInteger(digits, 8);
}

bool TakeNumber(std::string_view rest, Token& token) {
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  size_t end = 1;
  while (end < rest.size() && (IsNameByte(rest[end]) || rest[end] == '.' ||
                               ((rest[end] == '+' || rest[end] == '-') && !is_hex &&
                                absl::ascii_tolower(rest[end - 1]) == 'e'))) {
    ++end;
  }
  token.kind = Token::Kind::kLiteral;
  token.text = rest.substr(0, end);
  const std::optional<Number> number = ReadNumber(token.text, token.is_cpp_only);
  token.literal = Scalar::Of(number.value_or(Number()));
  return number.has_value();
}

bool TakeString(std::string_view rest, text::HexEscape hex, Token& token) {
  const std::optional<text::Quoted> quoted = text::TakeQuoted(rest, hex);
  if (!quoted) return false;
  token.kind = Token::Kind::kLiteral;
  token.text = rest.substr(0, quoted->length);
  token.literal = Scalar::Text(quoted->text);
  return true;
}

bool TakeMark(std::string_view rest, Token& token) {
  token.kind = Token::Kind::kMark;
  const auto starts_rest = [&](std::string_view mark) { return rest.starts_with(mark); };
  const auto* cpp = std::ranges::find_if(kCppMarks, starts_rest);
  const auto* common = std::ranges::find_if(kCommonMarks, starts_rest);
  if (common != std::end(kCommonMarks)) token.text = *common;
  token.is_cpp_only = cpp != std::end(kCppMarks) && cpp->size() > token.text.size();
  if (token.is_cpp_only) token.text = *cpp;
  return !token.text.empty();
}

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenise(std::string_view predicate, text::HexEscape hex) {
  std::vector<Token> tokens;
  for (size_t at = 0; at < predicate.size();) {
    const std::string_view rest = predicate.substr(at);
    if (absl::ascii_isspace(rest.front())) {
      ++at;
      continue;
    }
    Token& token = tokens.emplace_back(Token{.at = at});
    if (absl::ascii_isdigit(rest[rest.starts_with('.') && rest.size() > 1 ? 1 : 0])) {
      if (!TakeNumber(rest, token)) return FaultAt(predicate, at, "this is not a number");
    } else if (IsNameByte(rest.front())) {
      TakeWord(rest, token);
    } else if (rest.front() == '"' || rest.front() == '\'') {
      if (!TakeString(rest, hex, token)) {
        return FaultAt(predicate, at, "this text has no closing quote, or a bad escape");
      }
    } else if (!TakeMark(rest, token)) {
      return FaultAt(
          predicate, at,
          rest.front() == '=' ? "write == to compare" : "predicates have no such operator");
    }
    at += token.text.size();
  }
  tokens.push_back({.at = predicate.size()});
  return tokens;
}

absl::Status FaultAt(std::string_view predicate, size_t at, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat(
      "bad predicate `", text::Clipped(predicate, kBytesQuoted), "` at column ",
      CountCharacters(predicate.substr(0, at)) + 1, " (",
      at == predicate.size() ? "its end" : "`" + text::Clipped(predicate.substr(at), 20) + "`",
      "): ", problem));
}

}  // namespace sensorium::query
