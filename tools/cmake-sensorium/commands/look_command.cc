#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/base/json_value.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/commands/live_commands.h"
#include "tools/cmake-sensorium/convert/live/live_invocation.h"
#include "tools/cmake-sensorium/run/invocation.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

using convert::FoundSpool;
using convert::LiveInvocation;
using convert::LiveTrace;

constexpr int kMillisecondsBetweenLooks = 100;
// Of a process's stored rows, in the first look. A test case that is stored whole nearly always
// fits.
constexpr uint64_t kNewestBytes = uint64_t{32} << 20;
constexpr size_t kMostEndedProcesses = 50;

// Returns false once nobody is reading, or this process has been told to stop.
bool Pause() {
  pollfd output = {STDOUT_FILENO, 0, 0};
  return InterruptSignal() == 0 && poll(&output, 1, kMillisecondsBetweenLooks) == 0;
}

// A driver that is waiting for this very command is not to be waited for.
bool MayStartMore(const LiveInvocation& invocation) {
  const std::optional<pid_t> driver = invocation.Driver();
  return driver && std::ranges::count(ProcessTree(*driver), getpid()) == 0;
}

class LiveTraceServer {
 public:
  LiveTraceServer(const LookOptions& options, fs::path directory)
      : options_(options), directory_(std::move(directory)) {}

  absl::Status Run(const trace::Store& store) {
    for (auto& invocation : LiveInvocation::AllIn(store.SpoolsDirectory(), store))
      Consider(std::move(invocation));
    for (uint64_t most_bytes = kNewestBytes;; most_bytes = LiveTrace::kEverything) {
      SENSORIUM_TRY(WriteTraces(most_bytes));
      const bool is_last = !FindMore();
      Announce(is_last);
      do {
        if (!Pause()) return absl::OkStatus();
      } while (is_last || !ListDirectory(directory_).empty());
    }
  }

 private:
  // Takes from it what the reference selects.
  void Consider(std::unique_ptr<LiveInvocation> invocation) {
    const std::string& reference = options_.reference;
    const std::string id = invocation->record() ? invocation->record()->id : "";
    std::vector<FoundSpool> spools = invocation->FindNewSpools();
    const auto is_named = [&](const FoundSpool& spool) {
      return spool.run_id.starts_with(reference);
    };
    const bool is_whole =
        reference.empty()
            ? invocation->Driver() || std::ranges::any_of(spools, &FoundSpool::is_running)
            : id.starts_with(reference);
    if (is_whole) {
      TakeWhole(*invocation, spools);
      if (!id.empty()) invocation_ids_.push_back(id);
    } else if (!reference.empty()) {
      const auto named = std::ranges::find_if(spools, is_named);
      for (size_t others = 0; const FoundSpool& spool : std::span(named, spools.end())) {
        const bool may_be_its_child = options_.with_ended &&
                                      spool.path.parent_path() == named->path.parent_path() &&
                                      (spool.is_running || ++others <= kMostEndedProcesses);
        if (is_named(spool) || may_be_its_child) Add(*invocation, spool);
      }
    }
    invocations_.push_back(std::move(invocation));
  }

  // Between two tests, the last one stands in for what is running.
  void TakeWhole(LiveInvocation& invocation, const std::vector<FoundSpool>& spools) {
    const size_t ended = std::ranges::count(spools, false, &FoundSpool::is_running);
    const size_t wanted = options_.with_ended      ? kMostEndedProcesses
                          : ended == spools.size() ? 1
                                                   : 0;
    for (size_t seen = 0; const FoundSpool& spool : spools) {
      if (spool.is_running || ++seen + wanted > ended) {
        Add(invocation, spool);
      } else {
        passed_over_.push_back(spool.run_id);
      }
    }
    if (!options_.follow) return;
    open_ended_.push_back(&invocation);
    if (MayStartMore(invocation)) awaited_.push_back(&invocation);
  }

  void Add(LiveInvocation& invocation, const FoundSpool& spool) {
    if (std::unique_ptr<LiveTrace> trace = invocation.Open(spool))
      traces_.push_back(std::move(trace));
  }

  // Returns whether there may be anything left to look at.
  bool FindMore() {
    // Asked first, so that no process starts unseen after the answer is no.
    const bool may_start_more =
        std::ranges::any_of(awaited_, [](auto* one) { return one->Driver().has_value(); });
    for (LiveInvocation* invocation : open_ended_) {
      for (const FoundSpool& spool : invocation->FindNewSpools()) Add(*invocation, spool);
    }
    return may_start_more || !traces_.empty();
  }

  // Afterwards `traces_` holds only those to be looked at again.
  absl::Status WriteTraces(uint64_t most_bytes) {
    for (std::unique_ptr<LiveTrace>& trace : traces_) {
      SENSORIUM_ASSIGN(const bool has_moved, trace->Read(most_bytes));
      const bool is_last = !options_.follow || !trace->process().still_running;
      if (!has_moved && !is_last) continue;
      const fs::path path = directory_ / (trace->process().run_id + ".db");
      SENSORIUM_TRY(trace->Write(path, is_last).status());
      written_.push_back(path);
      if (is_last) trace.reset();
    }
    std::erase(traces_, nullptr);
    return absl::OkStatus();
  }

  void Announce(bool is_last) {
    const Json look = {{"traces", std::exchange(written_, {})},
                       {"invocations", invocation_ids_},
                       {"passed_over", std::exchange(passed_over_, {})},
                       {"is_last", is_last}};
    WriteAll(STDOUT_FILENO, DumpJson(look) + "\n");
  }

  const LookOptions& options_;
  const fs::path directory_;
  std::vector<std::unique_ptr<LiveInvocation>> invocations_;
  std::vector<LiveInvocation*> open_ended_;  // Those whose new processes are followed too.
  std::vector<LiveInvocation*> awaited_;     // Of those, the ones whose drivers are waited for.
  std::vector<std::unique_ptr<LiveTrace>> traces_;
  std::vector<std::string> invocation_ids_;
  std::vector<std::string> written_;
  std::vector<std::string> passed_over_;
};

}  // namespace

int LookCommand(const Options& options) {
  const InterruptScope interruptible;
  std::error_code error;
  std::string directory = fs::temp_directory_path(error) / "sensorium-look-XXXXXX";
  if (error || mkdtemp(directory.data()) == nullptr) {
    return ReportFailure(Problem("cannot create a temporary directory",
                                 "Set TMPDIR to a directory that you can write to."));
  }
  const absl::Status status =
      LiveTraceServer(options.look, directory).Run(trace::Store(trace::Store::DefaultRoot()));
  RemoveAll(directory).IgnoreError();
  return status.ok() ? 0 : ReportFailure(status);
}

}  // namespace sensorium::driver
