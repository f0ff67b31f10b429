// `flow --object`: `eN:name` or `qualname:name`.

#ifndef QUERY_COMMANDS_FLOW_OBJECT_SPEC_H_
#define QUERY_COMMANDS_FLOW_OBJECT_SPEC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct ObjectSpec {
  static absl::StatusOr<ObjectSpec> Parse(const std::string& text);

  std::string text;
  std::optional<int64_t> event_id;
  std::string qualname;
  std::string name;
};

struct ObjectOrigin {
  std::optional<trace::Value> object;  // It has an `oid`.
  int64_t event_id = 0;

  // For `qualname:name`.
  int64_t calls = 0;
  std::vector<int64_t> other_calls;  // The next few.

  // Without an object.
  std::string not_found;
  std::optional<Shortfall> shortfall;
};

// An error for a value that was withheld or has no identity.
absl::StatusOr<ObjectOrigin> FindObject(Recording& recording, const Scope& scope,
                                        const ObjectSpec& spec);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_OBJECT_SPEC_H_
