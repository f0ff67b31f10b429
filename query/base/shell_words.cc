#include "query/base/shell_words.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace sensorium {
namespace {

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

bool NeedsNoQuotes(char c) {
  return absl::ascii_isalnum(c) || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
}

}  // namespace

std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string QuoteWord(std::string_view word, WordReader reader) {
  if (!word.empty() && std::ranges::all_of(word, NeedsNoQuotes)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) {
    if (c == '\'' || (c == '\\' && reader == WordReader::kShellOrCompiler)) {
      quoted += {'\'', '\\', c, '\''};
    } else {
      quoted += c;
    }
  }
  return quoted + "'";
}

std::string QuoteWords(const std::vector<std::string>& words) {
  return absl::StrJoin(words, " ",
                       [](std::string* out, const std::string& word) { *out += QuoteWord(word); });
}

std::vector<std::string> ClosestNames(std::string_view wanted, std::vector<std::string> names,
                                      size_t limit) {
  std::ranges::sort(names, {}, [wanted](const std::string& name) {
    return std::pair(EditDistance(wanted, name), name);
  });
  names.resize(std::min(names.size(), limit));
  return names;
}

}  // namespace sensorium
