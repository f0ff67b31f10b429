#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/format/json_fields.h"
#include "query/model/recording.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// How to get the LINE rows of some functions.
struct FocusRemedy {
  std::vector<std::string> specs;
  std::optional<std::string> refocus;   // If `sensorium` can run the program again itself.
  std::optional<std::string> rerecord;  // With the trace's own recorder.
};

// Nothing if all of them were focused already.
std::optional<FocusRemedy> RemedyByFocus(Recording& recording, const Statements& statements,
                                         const std::set<int64_t>& code_ids,
                                         const std::optional<std::string>& task);

void Describe(const FocusRemedy& remedy, JsonObject& out);

}  // namespace sensorium::query
