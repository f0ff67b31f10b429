#ifndef QUERY_COMMANDS_WATCH_WATCH_H_
#define QUERY_COMMANDS_WATCH_WATCH_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/advice.h"
#include "query/command/parameter.h"
#include "query/commands/watch/watcher.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

struct WatchAnswer;

struct WatchRequest {
  static constexpr int64_t kDefaultLimit = 20;
  static constexpr int64_t kDefaultMisses = 5;

  Signature Describe();
  absl::StatusOr<WatchAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string at;
  std::string expression;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
  int64_t misses = kDefaultMisses;
};

struct WatchAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  WatchRequest request;
  std::optional<std::string> refusal;

  // Without findings, --at selected nothing; these are some of the `recorded_site_count` it could.
  std::vector<std::string> recorded_sites;
  int64_t recorded_site_count = 0;

  std::optional<WatchFindings> findings;
  std::optional<Shortfall> shortfall;
  LineGaps line_gaps;
  std::optional<FocusRemedy> focus;         // If some of the functions have no LINE rows.
  std::optional<std::string> rerecord;      // The same run again, for a withheld name.
  std::optional<std::string> continuation;  // For the hits.
  std::optional<std::string> more_near_misses;
};

std::string ToText(const WatchAnswer& answer);
void Describe(const WatchAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WATCH_WATCH_H_
