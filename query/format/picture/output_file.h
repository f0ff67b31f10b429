#ifndef QUERY_FORMAT_PICTURE_OUTPUT_FILE_H_
#define QUERY_FORMAT_PICTURE_OUTPUT_FILE_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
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

}  // namespace sensorium::picture

#endif  // QUERY_FORMAT_PICTURE_OUTPUT_FILE_H_
