// Answers the requests that look at a stop: threads, stacks, scopes, variables and `evaluate`.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/json_value.h"
#include "query/dap/replay.h"

namespace sensorium::dap {

// What the client calls the first line and the first column.
struct Numbering {
  int64_t first_line = 1;
  int64_t first_column = 1;
};

// It lasts for one stop, as the ids that it gives out do.
class Inspector {
 public:
  Inspector(Replay& replay, Numbering numbering) : replay_(replay), numbering_(numbering) {}

  Json Threads();
  absl::StatusOr<Json> StackTrace(const Json& arguments);
  absl::StatusOr<Json> Scopes(const Json& arguments);
  absl::StatusOr<Json> Variables(const Json& arguments);
  absl::StatusOr<Json> Evaluate(const Json& arguments);

 private:
  // A value, or else some words about what is missing.
  struct Entry {
    std::string name;
    std::optional<trace::Value> value = {};
    std::string words = {};
  };

  Json DescribeFrame(const query::Moment& moment);
  absl::StatusOr<query::Moment> FrameOf(const Json& arguments);
  std::vector<Entry> EndingOf(const query::Activation& call) const;
  std::vector<Entry> PartsOf(const trace::Value& value) const;
  std::string TextOf(const trace::Value& value) const;
  int64_t ReferenceTo(std::vector<Entry> entries);

  Replay& replay_;
  Numbering numbering_;
  std::map<int64_t, query::Moment> frames_;  // Those that were listed.
  std::vector<std::vector<Entry>> references_;
};

}  // namespace sensorium::dap
