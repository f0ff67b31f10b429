// Puts a predicate to every site of some functions, in one pass and in bounded memory.

#ifndef QUERY_COMMANDS_WATCH_WATCHER_H_
#define QUERY_COMMANDS_WATCH_WATCHER_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/model/predicate/expression.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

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
  std::vector<WatchedSite> page;
  std::vector<AbsenceCount> absences;  // Largest first.
  std::vector<WatchedSite> first_errors;
  std::vector<WatchedSite> near_misses;  // Nearest first.
  int64_t margins = 0;                   // Sites that have one.

  int64_t partial_rows = 0;
  int64_t unframed_calls = 0;
  std::set<int64_t> code_without_lines;  // Called in scope, with no LINE row anywhere.
};

struct WatchBounds {
  int64_t after = 0;
  int64_t hits_kept = 0;
  int64_t misses_kept = 0;
};

// `scope` must select some functions.
WatchFindings WatchSites(Recording& recording, const Scope& scope, const Statements& statements,
                         const Predicate& predicate, const WatchBounds& bounds);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_WATCH_WATCHER_H_
