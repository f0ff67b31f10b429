#include "query/base/json_tape.h"

#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace sensorium::trace {
namespace {

using Type = JsonNode::Type;
using rapidjson::SizeType;

// RapidJSON refuses a number that would overflow a double, even to pass it on as text. Such a
// number gets through as a string that starts with a byte which UTF-8 never has.
constexpr size_t kLongestPlainNumber = 300;
constexpr char kNumberMark = '\xff';

constexpr size_t kBytesReadAtOnce = 16;  // So also past the text's end.
constexpr size_t kEscapeSize = 6;
constexpr unsigned kHighSurrogates = 0xd800;
constexpr unsigned kLowSurrogates = 0xdc00;

// Its method names are those that RapidJSON calls.
class TapeWriter : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TapeWriter> {
 public:
  TapeWriter(std::vector<JsonNode>& nodes, bool is_repaired)
      : nodes_(nodes), is_repaired_(is_repaired) {}

  bool Null() { return Add(Type::kNull); }
  bool Bool(bool truth) { return Add(truth ? Type::kTrue : Type::kFalse); }
  bool RawNumber(const char* text, SizeType size, bool) {
    Add(Type::kScalar, {text, size});
    return nodes_.back().is_number = true;
  }
  bool String(const char* text, SizeType size, bool) {
    if (is_repaired_ && size > kLongestPlainNumber && *text == kNumberMark) {
      return RawNumber(text + 1, size - 1, false);
    }
    return Add(Type::kScalar, {text, size});
  }
  bool Key(const char* text, SizeType size, bool) {
    key_ = {text, size};
    return true;
  }
  bool StartObject() { return Open(Type::kObject); }
  bool StartArray() { return Open(Type::kArray); }
  bool EndObject(SizeType children) { return Close(children); }
  bool EndArray(SizeType children) { return Close(children); }

 private:
  bool Add(Type type, std::string_view text = {}) {
    nodes_.push_back({.type = type, .key = std::exchange(key_, {}), .text = text});
    return true;
  }

  bool Open(Type type) {
    if (nesting_ == open_.size()) return false;
    open_[nesting_++] = nodes_.size();
    return Add(type);
  }

  bool Close(size_t children) {
    const size_t start = open_[--nesting_];
    nodes_[start].children = children;
    nodes_[start].extent = nodes_.size() - start;
    return true;
  }

  std::vector<JsonNode>& nodes_;
  bool is_repaired_;
  std::string_view key_;
  std::array<size_t, JsonTape::kMaxNesting> open_;
  size_t nesting_ = 0;
};

// The code of a `\u` escape at the start of `text` if it is one of these 1024 surrogates, else 0.
unsigned SurrogateIn(std::string_view text, unsigned first) {
  unsigned code = 0;
  if (text.size() >= kEscapeSize && text.starts_with("\\u")) {
    std::from_chars(text.begin() + 2, text.begin() + kEscapeSize, code, 16);
  }
  return (code & ~0x3ffU) == first ? code : 0;
}

// Moves one escape, or a pair that belongs together.
void MoveEscape(std::string_view& json, std::string& out) {
  const unsigned high = SurrogateIn(json, kHighSurrogates);
  const unsigned code = high | SurrogateIn(json, kLowSurrogates);
  size_t size = std::min<size_t>(2, json.size());
  if (code == 0 || (high != 0 && SurrogateIn(json.substr(kEscapeSize), kLowSurrogates) != 0)) {
    if (code != 0) size = 2 * kEscapeSize;
    out += json.substr(0, size);
  } else {
    size = kEscapeSize;
    out += {'\xed', static_cast<char>(0x80 | ((code >> 6) & 0x3f)),
            static_cast<char>(0x80 | (code & 0x3f))};
  }
  json.remove_prefix(size);
}

// Respells what Python's JSON has and RapidJSON refuses.
std::string Repaired(std::string_view json) {
  std::string out;
  for (bool in_string = false; !json.empty();) {
    if (in_string && json.front() == '\\') {
      MoveEscape(json, out);
      continue;
    }
    size_t size = 1;
    if (!in_string && (json.front() == '-' || absl::ascii_isdigit(json.front()))) {
      size = std::min(json.find_first_not_of("0123456789", 1), json.size());
    }
    in_string = in_string != (json.front() == '"');
    if (size > kLongestPlainNumber) out += {'"', kNumberMark};
    out += json.substr(0, size);
    if (size > kLongestPlainNumber) out += '"';
    json.remove_prefix(size);
  }
  return out;
}

// Moves the character of several bytes that `text` starts with, as `\u` escapes.
void MoveAsEscapes(std::string_view& text, std::string& out) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t size = std::min(
      text.size(), 2 + static_cast<size_t>(lead >= 0xe0) + static_cast<size_t>(lead >= 0xf0));
  unsigned code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) code = (code << 6) | (byte & 0x3f);
  text.remove_prefix(size);
  if (code > 0xffff) {
    absl::StrAppendFormat(&out, "\\u%04x", kHighSurrogates + ((code - 0x10000) >> 10));
    code = kLowSurrogates + (code & 0x3ff);
  }
  absl::StrAppendFormat(&out, "\\u%04x", code);
}

}  // namespace

const JsonNode* JsonNode::Find(std::string_view name) const {
  if (type != Type::kObject) return nullptr;
  for (const JsonNode* child = this + 1; child != this + extent; child += child->extent) {
    if (child->key == name) return child;
  }
  return nullptr;
}

const JsonNode* JsonTape::Parse(std::string_view json) {
  text_ = json;
  if (const JsonNode* root = ParseText(/*is_repaired=*/false)) return root;
  text_ = Repaired(json);
  return ParseText(/*is_repaired=*/true);
}

const JsonNode* JsonTape::ParseText(bool is_repaired) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  nodes_.clear();
  text_.append(kBytesReadAtOnce, '\0');
  rapidjson::InsituStringStream stream(text_.data());
  TapeWriter writer(nodes_, is_repaired);
  return rapidjson::Reader().Parse<kFlags>(stream, writer).IsError() ? nullptr : nodes_.data();
}

void AppendJsonString(std::string_view text, std::string& out, JsonAlphabet alphabet) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kSpelled = "\"\\bfnrt";
  const bool is_ascii = alphabet == JsonAlphabet::kAscii;
  out += '"';
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text.front());
    const bool is_surrogate =
        byte == 0xed && text.size() > 2 && (text[1] & 0xe0) == 0xa0 && (text[2] & 0xc0) == 0x80;
    if (is_surrogate || (byte >= 0xc0 && is_ascii)) {
      MoveAsEscapes(text, out);
      continue;
    }
    if (const size_t special = kSpecial.find(text.front()); special != std::string_view::npos) {
      out += {'\\', kSpelled[special]};
    } else if (byte < ' ' || (byte > '~' && is_ascii)) {
      absl::StrAppendFormat(&out, "\\u%04x", byte);
    } else {
      out += text.front();
    }
    text.remove_prefix(1);
  }
  out += '"';
}

void AppendJson(const JsonNode& node, std::string& out) {
  if (node.type == Type::kScalar && !node.is_number) return AppendJsonString(node.text, out);
  if (node.type != Type::kArray && node.type != Type::kObject) {
    out += node.is_number              ? node.text
           : node.IsTrue()             ? "true"
           : node.type == Type::kFalse ? "false"
                                       : "null";
    return;
  }
  const bool is_object = node.type == Type::kObject;
  out += is_object ? '{' : '[';
  node.ForEachChild([&](const JsonNode& child) {
    if (&child != &node + 1) out += ',';
    if (is_object) {
      AppendJsonString(child.key, out);
      out += ':';
    }
    AppendJson(child, out);
  });
  out += is_object ? '}' : ']';
}

}  // namespace sensorium::trace
