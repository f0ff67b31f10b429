#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/command/parameter.h"
#include "query/format/picture/output_file.h"
#include "query/format/source/sources.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct PageTally {
  std::optional<std::string> opens_at;  // The test that failed, and how.
  int64_t rows = 0;
  int64_t rows_left_out = 0;
  int64_t abridged_rows = 0;
  std::vector<picture::SourceFile> sources;
};

struct ViewAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  picture::WrittenFile file;
  PageTally tally;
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

PageTally WritePage(const trace::Store& store, Recording& recording, const ViewRequest& request,
                    const picture::Sink& sink);

std::string ToText(const ViewAnswer& answer);
void Describe(const ViewAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
