// Reads the JSON in traces. RapidJSON parses it, and the values go into one flat array.
//
// No library's document class will do. Numbers must keep their text, since a 128-bit integer fits
// no type of theirs; Python's traces have NaN and lone surrogates; and some commands read a payload
// for every event, so nothing may be allocated for each value.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium {

// One value. Whatever is inside it follows it in the array. A value that is absent, or of another
// type than the one asked for, reads as nothing.
struct JsonNode {
  enum class Type : uint8_t { kAbsent, kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };

  // Over the elements of an array or the members of an object.
  struct Iterator {
    const JsonNode& operator*() const { return *node; }
    void operator++() { node += node->extent; }
    bool operator==(const Iterator&) const = default;

    const JsonNode* node;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + extent}; }

  // An object's first member with this key.
  const JsonNode& operator[](std::string_view name) const;
  // An array's element.
  const JsonNode& At(size_t index) const;

  bool IsPresent() const { return type != Type::kAbsent; }
  bool IsNull() const { return type == Type::kNull; }
  bool IsTrue() const { return type == Type::kTrue; }
  bool IsString() const { return type == Type::kString; }
  bool HasText() const { return type == Type::kString || type == Type::kNumber; }
  bool IsArray() const { return type == Type::kArray; }
  bool IsObject() const { return type == Type::kObject; }

  std::optional<bool> Bool() const;
  std::optional<int64_t> Int() const;
  std::optional<double> Real() const;  // Only a finite one.
  std::optional<std::string> Text() const;
  std::vector<std::string> Texts() const;  // The `text` of each child.

  Type type = Type::kAbsent;
  std::string_view key = {};   // If it is an object's member.
  std::string_view text = {};  // Of a string or a number.
  size_t children = 0;
  size_t extent = 1;  // Nodes that it takes in the array, itself included.
};

class JsonReader {
 public:
  // Deeper than any recorder nests; it bounds the recursion of everything that walks a value.
  static constexpr size_t kMaxNesting = 128;

  // The root, valid until the next call. Absent if the text is not JSON or nests too deeply. As in
  // Python's JSON, a number may be NaN, infinite or of any length, and a surrogate may be alone.
  const JsonNode& Parse(std::string_view json);

 private:
  bool ParseText(bool is_repaired);

  std::string text_;
  std::vector<JsonNode> nodes_;
};

}  // namespace sensorium
