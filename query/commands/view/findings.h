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

// A line of a call that the page can open at.
struct MarkedLine {
  trace::OptionalInt frame_id;  // Absent if no call of its function was stored.
  trace::OptionalInt event_id;  // The very statement, if that is known.
  std::string file;
  int64_t line = 0;
  std::vector<std::string> words = {};
};

struct Finding {
  std::vector<std::string> doctor;  // Its lines.
  // Frame ids: all that it names, and those with a value that the failure mentions.
  std::vector<int64_t> cited = {};
  std::vector<int64_t> clues = {};
  std::vector<MarkedLine> suspects = {};
  std::optional<MarkedLine> thrown = {};
  // Where to look if the failure itself is in no frame, as when only the exit status tells of it.
  trace::OptionalInt test_frame = {};
  std::vector<std::string> output = {};   // Its last lines, if the failure has no words of its own.
  std::vector<std::string> threads = {};  // Where each stood when the process ended.
};

struct Findings {
  static Findings Of(const trace::Store& store, query::Recording& recording,
                     const std::vector<ListedFailure>& failures);

  std::map<size_t, Finding> of_failure;  // For the first few.
  std::optional<size_t> first;           // The one that the page opens at.
  std::string verdict;                   // If there is none.
  bool is_in_doubt = false;
  std::vector<std::string> doctor;  // Its lines, in that case.
  std::vector<std::string> info;
};

}  // namespace sensorium::picture
