// One line for each call that ends, however it ends.

#pragma once

#include <functional>
#include <string>
#include <utility>

#include "query/mcp/tool.h"

namespace sensorium::mcp {

class Audit {
 public:
  // `append` takes a JSON object from which secrets have been removed.
  explicit Audit(std::function<void(const Json&)> append) : append_(std::move(append)) {}

  void Ended(const Call& call, const Outcome& outcome) const;
  void Rejected(const std::string& tool, const Rejection& rejection, const Outcome& outcome) const;
  void Cancelled(const Call& call, const Outcome& outcome, bool had_started) const;

 private:
  void Write(const std::string& tool, const Outcome& outcome, Json line) const;

  std::function<void(const Json&)> append_;
};

}  // namespace sensorium::mcp
