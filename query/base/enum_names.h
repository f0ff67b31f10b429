// The names by which an enum appears in traces, JSON and text. They follow the enum, or the class
// that holds it, in the same namespace:
//
//   enum class Fruit : uint8_t { kApple, kPear };
//   SENSORIUM_ENUM_NAMES(Fruit, {kApple, "apple"}, {kPear, "pear"});
//
// That compiles only if each enumerator has one name of its own. Lists go by the table's order, so
// the order of the enumerators shows nowhere. Their values must count from 0. One that is never
// shown has the name "".
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SENSORIUM_ENUM_NAMES(Enum, ...)                                \
  constexpr auto EnumTable(Enum) {                                     \
    using enum Enum;                                                   \
    return std::to_array<::sensorium::EnumEntry<Enum>>({__VA_ARGS__}); \
  }                                                                    \
  static_assert(::sensorium::HasOneNameEach<Enum>(), "each enumerator needs one name of its own")
// NOLINTEND(bugprone-macro-parentheses)

namespace sensorium {

template <typename Enum>
struct EnumEntry {
  Enum value;
  std::string_view name;
};

template <typename Enum>
inline constexpr auto kEnumTable = EnumTable(Enum{});

// Clang and GCC spell any other value as a cast: `(Fruit)2]`.
template <auto kValue>
constexpr bool IsEnumerator() {
  constexpr std::string_view kSignature = __PRETTY_FUNCTION__;
  return kSignature[kSignature.find_last_not_of("0123456789]")] != ')';
}

template <typename Enum>
constexpr bool HasOneNameEach() {
  constexpr size_t kCount = kEnumTable<Enum>.size();
  for (const auto& one : kEnumTable<Enum>) {
    if (static_cast<size_t>(one.value) >= kCount) return false;
    for (const auto* other = kEnumTable<Enum>.data(); other != &one; ++other) {
      if (other->value == one.value || (other->name == one.name && !one.name.empty())) return false;
    }
  }
  return !IsEnumerator<static_cast<Enum>(kCount)>();
}

template <typename Enum>
inline constexpr auto kEnumNames = [] {
  std::array<std::string_view, kEnumTable<Enum>.size()> names;
  for (size_t index = 0; index < names.size(); ++index) names[index] = kEnumTable<Enum>[index].name;
  return names;
}();

// `otherwise` is for a value that was read from a file, and may be no enumerator.
template <typename Enum>
constexpr std::string_view EnumName(Enum value, std::string_view otherwise = {}) {
  for (const auto& entry : kEnumTable<Enum>) {
    if (entry.value == value) return entry.name;
  }
  return otherwise;
}

template <typename Enum>
constexpr std::optional<Enum> ParseEnum(std::string_view name) {
  for (const auto& entry : kEnumTable<Enum>) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

// A number for each enumerator.
template <typename Enum>
class EnumCounts {
 public:
  int64_t& operator[](Enum value) { return counts_.at(static_cast<size_t>(value)); }
  int64_t operator[](Enum value) const { return counts_.at(static_cast<size_t>(value)); }

 private:
  std::array<int64_t, kEnumTable<Enum>.size()> counts_ = {};
};

}  // namespace sensorium
