// Raises that tell the same story, grouped so that the story is told once.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/model/language/raise.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct RaiseGroup {
  static constexpr size_t kOriginsListed = 8;

  lang::Raise first;
  std::string first_run;
  std::optional<std::string> other_thread = {};  // Under --task, if it is not the task's own.
  int64_t count = 0;
  std::vector<int64_t> origin_ids = {};  // Of the first few.

  // What its members do not have in common.
  std::set<std::string> runs = {};
  std::set<std::string> origins = {};
  std::set<std::string> messages = {};
  std::set<std::string> routes = {};
  std::set<std::string> details = {};
};

class RaiseGroups {
 public:
  RaiseGroup& Add(Recording& recording, const lang::Raise& raise);

  // In the order of their first members.
  std::vector<RaiseGroup> Take() && { return std::move(shapes_); }

 private:
  std::map<std::string, size_t> index_;
  std::vector<RaiseGroup> shapes_;
};

}  // namespace sensorium::query
