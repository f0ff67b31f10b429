// A word that a value gains here must also be listed in row_filter.cc.

#include "query/model/language/value_text.h"

#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/escape.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Kind = Value::Kind;

// A brief value enters no further aggregate once it is this long: one of its own parts, or one
// that lies deeper.
constexpr size_t kRoomForParts = 160;
constexpr size_t kRoomForDeeperParts = 100;
constexpr size_t kLongestBriefType = 60;
constexpr size_t kDigestDigitsShown = 8;

char QuoteFor(std::string_view text, char usual, const lang::Spelling& spelling) {
  const bool switches = spelling.switches_quotes && text.find('\'') != std::string_view::npos &&
                        text.find('"') == std::string_view::npos;
  return switches ? '"' : usual;
}

// Python's JSON has its own words for what is not finite.
std::string_view DigitsOf(const Value& number) {
  if (number.text == "NaN") return "nan";
  if (number.text == "Infinity") return "inf";
  return number.text == "-Infinity" ? "-inf" : std::string_view(number.text);
}

class ValueWriter {
 public:
  ValueWriter(const lang::Spelling& spelling, Detail detail, std::string& out)
      : spelling_(spelling),
        detail_(spelling.keeps_rows_whole && detail == Detail::kBrief ? Detail::kFull : detail),
        out_(out),
        start_(out.size()) {}

  void Write(const Value& value, int level) {
    // With nothing else to show, the mark stands for the value.
    const bool is_only_freed = value.freed && value.kind == Kind::kUnread;
    const bool is_only_destroyed = value.destroyed && !value.freed && value.kind == Kind::kUnread;
    if (is_only_freed || is_only_destroyed) {
      out_ += is_only_freed ? "(freed)" : "(destroyed)";
    } else {
      WriteContent(value, level);
      if (value.guessed) out_ += '?';
    }
    if (value.inside) {
      out_ += " in ";
      WriteType(value.inside->type);
      absl::StrAppend(&out_, "#", value.inside->oid, "+", value.inside->offset);
    }
    if (value.destroyed && !is_only_destroyed) out_ += " (destroyed)";
    if (value.freed && !is_only_freed) out_ += " (freed)";
    if (value.ended) WriteLifeEnd(*value.ended);
  }

 private:
  void WriteLifeEnd(const trace::LifeEnd& end) {
    absl::StrAppend(&out_, end.is_end_of_frame ? " with f" : " by f", end.frame_id, " ",
                    end.function);
    if (end.line) absl::StrAppend(&out_, " L", *end.line);
  }

  void WriteContent(const Value& value, int level) {
    if (value.withheld) return WriteWithheld(value);
    switch (value.kind) {
      case Kind::kUnread:
        return WriteUnread(value);
      case Kind::kNone:
        out_ += value.text.empty() ? spelling_.null : value.text;
        return;
      case Kind::kBool:
        out_ += value.truth ? spelling_.yes : spelling_.no;
        return;
      case Kind::kNumber:
        return WriteNumber(value);
      case Kind::kText:
        return WriteText(value);
      case Kind::kFormatted:
        absl::StrAppend(&out_, value.text, value.clipped ? "…" : "");
        return;
      case Kind::kObject:
        return WriteObject(value, level);
      case Kind::kSequence:
      case Kind::kMap:
        return WriteContainer(value, level);
    }
  }

  bool HasRoomAt(int level) const {
    return detail_ != Detail::kBrief || level == 0 ||
           out_.size() - start_ < (level == 1 ? kRoomForParts : kRoomForDeeperParts);
  }

  void WriteType(std::string_view type) {
    const size_t open = type.find('<');
    if (detail_ != Detail::kFull && type.size() > kLongestBriefType &&
        open != std::string_view::npos && open > 0) {
      const size_t close = type.rfind('>');
      out_.append(type.substr(0, open)).append("<...");
      out_ += close == std::string_view::npos ? ">" : type.substr(close);
    } else {
      out_ += type;
    }
  }

  void WriteIdentity(const Value& value) {
    WriteType(value.type);
    if (value.oid) absl::StrAppend(&out_, "#", *value.oid);
  }

  void WriteTypeAndLength(const Value& value) {
    WriteType(value.type);
    if (value.type.ends_with(']') && !value.type.ends_with("[]")) return;  // A C array's says it.
    absl::StrAppend(&out_, "[", value.length ? absl::StrCat(*value.length) : "?", "]");
  }

  void WriteWithheld(const Value& value) {
    if (value.kind == Kind::kObject) {
      WriteIdentity(value);
      if (!value.oid) out_ += "{<redacted>}";
    } else if (value.IsAggregate()) {
      WriteTypeAndLength(value);
      out_ += "=<redacted>";
    } else {
      absl::StrAppend(&out_, "<redacted", value.text.empty() ? "" : " #",
                      value.text.substr(0, kDigestDigitsShown), ">");
    }
  }

  void WriteUnread(const Value& value) {
    // An object under construction gets its name in the same row, when the constructor returns.
    const bool is_named = !value.type.empty() && value.text != "uninitialised";
    const char* usual_reason = is_named ? "unreadable" : "unread";
    absl::StrAppend(&out_, "<", value.text.empty() ? usual_reason : value.text,
                    is_named ? " " : "");
    if (is_named) WriteIdentity(value);
    out_ += '>';
  }

  void WriteNumber(const Value& value) {
    int64_t code = 0;
    if (value.is_character && absl::SimpleAtoi(value.text, &code)) {
      WriteCharacter(code);
    } else if (value.type.empty()) {
      out_.append(DigitsOf(value)).append(value.label);
    } else if (value.label.empty()) {
      absl::StrAppend(&out_, value.type, "(", value.text, ")");
    } else {
      out_ += value.label;
    }
  }

  // A negative code is a signed char's.
  void WriteCharacter(int64_t code) {
    if (code == 0) {
      out_ += "'\\0'";
    } else if (code >= INT8_MIN && code <= UINT8_MAX) {
      text::AppendQuoted(std::string(1, static_cast<char>(code)), '\'', false, out_);
    } else if (code > 0 && code <= UINT16_MAX) {
      absl::StrAppendFormat(&out_, "'\\u%04x'", code);
    } else {
      absl::StrAppendFormat(&out_, "'\\U%08x'", static_cast<uint32_t>(code));
    }
  }

  void WriteText(const Value& value) {
    text::AppendQuoted(value.text, QuoteFor(value.text, spelling_.quote, spelling_), value.escaped,
                       out_);
    if (!value.clipped) return;
    out_ += '~';
    if (value.length) absl::StrAppend(&out_, "[", *value.length, "]");
  }

  void WriteObject(const Value& value, int level) {
    WriteIdentity(value);
    if (!value.text.empty()) absl::StrAppend(&out_, " ", value.text);
    if (!value.has_parts) {
      if (!value.oid) out_ += "{...}";
      return;
    }
    out_ += '{';
    size_t written = 0;
    if (HasRoomAt(level)) {
      for (const Value& field : value.parts) {
        absl::StrAppend(&out_, written++ > 0 ? ", " : "", field.name, "=");
        Write(field, level + 1);
      }
    }
    WriteEllipsis(written, value);
    out_ += '}';
  }

  void WriteContainer(const Value& value, int level) {
    const bool is_map = value.kind == Kind::kMap;
    WriteTypeAndLength(value);
    out_ += is_map ? "={" : "=[";
    size_t written = 0;
    if (HasRoomAt(level)) {
      for (const Value& part : value.parts) {
        const bool follows_key = is_map && written % 2 == 1;
        // A row of empty shells would say nothing that the length does not.
        if (!follows_key && part.IsAggregate() && !HasRoomAt(level + 1)) break;
        if (written++ > 0) out_ += follows_key ? ": " : ", ";
        Write(part, level + 1);
      }
    }
    WriteEllipsis(written, value);
    out_ += is_map ? '}' : ']';
  }

  void WriteEllipsis(size_t written, const Value& value) {
    const bool never_sampled = !value.has_parts && value.length != 0;
    if (written < value.parts.size() || value.clipped || never_sampled) {
      out_ += written > 0 ? ", ..." : "...";
    }
  }

  const lang::Spelling& spelling_;
  Detail detail_;
  std::string& out_;
  size_t start_;
};

}  // namespace

void AppendValue(const lang::Language& language, const Value& value, Detail detail,
                 std::string& out) {
  ValueWriter(language.spelling(), detail, out).Write(value, 0);
}

void AppendException(const lang::Language& language, const trace::Exception& exception,
                     std::string& out) {
  absl::StrAppend(&out, exception.type.empty() ? "<unread type>" : exception.type, "(");
  if (exception.message) {
    text::AppendQuoted(*exception.message, QuoteFor(*exception.message, '\'', language.spelling()),
                       exception.escaped, out);
    if (exception.clipped) out += '~';
  } else {
    out += "<unread>";
  }
  out += ')';
}

}  // namespace sensorium::query
