// A run as one HTML page. page/model.js describes the data from the reader's side.

#ifndef QUERY_COMMANDS_VIEW_PAGE_H_
#define QUERY_COMMANDS_VIEW_PAGE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/commands/view/sources.h"
#include "query/format/picture/output_file.h"
#include "query/model/recording.h"

namespace sensorium::picture {

struct PageOptions {
  int64_t most_rows = 0;
  SourceOptions source;
};

struct PageTally {
  std::optional<std::string> opens_at;  // The test that failed, and how.
  int64_t rows = 0;
  int64_t rows_left_out = 0;
  int64_t abridged_rows = 0;
  std::vector<SourceFile> sources;
};

PageTally WritePage(const trace::Store& store, query::Recording& recording,
                    const PageOptions& options, const Sink& sink);

}  // namespace sensorium::picture

#endif  // QUERY_COMMANDS_VIEW_PAGE_H_
