#include "query/trace/qualname.h"

#include "query/base/words.h"

namespace sensorium::trace {
namespace {

constexpr std::string_view kOperator = "operator";

// Longest first, so that `<<` is not read as `<`.
constexpr std::string_view kBracketOperators[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                                  "<=",  ">=",  "->",  "<",   ">"};

// The length of an operator's symbol at `at`, if it is one that could be mistaken for a bracket.
size_t OperatorSymbolLength(std::string_view name, size_t at) {
  std::string_view before = name.substr(0, at);
  if (!before.ends_with(kOperator)) return 0;
  before.remove_suffix(kOperator.size());
  if (!before.empty() && text::IsWordCharacter(before.back())) return 0;
  const std::string_view rest = name.substr(at);
  // `operator<<int>` is `operator<` with an argument.
  if (rest.starts_with("<<") && rest.size() > 2 && text::IsWordCharacter(rest[2])) return 1;
  for (const std::string_view symbol : kBracketOperators) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  return 0;
}

// The length of the piece at `at` that is not to be looked into for brackets.
size_t PieceLength(std::string_view name, size_t at) {
  const std::string_view rest = name.substr(at);
  if (rest.starts_with("<lambda#") && (at == 0 || name[at - 1] == ':')) {
    const size_t end = rest.find('>');
    return end == std::string_view::npos ? rest.size() : end + 1;
  }
  if (rest.size() >= 3 && rest[0] == '\'' && rest[2] == '\'') return 3;
  return OperatorSymbolLength(name, at);
}

}  // namespace

std::string WithoutTemplateArguments(std::string_view qualname) {
  std::string plain;
  int depth = 0;
  for (size_t at = 0; at < qualname.size();) {
    if (const size_t length = PieceLength(qualname, at); length > 0) {
      if (depth == 0) plain += qualname.substr(at, length);
      at += length;
      continue;
    }
    const char c = qualname[at++];
    if (c == '<') {
      if (depth++ == 0 && plain.ends_with(' ')) plain.pop_back();
    } else if (c == '>' && depth > 0) {
      --depth;
    } else if (depth == 0) {
      plain += c;
    }
  }
  return plain;
}

}  // namespace sensorium::trace
