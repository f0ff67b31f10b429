#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/trace/run_meta.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {

// A file in the store, with the name of the last recording command that left no trace.
inline constexpr char kTracelessCommandFile[] = "traceless-command";

struct ResolvedRun {
  StoredRun run;
  // What names this run, and goes on naming it, in a suggested command: its id or its path.
  std::string reference;
  // Files newer than the run that `last` passed over because they are not readable as traces.
  std::vector<std::string> passed_over;
  // If `last` named it: a command that ended after it was recorded, and left no trace.
  std::optional<std::string> later_command = {};
};

// `reference` is a run id, a prefix of just one, the path of a trace, or `last`.
//
// `last` is the newest file. If that is a cpp trace it stands for its invocation, and means the
// first of those traces that failed, or else the newest that is no other's child.
absl::StatusOr<ResolvedRun> ResolveRun(const Store& store, const std::string& reference);

// One run, or the runs of one invocation in the order they started.
struct ResolvedRuns {
  std::optional<std::string> invocation;
  std::vector<ResolvedRun> runs;
};

// As ResolveRun; a reference that fits no trace may be an invocation's id or a prefix of just one.
absl::StatusOr<ResolvedRuns> ResolveRunOrInvocation(const Store& store,
                                                    const std::string& reference);

// Empty if the trace cannot be read.
RunListing MetaOf(const ResolvedRun& run);

struct InvocationMember {
  ResolvedRun run;
  RunListing meta;
};

// The readable traces of the invocation with this whole id, in the order they started.
std::vector<InvocationMember> MembersOf(const Store& store, const std::string& invocation);

}  // namespace sensorium::trace
