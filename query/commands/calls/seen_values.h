// The values that the stored calls of some functions were given, and gave back.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct SeenValue {
  std::string display;
  int64_t times = 0;
  std::string run;  // Of its first sighting.
  int64_t event_id = 0;
};

// Of one argument, of the result, or of what ended the calls that did not return.
struct SeenValues {
  enum class Role : uint8_t { kArgument, kResult, kUnwinding };

  Role role = Role::kArgument;
  std::string name;
  int64_t captured = 0;
  int64_t not_captured = 0;  // By calls that were stored.
  int64_t distinct = 0;
  bool has_more_distinct = false;  // Than there was room to tell apart.
  std::optional<std::string> lowest = {};
  std::optional<std::string> highest = {};
  std::vector<SeenValue> commonest = {};
};
SENSORIUM_ENUM_NAMES(SeenValues::Role, {kArgument, "argument"}, {kResult, "result"},
                     {kUnwinding, "unwinding"});

class ValueTally {
 public:
  // The scope must name its functions.
  void Add(Recording& recording, const Scope& scope);
  std::vector<SeenValues> Summary(size_t most_values) &&;

 private:
  struct Place {
    SeenValues seen;
    std::unordered_map<size_t, size_t> index = {};  // Into `seen.commonest`, by the whole text.
    long double lowest = 0;
    long double highest = 0;
  };

  Place& PlaceOf(SeenValues::Role role, const std::string& name);
  void AddValue(Recording& recording, const trace::Event& event, const trace::Value& value,
                Place& place);
  void AddUnwindings(Recording& recording, const Scope& scope, int64_t code_id);
  // The entry to fill in, if this is the value's first sighting.
  static SeenValue* Count(const std::string& text, Place& place);

  std::vector<Place> places_;
};

}  // namespace sensorium::query
