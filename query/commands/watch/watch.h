#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/advice.h"
#include "query/command/parameter.h"
#include "query/model/predicate/expression.h"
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

struct WatchedSite {
  trace::Event event;
  std::string qualname;
  std::optional<std::string> other_thread;  // Under --task, if it is not the task's own.
  std::vector<trace::Value> state;          // Each place of the predicate, named as typed.
  std::string note;  // A near miss's margin, an error, or a doubt about a hit.
};

struct AbsenceCount {
  std::string name;
  Absence absence = Absence::kNotInScope;
  int64_t sites = 0;
};

struct WatchFindings {
  int64_t sites = 0;
  int64_t evaluated = 0;
  int64_t hits = 0;
  int64_t not_captured = 0;
  int64_t errors = 0;
  int64_t sites_before = 0;  // Those that --after left out.

  std::vector<std::string> never_recorded;
  std::vector<WatchedSite> hit_sites;
  std::vector<AbsenceCount> absences;  // Largest first.
  std::vector<WatchedSite> first_errors;
  std::vector<WatchedSite> near_misses;  // Nearest first.
  int64_t margins = 0;                   // Sites that have one.

  int64_t partial_rows = 0;
  int64_t unframed_calls = 0;
  std::set<int64_t> code_without_lines;  // Called in scope, with no LINE row anywhere.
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

// `scope` must select some functions.
WatchFindings WatchSites(Recording& recording, const Scope& scope, const Statements& statements,
                         const Predicate& predicate, const WatchRequest& request, int64_t after);

std::string ToText(const WatchAnswer& answer);
void Describe(const WatchAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
