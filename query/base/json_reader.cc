#include "query/base/json_reader.h"

#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "query/base/utf8.h"

namespace sensorium {
namespace {

using Type = JsonNode::Type;
using rapidjson::SizeType;

// RapidJSON refuses a number that would overflow a double, even to pass it on as text. Such a
// number gets through as a string that starts with a byte which UTF-8 never has.
constexpr size_t kLongestPlainNumber = 300;
constexpr char kNumberMark = '\xff';

constexpr JsonNode kAbsent;

constexpr size_t kBytesReadAtOnce = 16;  // So also past the text's end.
constexpr size_t kEscapeSize = 6;
constexpr unsigned kHighSurrogates = 0xd800;
constexpr unsigned kLowSurrogates = 0xdc00;

// Its method names are those that RapidJSON calls.
class NodeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, NodeBuilder> {
 public:
  NodeBuilder(std::vector<JsonNode>& nodes, bool is_repaired)
      : nodes_(nodes), is_repaired_(is_repaired) {}

  bool Null() { return Add(Type::kNull); }
  bool Bool(bool truth) { return Add(truth ? Type::kTrue : Type::kFalse); }
  bool RawNumber(const char* text, SizeType size, bool) { return Add(Type::kNumber, {text, size}); }
  bool String(const char* text, SizeType size, bool) {
    if (is_repaired_ && size > kLongestPlainNumber && *text == kNumberMark) {
      return RawNumber(text + 1, size - 1, false);
    }
    return Add(Type::kString, {text, size});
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
  std::array<size_t, JsonReader::kMaxNesting> open_;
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
    AppendCharacter(code, out);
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

template <typename Number>
std::optional<Number> NumberOf(const JsonNode& node) {
  if (node.type != Type::kNumber) return std::nullopt;
  Number number = 0;
  const auto [end, error] = std::from_chars(node.text.begin(), node.text.end(), number);
  if (error != std::errc() || end != node.text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view name) const {
  if (!IsObject()) return kAbsent;
  for (const JsonNode& member : *this) {
    if (member.key == name) return member;
  }
  return kAbsent;
}

const JsonNode& JsonNode::At(size_t index) const {
  for (const JsonNode& element : *this) {
    if (index-- == 0) return element;
  }
  return kAbsent;
}

std::optional<bool> JsonNode::Bool() const {
  return IsTrue() || type == Type::kFalse ? std::optional(IsTrue()) : std::nullopt;
}

std::optional<int64_t> JsonNode::Int() const { return NumberOf<int64_t>(*this); }

std::optional<double> JsonNode::Real() const { return NumberOf<double>(*this); }

std::optional<std::string> JsonNode::Text() const {
  return IsString() ? std::optional(std::string(text)) : std::nullopt;
}

std::vector<std::string> JsonNode::Texts() const {
  std::vector<std::string> texts;
  for (const JsonNode& child : *this) texts.emplace_back(child.text);
  return texts;
}

const JsonNode& JsonReader::Parse(std::string_view json) {
  text_ = json;
  if (ParseText(/*is_repaired=*/false)) return nodes_.front();
  text_ = Repaired(json);
  return ParseText(/*is_repaired=*/true) ? nodes_.front() : kAbsent;
}

bool JsonReader::ParseText(bool is_repaired) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  nodes_.clear();
  text_.append(kBytesReadAtOnce, '\0');
  rapidjson::InsituStringStream stream(text_.data());
  NodeBuilder builder(nodes_, is_repaired);
  return !rapidjson::Reader().Parse<kFlags>(stream, builder).IsError();
}

}  // namespace sensorium
