#ifndef QUERY_COMMANDS_EXPORT_EXPORT_H_
#define QUERY_COMMANDS_EXPORT_EXPORT_H_

#include <string>

#include "query/command/parameter.h"
#include "query/commands/export/perfetto.h"
#include "query/format/picture/output_file.h"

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

std::string ToText(const ExportAnswer& answer);
void Describe(const ExportAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_EXPORT_EXPORT_H_
