#ifndef QUERY_COMMANDS_VIEW_VIEW_H_
#define QUERY_COMMANDS_VIEW_VIEW_H_

#include <cstdint>
#include <optional>
#include <string>

#include "query/command/parameter.h"
#include "query/commands/view/page.h"
#include "query/format/picture/output_file.h"

namespace sensorium::query {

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

std::string ToText(const ViewAnswer& answer);
void Describe(const ViewAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_VIEW_VIEW_H_
