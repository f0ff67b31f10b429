// Sees programs that are still running, through `cmake-sensorium look`: only the driver reads
// spools.

#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {

struct Look {
  // Temporary traces, which last until the next look. Their event and frame ids are not those that
  // the program's own trace will have.
  std::vector<trace::ResolvedRun> runs;
  std::vector<std::string> invocations;
  std::vector<std::string> passed_over;  // The run ids of ended processes that no look shows.
  bool is_last = true;
};

class LiveTraceSource {
 public:
  enum class Mode : uint8_t {
    kRunning,
    kWithEnded,  // Also the processes around them that have ended.
    kFollowing,  // Again and again; each trace holds only what is new.
  };

  // `reference` starts a run's or an invocation's id, or is empty for all that is running.
  static absl::StatusOr<std::unique_ptr<LiveTraceSource>> Start(const trace::Store& store,
                                                                const std::string& reference,
                                                                Mode mode);
  ~LiveTraceSource();
  LiveTraceSource(const LiveTraceSource&) = delete;
  LiveTraceSource& operator=(const LiveTraceSource&) = delete;

  // Waits for the next look. The last one is empty if nobody reads our own output any more.
  absl::Status Advance();
  const Look& look() const { return look_; }
  bool is_abandoned() const { return is_abandoned_; }

 private:
  LiveTraceSource(pid_t driver, UniqueFd output) : driver_(driver), output_(std::move(output)) {}

  pid_t driver_;
  UniqueFd output_;
  std::string unread_;
  Look look_;
  bool is_abandoned_ = false;
};

// What `tail` and `anatomy` are asked about.
struct LiveOrStored {
  std::unique_ptr<LiveTraceSource> live;  // At its first look.
  trace::ResolvedRuns stored = {};        // If there is no `live`.
};

// With no reference it is what is running, or else `last`. `last` is what is running too, unless
// another command has been recorded since that started.
absl::StatusOr<LiveOrStored> FindLiveOrStored(const trace::Store& store,
                                              const std::optional<std::string>& reference,
                                              LiveTraceSource::Mode mode);

}  // namespace sensorium::query
