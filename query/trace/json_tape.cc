#include "query/trace/json_tape.h"

#include <rapidjson/reader.h>

#include <array>
#include <utility>

namespace sensorium::trace {
namespace {

using Type = JsonNode::Type;
using rapidjson::SizeType;

// Its method names are those that RapidJSON calls.
class TapeWriter : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TapeWriter> {
 public:
  explicit TapeWriter(std::vector<JsonNode>& nodes) : nodes_(nodes) {}

  bool Null() { return Add(Type::kNull); }
  bool Bool(bool truth) { return Add(truth ? Type::kTrue : Type::kFalse); }
  bool String(const char* text, SizeType size, bool) { return Add(Type::kScalar, {text, size}); }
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
  std::string_view key_;
  std::array<size_t, JsonTape::kMaxNesting> open_;
  size_t nesting_ = 0;
};

}  // namespace

const JsonNode* JsonTape::Parse(std::string_view json) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  text_ = json;
  nodes_.clear();
  rapidjson::InsituStringStream stream(text_.data());
  TapeWriter writer(nodes_);
  return rapidjson::Reader().Parse<kFlags>(stream, writer).IsError() ? nullptr : nodes_.data();
}

}  // namespace sensorium::trace
