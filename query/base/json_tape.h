// A parsed JSON text as one flat array, for the paths that read a payload for every event. Numbers
// stay text, since a 128-bit integer fits no type of a parser's.
//
// RapidJSON's own document class would do, but its 1.1.0 header does not compile with Clang 19.

#ifndef QUERY_BASE_JSON_TAPE_H_
#define QUERY_BASE_JSON_TAPE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::trace {

// One value. Whatever is inside it follows it on the tape.
struct JsonNode {
  enum class Type : uint8_t { kNull, kFalse, kTrue, kScalar, kArray, kObject };

  bool IsTrue() const { return type == Type::kTrue; }

  // Visits each element of an array or member of an object.
  template <typename Visitor>
  void ForEachChild(const Visitor& visit) const {
    for (const JsonNode* child = this + 1; child != this + extent; child += child->extent) {
      visit(*child);
    }
  }

  // An object's first member with this key; null if there is none.
  const JsonNode* Find(std::string_view name) const;

  Type type = Type::kNull;
  bool is_number = false;
  std::string_view key;   // If it is an object's member.
  std::string_view text;  // Of a string or a number.
  size_t children = 0;
  size_t extent = 1;  // Nodes that it takes on the tape, itself included.
};

class JsonTape {
 public:
  // Deeper than any recorder nests; it bounds the recursion of everything that walks a value.
  static constexpr size_t kMaxNesting = 128;

  // The root, valid until the next call. Null if the text is not JSON or nests too deeply. As in
  // Python's JSON, a number may be NaN, infinite or of any length, and a surrogate may be alone; it
  // becomes the three bytes that UTF-8 would have for it.
  const JsonNode* Parse(std::string_view json);

 private:
  const JsonNode* ParseText(bool is_repaired);

  std::string text_;
  std::vector<JsonNode> nodes_;
};

// Writes back what a tape read, lone surrogates included.
enum class JsonAlphabet : uint8_t { kUnicode, kAscii };
void AppendJsonString(std::string_view text, std::string& out,
                      JsonAlphabet alphabet = JsonAlphabet::kUnicode);
void AppendJson(const JsonNode& node, std::string& out);

}  // namespace sensorium::trace

#endif  // QUERY_BASE_JSON_TAPE_H_
