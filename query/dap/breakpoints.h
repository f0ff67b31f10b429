// The client's breakpoints. They may be set before the launch, and are then placed by it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/base/json_value.h"
#include "query/dap/inspector.h"
#include "query/dap/replay.h"
#include "query/model/predicate/expression.h"
#include "query/model/replay/breakpoint.h"

namespace sensorium::dap {

class Breakpoints {
 public:
  struct Hit {
    query::Stop stop;
    int64_t id = 0;
    bool is_of_function = false;
  };

  // Replaces those of the request's file or, if it has none, those of functions. Gives the
  // protocol's list of them, as Place does of all.
  Json Set(const Json& arguments, Numbering numbering);
  Json Place(Replay& replay);

  // The nearest beyond `from`, and no further than `limit`. `warnings` gets a line for each
  // condition that could not be decided somewhere on the way.
  std::optional<Hit> Find(const query::Stop& from, query::Stop limit,
                          std::vector<std::string>& warnings);

 private:
  struct Breakpoint {
    int64_t id = 0;
    std::optional<std::string> path = {};
    int64_t line = 0;
    std::string function = {};
    std::string condition = {};

    query::BreakpointSites sites = {};
    std::optional<query::Predicate> predicate = {};
    std::string problem = "no trace has been launched";  // Empty if it is verified.
  };

  void PlaceOne(Breakpoint& breakpoint);
  std::string CommandThatRecords(const Breakpoint& breakpoint, const std::string& file);
  Json Describe(const Breakpoint& breakpoint) const;

  Replay* replay_ = nullptr;
  Numbering numbering_;
  std::vector<Breakpoint> all_;
  int64_t last_id_ = 0;
};

}  // namespace sensorium::dap
