// What `doctor` and `info` say of a run, for the page to show as they print it.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/format/picture/failure_list.h"
#include "query/trace/store/store.h"

namespace sensorium::picture {

struct Finding {
  std::vector<std::string> doctor;  // Its lines.
  // Frame ids: all that it names, and those with a value that the failure mentions.
  std::vector<int64_t> cited = {};
  std::vector<int64_t> clues = {};
  // Where to look if the failure itself is in no frame, as when only the exit status tells of it.
  trace::OptionalInt suspect = {};
  std::vector<std::string> output = {};  // And its last lines, if the case is not known.
};

struct Findings {
  static Findings Of(const trace::Store& store, query::Recording& recording,
                     const std::vector<ListedFailure>& failures);

  std::map<size_t, Finding> of_failure;  // For the chief failure of each of the first tests.
  std::optional<size_t> first;           // The one that `doctor` explains.
  std::string verdict;                   // If it explains none.
  bool is_in_doubt = false;
  std::vector<std::string> doctor;  // Its lines, in that case.
  std::vector<std::string> info;
};

}  // namespace sensorium::picture
