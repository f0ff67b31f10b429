// Single lines of source for an answer in text, read and masked as the page's are.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::picture {

struct WantedLine {
  std::string file;  // As ShortPath gives it.
  int64_t line = 0;
  trace::OptionalInt code_id = {};  // Of the function that it is in, if the trace has that.
};

// Without their indentation. Nothing for one whose file is missing or has changed.
std::vector<std::optional<std::string>> ReadSourceLines(const trace::Store& store,
                                                        query::Recording& recording,
                                                        const std::vector<WantedLine>& wanted);

}  // namespace sensorium::picture
