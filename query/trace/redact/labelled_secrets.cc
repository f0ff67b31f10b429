#include "query/trace/redact/labelled_secrets.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "query/trace/redact/known_secrets.h"

namespace sensorium::trace {
namespace {

re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }
std::string_view View(re2::StringPiece text) { return {text.data(), text.size()}; }

// A switch, a small count, a path, a place holder, or what an earlier redaction left.
bool IsNoSecret(std::string_view value) {
  static const RE2 kOrdinary(
      R"((?i:true|false|yes|no|on|off|null|nullptr|none|nil)|-?\d{0,3}|)"
      R"(\*+|\?|%[\w.*-]{1,4}|\{\w{0,2}\}?|\$\{\w+\}?|\$[A-Z_]+|\$\d|<redacted.*)",
      RE2::Latin1);
  return RE2::FullMatch(Piece(value), kOrdinary) || IsPath(value);
}

struct Label {
  std::string_view name;
  char before = '\n';  // What stands in front of it, blanks aside.
};

// The name at the end of `text`, as in `name`, `"name" ` or `m[\"name\"]`.
Label LabelAtEndOf(std::string_view text) {
  constexpr size_t kLongestLabel = 80;
  text.remove_prefix(text.size() - std::min(text.size(), kLongestLabel));
  text = text.substr(0, text.find_last_not_of(" \"'\\]") + 1);
  size_t start = text.size();
  while (start > 0 && (absl::ascii_isalnum(text[start - 1]) || text[start - 1] == '_' ||
                       text[start - 1] == '-' || text[start - 1] == '.')) {
    --start;
  }
  const size_t before = text.substr(0, start).find_last_not_of(' ');
  return {text.substr(start), before == std::string_view::npos ? '\n' : text[before]};
}

// What prose says of a secret, as in `password: required`.
bool IsRemark(std::string_view word) {
  static const RE2 kRemark(
      "(?i)accepted|changed|default|denied|disabled|empty|enabled|error|expired|failed|incorrect|"
      "invalid|missing|ok|optional|rejected|required|string|success|unknown|unset|valid|wrong");
  return RE2::FullMatch(Piece(word), kRemark);
}

// The value that `rest`, which starts at a `=` or `:`, gives to a label. Prose and source code have
// these signs too, so beside a blank an unquoted value must end its line.
std::string_view ValueAfter(const Label& label, std::string_view rest) {
  static const RE2 kQuoted(
      R"re((?:==?|:=?|=>) *(?:"((?:\\.|[^"\\\n])*)|'([^'\n]*)|\\"((?:\\[^"]|[^"\\\n])*)))re",
      RE2::Latin1);
  static const RE2 kInList(R"re(=(?:\{([^}\n]*)\}|([^\s;"'][^;=\n"']*));)re", RE2::Latin1);
  static const RE2 kFirstInList(R"re(=(?:\{([^}\n]*)\}|([^\s;"'][^;=\n"']*)); ?\w[\w ]*=)re",
                                RE2::Latin1);
  static const RE2 kBeforePair(R"re(=([^\s;&"'=]+),[A-Za-z_][\w.-]+=[^=\s])re", RE2::Latin1);
  static const RE2 kBare(R"re(=((?:[^\s;&"'=][^\s;&"']*)?[^\s;&"',.)\]}\\]))re", RE2::Latin1);
  static const RE2 kEndsLine(R"re((?:=|:=?) +([^\s"'(;]*[^\s"'(;.,])[.,]?\r?(?:\n|\z))re",
                             RE2::Latin1);
  if (rest.starts_with("==") && !rest.starts_with("== ") && !rest.starts_with("==\"")) return {};
  for (const RE2* form : {&kQuoted, label.before == ';' ? &kInList : &kFirstInList, &kBeforePair,
                          &kBare, &kEndsLine}) {
    re2::StringPiece groups[4];
    if (!form->Match(Piece(rest), 0, rest.size(), RE2::ANCHOR_START, groups, 4)) continue;
    // A comparison has a literal only in quotes, and the rest of `==` or `=>` is no value.
    if (form != &kQuoted && (rest.starts_with("==") || rest.starts_with("=> "))) break;
    if (form == &kEndsLine && IsRemark(View(groups[1]))) break;
    return View(!groups[1].empty() ? groups[1] : !groups[2].empty() ? groups[2] : groups[3]);
  }
  return {};
}

std::string_view WordAfterSign(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of("=:> \"'\\{"), rest.size()));
  return rest.substr(0, rest.find_first_of("=: \n\"',;&"));
}

// Calls `visit` with each place such as `a.b["c"]`, each quoted text and each long number.
template <typename Visit>
void ForEachOperand(std::string_view text, const Visit& visit) {
  static const RE2 kOperand(R"re((?s)([A-Za-z_]\w*(?:(?:\.|->|::)\w+|\["[^"\n]*"\])*)|)re"
                            R"re("((?:\\.|[^"\\])*)"?|'((?:\\.|[^'\\\n])*)'|(\d{4,})\b|\w+)re",
                            RE2::Latin1);
  re2::StringPiece rest = Piece(text);
  re2::StringPiece place;
  re2::StringPiece quoted;
  re2::StringPiece single_quoted;
  re2::StringPiece number;
  while (RE2::FindAndConsume(&rest, kOperand, &place, &quoted, &single_quoted, &number))
    visit(View(place), View(quoted.empty() ? single_quoted : quoted), View(number));
}

NameJudgement JudgeOperands(const NameRule& names, std::string_view text) {
  NameJudgement strictest = NameJudgement::kKeep;
  ForEachOperand(text, [&](std::string_view place, std::string_view, std::string_view) {
    strictest = std::max(strictest, names.JudgePlace(place));
  });
  return strictest;
}

void AddLiterals(const NameRule& names, NameJudgement judgement, std::string_view text,
                 Spans& spans) {
  if (judgement == NameJudgement::kKeep) return;
  ForEachOperand(text, [&](std::string_view, std::string_view quoted, std::string_view number) {
    if (!number.empty() && judgement == NameJudgement::kWithholdAll) spans.push_back(number);
    if (IsNoSecret(quoted) || !WithholdsText(judgement, quoted)) return;
    // In `get("password")` it is the name.
    const bool is_key =
        text.substr(quoted.data() - text.data() + quoted.size()).starts_with("\")") &&
        names.JudgeLabel(quoted) != NameJudgement::kKeep;
    if (!is_key) spans.push_back(quoted);
  });
}

// Spells each operand as the place that its value is judged by. A call's is the function's name,
// unless it only converts, compares or looks up: `Login(user, password)` is no secret, but
// `password.c_str()` and `config.get("password")` are.
std::string AsPlaces(std::string_view expressions) {
  static const RE2 kConversion(
      R"((?:\.|->)(?:c_str|data|get|str|toStdString|value|view)\(\)|\b(?:std::)?(?:string(?:_view)?|str(?:n?case|n)?cmp|memcmp)\b)",
      RE2::Latin1);
  static const RE2 kLookUp(R"re(\b\((?:[^()\n]*, )?("[\w.-]+")\))re", RE2::Latin1);
  static const RE2 kCall(R"((?:\.|->)?\b(?:\w+(?:\.|->))*(\w+)\((?:[^ ()\n][^()\n]*)?\))",
                         RE2::Latin1);
  std::string places(expressions);
  RE2::GlobalReplace(&places, kConversion, "");
  RE2::GlobalReplace(&places, kLookUp, R"([\1])");
  while (RE2::GlobalReplace(&places, kCall, R"(::\1)") > 0) {
  }
  return places;
}

std::string_view SecretOfOption(const NameRule& names, std::string_view previous,
                                std::string_view word) {
  static const RE2 kAssignment(R"((?s)(?:-D)?([\w.-]+)(?::[A-Z]+)?=([^=].*))", RE2::Latin1);
  static const RE2 kOption(R"(--?[A-Za-z][\w.-]+)", RE2::Latin1);
  static const RE2 kSwitch(R"(--?(?:no|use|with|without|enable|disable|skip|ask|show)[_-].*)",
                           RE2::Latin1);
  std::string name;
  re2::StringPiece value;
  if (RE2::FullMatch(Piece(previous), kOption) && !RE2::FullMatch(Piece(previous), kSwitch) &&
      !word.starts_with('-') && names.JudgeLabel(previous) != NameJudgement::kKeep) {
    name = previous;
    value = Piece(word);
  } else if (!RE2::FullMatch(Piece(word), kAssignment, &name, &value)) {
    return {};
  }
  const bool is_secret = names.Judge(name) != NameJudgement::kKeep ||
                         WithholdsText(names.JudgeLabel(name), View(value));
  return is_secret && !IsNoSecret(View(value)) ? View(value) : std::string_view();
}

}  // namespace

void FindLabelledValues(const NameRule& names, std::string_view text, Spans& spans) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] != '=' && text[at] != ':') continue;
    const Label label = LabelAtEndOf(text.substr(0, at));
    NameJudgement judgement = names.JudgeLabel(label.name);
    if (judgement == NameJudgement::kKeep) continue;
    // In a URL's query, `token` is no everyday word.
    if ((label.before == '?' || label.before == '&') && label.name != "key")
      judgement = std::max(judgement, NameJudgement::kWithholdText);
    // A long line may have an everyday word every few bytes, so first only the next word is read.
    if (!WithholdsText(judgement, WordAfterSign(text.substr(at)))) continue;
    const std::string_view value = ValueAfter(label, text.substr(at));
    if (IsNoSecret(value) || !WithholdsText(judgement, value)) continue;
    spans.push_back(value);
    at = value.data() - text.data() + value.size();
  }
}

void FindAssertedValues(const NameRule& names, const AssertionReport& report, Spans& spans) {
  const NameJudgement judgement = JudgeOperands(names, AsPlaces(report.text));
  AddLiterals(names, judgement, report.text, spans);
  static const RE2 kOperand(R"re("?(.+?)"?(?: (?:[=!<>]=|[<>]) |, |\z))re", RE2::Latin1);
  re2::StringPiece rest = Piece(report.unquoted_values);
  for (re2::StringPiece value; RE2::Consume(&rest, kOperand, &value);) {
    if (!IsNoSecret(View(value)) && WithholdsText(judgement, View(value)))
      spans.push_back(View(value));
  }
}

void FindComparedLiterals(const NameRule& names, std::string_view predicate, Spans& spans) {
  if (predicate.find_first_of("\"'=<>") == std::string_view::npos) return;
  AddLiterals(names, JudgeOperands(names, predicate), predicate, spans);
}

void FindSecretOptions(const NameRule& names, std::string_view previous, std::string_view word,
                       Spans& spans) {
  const auto add = [&](std::string_view one) {
    if (const std::string_view value = SecretOfOption(names, previous, one); !value.empty())
      spans.push_back(value);
  };
  add(word);
  if (word.find(" -") == std::string_view::npos) return;
  // It may be a whole command, as after `sh -c`.
  static const RE2 kWord(R"re(\s*(?:"([^"]*)"|'([^']*)'|([^\s;|&]+)|\S))re", RE2::Latin1);
  previous = {};
  re2::StringPiece rest = Piece(word);
  for (re2::StringPiece a, b, c; RE2::Consume(&rest, kWord, &a, &b, &c);) {
    const std::string_view one = View(!a.empty() ? a : !b.empty() ? b : c);
    add(one);
    previous = one;
  }
}

std::string Unescaped(std::string_view literal) {
  std::string text;
  return absl::CUnescape({literal.data(), literal.size()}, &text) ? text : std::string(literal);
}

}  // namespace sensorium::trace
