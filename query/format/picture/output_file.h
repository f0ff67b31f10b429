// What `export` and `view` share: writing a run to a file, and saying so.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "query/format/answer_text.h"
#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::picture {

using Sink = std::function<void(std::string_view)>;

struct WrittenFile {
  std::string path;  // Absolute.
  int64_t bytes = 0;
};

// Writes what `draw` gives its sink, with mode 0600. The path is tried before `draw` runs, and what
// it held is replaced in one step, only if all went well and the trace proved sound. It may not
// name a trace, or anything but a regular file.
absl::StatusOr<WrittenFile> WritePicture(const std::string& path, const trace::Store& store,
                                         query::Recording& recording,
                                         const std::function<void(const Sink&)>& draw);

query::AnswerText TextOfWrittenFile(const query::RunHeader& run, const WrittenFile& file);

// One line of those that are not zero, if any.
void WriteCounts(const char* label, const std::vector<std::pair<int64_t, std::string>>& counts,
                 query::AnswerText& page);

}  // namespace sensorium::picture
