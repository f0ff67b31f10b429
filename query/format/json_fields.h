// A type's JSON is said once, by a function that names it and lists its fields:
//
//   void Describe(const Code& code, Object& out) {
//     out.Type("Function", "A function of the program");
//     out.Field("name", code.qualname, "Its qualified name");
//   }
//
// On a real value that writes the document; on a default-constructed one, the schema. So it must
// list the same fields whatever the value. An empty optional and a null pointer are left out.

#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"

namespace sensorium::lang {
class Language;
}
namespace sensorium {
struct JsonNode;
}

namespace sensorium::query {

// One of a fixed set of words.
struct JsonChoice {
  template <typename Enum>
  explicit JsonChoice(Enum value) : names(kEnumNames<Enum>.begin(), kEnumNames<Enum>.end()) {
    std::erase(names, "");
    index = std::ranges::find(names, EnumName(value)) - names.begin();
  }

  size_t index;
  std::vector<std::string_view> names;
};

// A boolean, a number or a string.
struct JsonScalar {
  std::string text;
  bool is_string = true;  // Otherwise the text is JSON.
};

// Takes a walk over a value, or over a type.
class JsonOutput {
 public:
  virtual ~JsonOutput() = default;

  // If so, each optional, list and map is walked once, as if it held a default value.
  virtual bool WantsTypes() const = 0;

  virtual void Put(bool value) = 0;
  virtual void Put(int64_t value) = 0;
  virtual void Put(double value) = 0;
  virtual void Put(std::string_view value) = 0;
  virtual void Put(const JsonChoice& value) = 0;
  virtual void Put(const JsonScalar& value) = 0;
  virtual void Put(const JsonNode* value) = 0;

  virtual void BeginList() = 0;
  virtual void BeginMap() = 0;
  // False if its fields are not wanted.
  virtual bool BeginObject(const char* type, const char* meaning) = 0;
  virtual void Key(std::string_view name, const char* meaning, bool is_optional) = 0;
  virtual void End() = 0;

  // Of the run that the answer is about, once that has been walked.
  const lang::Language* language = nullptr;
};

template <typename T>
void WalkJson(const T& value, JsonOutput& output);

class JsonObject {
 public:
  explicit JsonObject(JsonOutput& output) : output_(output) {}

  JsonOutput& output() { return output_; }

  // Comes before the fields. Within one Describe that calls another for more fields, the first
  // wins.
  void Type(const char* name, const char* meaning) {
    if (!wants_fields_) wants_fields_ = output_.BeginObject(name, meaning);
  }

  template <typename T>
  void Field(const char* name, const T& value, const char* meaning = "") {
    Add(name, value, meaning, /*is_optional=*/false);
  }

  template <typename T>
  void Field(const char* name, const T* value, const char* meaning = "") {
    if (value != nullptr) {
      Add(name, *value, meaning, /*is_optional=*/true);
    } else if (output_.WantsTypes()) {
      Add(name, T(), meaning, /*is_optional=*/true);
    }
  }

  template <typename T>
  void Field(const char* name, const std::optional<T>& value, const char* meaning = "") {
    Field(name, value ? &*value : nullptr, meaning);
  }

  // Left out where it is false, zero or empty.
  template <typename T>
  void Sparse(const char* name, const T& value, const char* meaning = "") {
    if constexpr (std::ranges::range<T>) {
      Field(name, value.empty() ? nullptr : &value, meaning);
    } else {
      Field(name, value == T() ? nullptr : &value, meaning);
    }
  }

 private:
  template <typename T>
  void Add(const char* name, const T& value, const char* meaning, bool is_optional) {
    if (wants_fields_ != true) return;
    output_.Key(name, meaning, is_optional);
    WalkJson(value, output_);
  }

  JsonOutput& output_;
  std::optional<bool> wants_fields_;
};

template <typename T>
void WalkJson(const T& value, JsonOutput& output) {
  if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    output.Put(static_cast<int64_t>(value));
  } else if constexpr (requires { output.Put(value); }) {
    output.Put(value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    output.BeginMap();
    if (output.WantsTypes()) {
      WalkJson(typename T::mapped_type(), output);
    } else {
      for (const auto& [key, member] : value) {
        output.Key(key, "", /*is_optional=*/true);
        WalkJson(member, output);
      }
    }
    output.End();
  } else if constexpr (std::ranges::range<T>) {
    output.BeginList();
    if (output.WantsTypes()) {
      WalkJson(std::ranges::range_value_t<T>(), output);
    } else {
      for (const auto& element : value) WalkJson(element, output);
    }
    output.End();
  } else {
    JsonObject object(output);
    Describe(value, object);
    output.End();
  }
}

template <typename Enum>
std::map<std::string, int64_t> CountsByName(const EnumCounts<Enum>& counts) {
  std::map<std::string, int64_t> by_name;
  for (const auto& [value, name] : kEnumTable<Enum>) by_name.emplace(name, counts[value]);
  return by_name;
}

}  // namespace sensorium::query
