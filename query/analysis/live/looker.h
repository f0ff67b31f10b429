// Sees programs that are still running, through `cmake-sensorium look`: only the driver reads
// spools.

#ifndef QUERY_ANALYSIS_LIVE_LOOKER_H_
#define QUERY_ANALYSIS_LIVE_LOOKER_H_

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/trace/run_reference.h"
#include "tools/cmake-sensorium/support/files.h"

namespace sensorium::query {

struct Look {
  // Temporary traces, which last until the next look. Their event and frame ids are not those that
  // the program's own trace will have.
  std::vector<trace::ResolvedRun> runs;
  std::vector<std::string> invocations;
  std::vector<std::string> passed_over;  // The run ids of ended processes that no look shows.
  bool is_last = true;
};

class Looker {
 public:
  enum class Mode : uint8_t {
    kRunning,
    kWithEnded,  // Also the processes around them that have ended.
    kFollowing,  // Again and again; each trace holds only what is new.
  };

  // `reference` starts a run's or an invocation's id, or is empty for all that is running.
  static absl::StatusOr<std::unique_ptr<Looker>> Start(const trace::Store& store,
                                                       const std::string& reference, Mode mode);
  ~Looker();
  Looker(const Looker&) = delete;
  Looker& operator=(const Looker&) = delete;

  // Waits for the next look. The last one is empty if nobody reads our own output any more.
  absl::Status Advance();
  const Look& look() const { return look_; }
  bool is_abandoned() const { return is_abandoned_; }

 private:
  Looker(pid_t driver, driver::UniqueFd output) : driver_(driver), output_(std::move(output)) {}

  pid_t driver_;
  driver::UniqueFd output_;
  std::string unread_;
  Look look_;
  bool is_abandoned_ = false;
};

// What `tail` and `anatomy` are asked about: either is set.
struct Subject {
  std::unique_ptr<Looker> live;  // At its first look.
  std::optional<trace::ResolvedRuns> stored;
};

// With no reference it is what is running, or else `last`. `last` is what is running too, unless
// another command has been recorded since that started.
absl::StatusOr<Subject> FindSubject(const trace::Store& store,
                                    const std::optional<std::string>& reference, Looker::Mode mode);

}  // namespace sensorium::query

#endif  // QUERY_ANALYSIS_LIVE_LOOKER_H_
