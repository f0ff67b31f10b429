// `export` and `view`, which write a run to a file to be looked at.

#ifndef QUERY_COMMANDS_PICTURES_H_
#define QUERY_COMMANDS_PICTURES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/analysis/recording.h"
#include "query/commands/parameter.h"
#include "query/picture/output_file.h"
#include "query/picture/page.h"
#include "query/picture/perfetto.h"

namespace sensorium::query {

struct ExportAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  picture::WrittenFile file;
  picture::ExportTally tally;
};

struct ExportRequest {
  Signature Describe();
  absl::StatusOr<ExportAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string perfetto;
};

struct ViewAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  picture::WrittenFile file;
  picture::PageTally tally;
  int64_t limit = 0;
};

struct ViewRequest {
  // More than the rows of a trace that fills the recorder's usual allowance.
  static constexpr int64_t kDefaultLimit = 600'000;

  Signature Describe();
  absl::StatusOr<ViewAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> output;
  std::optional<std::string> source;
  bool no_source = false;
  int64_t limit = kDefaultLimit;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_PICTURES_H_
