#include "query/format/source/source_mask.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/trace/redact/labelled_secrets.h"
#include "query/trace/redact/secret_patterns.h"
#include "query/trace/redact/stored_redaction.h"

namespace sensorium::picture {
namespace {

using trace::NameJudgement;

struct Token {
  enum class Kind : uint8_t { kOther, kName, kNumber, kString, kComment };

  std::string_view text;
  Kind kind = Kind::kOther;
  int64_t line = 0;
};

// A raw string ends at a delimiter of its own choosing, which no regular expression can find.
size_t RawStringLength(std::string_view text) {
  static const RE2 kOpening(R"re((?:u8|[uUL])?R"([^ ()\\\n]{0,16})\(|b?r(#+)"|("""|'''))re");
  re2::StringPiece rest(text.data(), text.size());
  std::string cpp;
  std::string rust;
  std::string python;
  if (!RE2::Consume(&rest, kOpening, &cpp, &rust, &python)) return 0;
  const std::string closing = !python.empty() ? python
                              : rust.empty()  ? ")" + cpp + '"'
                                              : '"' + rust;
  const size_t end = text.find(closing, text.size() - rest.size());
  return end == std::string_view::npos ? text.size() : end + closing.size();
}

// Near enough for every language that a trace may be in.
std::vector<Token> Tokenise(std::string_view text) {
  static const RE2 kToken(R"re((?s)(//[^\n]*|/\*.*?\*/|[ \n]+)|([A-Za-z_]\w*)|(\d[\w.']*))re"
                          R"re(|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|.)re",
                          RE2::Latin1);
  std::vector<Token> tokens;
  for (int64_t line = 1; !text.empty(); text.remove_prefix(tokens.back().text.size())) {
    Token token = {text.substr(0, RawStringLength(text)), Token::Kind::kString, line};
    if (token.text.empty()) {
      re2::StringPiece groups[5];
      kToken.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, groups, 5);
      token.text = text.substr(0, std::max<size_t>(groups[0].size(), 1));
      token.kind = !groups[2].empty()                              ? Token::Kind::kName
                   : !groups[3].empty()                            ? Token::Kind::kNumber
                   : !groups[4].empty()                            ? Token::Kind::kString
                   : token.text.size() > 1 && token.text[0] == '/' ? Token::Kind::kComment
                                                                   : Token::Kind::kOther;
    }
    line += std::ranges::count(token.text, '\n');
    tokens.push_back(token);
  }
  return tokens;
}

bool IsProse(const Token& token) {
  return token.kind == Token::Kind::kString || token.kind == Token::Kind::kComment;
}

// The trace has only digests of what it withholds, so each literal and each word is tried.
void RecogniseWithheldTexts(const std::vector<Token>& tokens, const std::set<std::string>& digests,
                            trace::Redactor& redactor) {
  const auto try_text = [&](std::string_view text) {
    if (!trace::SpreadPartOf(text).empty() && digests.contains(redactor.Digest(text).value_or("")))
      redactor.Remember(text);
  };
  for (const Token& token : tokens) {
    if (!IsProse(token) || digests.empty()) continue;
    const std::string text = trace::Unescaped(token.text.substr(1, token.text.size() - 2));
    if (token.kind == Token::Kind::kString) try_text(text);
    for (const absl::string_view word :
         absl::StrSplit(absl::string_view(token.text.data(), token.text.size()),
                        absl::ByAnyChar(" \n\"'`(),:;=@\\")))
      try_text({word.data(), word.size()});
  }
  redactor.SpreadRemembered();
}

class Masker {
 public:
  Masker(const trace::Redactor& redactor, const Withholdings& withholdings)
      : redactor_(redactor), withholdings_(withholdings) {}

  std::string Mask(const std::vector<Token>& tokens) && {
    for (auto first = tokens.begin(); first != tokens.end();) {
      const auto end = EndOfStatement(first, tokens.end());
      const NameJudgement judgement = Judge({first, end});
      for (; first != end; ++first) Write(*first, judgement);
    }
    return std::move(masked_);
  }

 private:
  using Iterator = std::vector<Token>::const_iterator;

  // A `;`, or a line's end outside round brackets that nothing carries on to the next line.
  static Iterator EndOfStatement(Iterator at, Iterator end) {
    int brackets = 0;
    char last = ';';
    for (; at != end; ++at) {
      const char first = at->text.front();
      const bool is_blank = first == ' ' || first == '\n';
      if (first == ';') return at + 1;
      if (is_blank && at->text.find('\n') != std::string_view::npos && brackets <= 0) {
        const bool goes_on = std::string_view("=,+<\\[?").find(last) != std::string_view::npos ||
                             (at + 1 != end && at[1].kind == Token::Kind::kString);
        if (!goes_on) return at + 1;
      }
      const bool opens_list = first == '{' && (last == '=' || brackets > 0);
      brackets += static_cast<int>(first == '(' || opens_list) -
                  static_cast<int>(first == ')' || (first == '}' && brackets > 0));
      if (!is_blank && !at->text.starts_with("//")) last = first;
    }
    return end;
  }

  NameJudgement Judge(std::span<const Token> statement) {
    NameJudgement strictest = NameJudgement::kKeep;
    for (const Token& token : statement) {
      if (IsOnWithholdingLine(token) && !absl::ascii_isspace(token.text.front()))
        return NameJudgement::kWithholdAll;
      // A string of one word may be a map's key.
      const bool is_key =
          token.kind == Token::Kind::kString && token.text.find(' ') == std::string_view::npos;
      if (token.kind != Token::Kind::kName && !is_key) continue;
      const auto [known, is_new] = judgements_.try_emplace(token.text);
      if (is_new) known->second = redactor_.JudgeName(token.text);
      strictest = std::max(strictest, known->second);
    }
    return strictest;
  }

  bool IsOnWithholdingLine(const Token& token) const {
    const auto next = withholdings_.lines.lower_bound(token.line);
    return next != withholdings_.lines.end() &&
           *next <= token.line + std::ranges::count(token.text, '\n');
  }

  bool IsInWithholdingFunction(int64_t line) const {
    return std::ranges::any_of(withholdings_.functions, [&](const LineRange& range) {
      return range.first <= line && line <= range.last;
    });
  }

  void Write(const Token& token, NameJudgement judgement) {
    // No secret fits in one character.
    const bool is_text = token.kind == Token::Kind::kString && token.text.size() > 3 &&
                         !(token.text.size() == 4 && token.text[1] == '\\');
    if (is_text &&
        (trace::WithholdsText(judgement, token.text) || IsInWithholdingFunction(token.line))) {
      absl::StrAppend(&masked_, "\"", trace::kRedactedMarker, "\"");
      masked_.append(std::ranges::count(token.text, '\n'), '\n');
    } else if (token.kind == Token::Kind::kComment && IsOnWithholdingLine(token)) {
      absl::StrAppend(&masked_, "/* ", trace::kRedactedMarker, " */");
      masked_.append(std::ranges::count(token.text, '\n'), '\n');
    } else if (token.kind == Token::Kind::kNumber && token.text.size() > 1 &&
               judgement == NameJudgement::kWithholdAll) {
      masked_ += trace::kRedactedMarker;
    } else if (const auto rest =
                   IsProse(token) ? redactor_.RedactContent(token.text) : std::nullopt) {
      masked_.append(*rest).append(
          std::ranges::count(token.text, '\n') - std::ranges::count(*rest, '\n'), '\n');
    } else {
      masked_ += token.text;
    }
  }

  const trace::Redactor& redactor_;
  const Withholdings& withholdings_;
  std::map<std::string_view, NameJudgement> judgements_;
  std::string masked_;
};

// A line at a time, since one marker for the many lines of a private key would move all below it.
void MaskShapes(std::vector<std::string>& lines) {
  static const RE2 kKeyBegins("-----BEGIN [A-Z ]*PRIVATE KEY-----");
  static const RE2 kKeyEnds("-----END [A-Z ]*PRIVATE KEY-----");
  bool is_in_key = false;
  for (std::string& line : lines) {
    const bool was_in_key = is_in_key;
    is_in_key = (is_in_key || RE2::PartialMatch(line, kKeyBegins)) &&
                !RE2::PartialMatch(line, kKeyEnds) && !line.ends_with(';');
    line = was_in_key ? trace::kRedactedMarker
                      : trace::ReplaceSpans(line, trace::MatchSecretPatterns(line).secrets,
                                            {line.size()})[0];
  }
}

}  // namespace

trace::Redactor RedactorOf(const trace::RedactionStamp& stamp, const trace::Store& store) {
  trace::RedactionSettings settings = trace::RedactionSettings::From(trace::CurrentEnvironment());
  settings.enabled = stamp.mode != "off";
  trace::NameRule names = {stamp.names, stamp.allow};
  names.extra_names.merge(settings.names.extra_names);
  settings.names = std::move(names);
  const std::optional<trace::RedactionKey> key = trace::RedactionKey::Load(store.root());
  return {std::move(settings), key && key->Id() == stamp.key_id ? key : std::nullopt};
}

void MaskSecrets(trace::Redactor redactor, const Withholdings& withholdings,
                 std::vector<std::string>& lines) {
  if (!redactor.enabled() || lines.empty()) return;
  const std::string text = absl::StrJoin(lines, "\n");
  const std::vector<Token> tokens = Tokenise(text);
  RecogniseWithheldTexts(tokens, withholdings.digests, redactor);
  lines = absl::StrSplit(Masker(redactor, withholdings).Mask(tokens), '\n');
  MaskShapes(lines);
}

}  // namespace sensorium::picture
