#include "tools/cmake-sensorium/convert/live/live_trace.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include "query/base/status.h"

namespace sensorium::convert {
namespace {

// Whoever waits for a process notes its ending well within this time.
constexpr std::chrono::milliseconds kWaitersDelay(50);

// Grows with every call, return and row that has no stream but a case's or a chunk's.
uint64_t ProgressOf(const SpoolOutline& outline) {
  uint64_t progress = 0;
  for (const ThreadOutline& thread : outline.threads) {
    const size_t depth = thread.in_place ? thread.in_place->open_frames.size() : 0;
    progress += 2 * thread.state.calls - depth + thread.state.kept.committed + thread.state.ended;
  }
  return progress;
}

}  // namespace

absl::StatusOr<std::unique_ptr<LiveTrace>> LiveTrace::Open(ConversionContext& conversion,
                                                           std::shared_ptr<Launch> launch,
                                                           Process& process, bool is_snapshot) {
  absl::StatusOr<SpoolFile> changing = SpoolFile::Open(process.spool);
  absl::StatusOr<SpoolFile> settled = SpoolFile::Open(process.spool);
  if (!changing.ok()) return changing.status();
  if (!settled.ok()) return settled.status();
  process.live_reading = {is_snapshot, RunIdOf(process.outline.header), {}, {}, {}};
  process.failed = false;  // That is for the conversion to judge.
  process.owns_output = process.owns_output && is_snapshot;
  return std::unique_ptr<LiveTrace>(new LiveTrace(conversion, std::move(launch), process,
                                                  *std::move(changing), *std::move(settled)));
}

LiveTrace::LiveTrace(ConversionContext& conversion, std::shared_ptr<Launch> launch,
                     Process& process, SpoolFile changing, SpoolFile settled)
    : conversion_(conversion),
      launch_(std::move(launch)),
      process_(process),
      spool_(std::move(changing)),
      file_(std::move(settled)) {}

absl::StatusOr<bool> LiveTrace::Read(uint64_t most_bytes) {
  const pid_t pid = process_.outline.header.pid;
  // Before the hold, which would make a busy thread look asleep; and before the check, which tells
  // that the pid was still this process's.
  if (std::optional<LiveReading>& reading = process_.live_reading) {
    reading->threads = ThreadsOf(pid);
    reading->waits = WaitsOf(pid);
    reading->usage = UsageOf(pid);
  }
  const bool was_running =
      std::exchange(process_.still_running, IsStillMapped(process_.outline.header, process_.spool));
  SENSORIUM_ASSIGN(SpoolOutline outline, spool_.ReadOutline(process_.still_running));
  SpoolFile::StreamCopies copies = spool_.CopyStreams(outline, most_bytes);
  const uint64_t earlier = std::exchange(progress_, ProgressOf(outline));
  const bool has_moved = earlier != progress_ || !copies.empty();
  file_.UseCopies(std::move(copies));
  Adopt(std::move(outline));
  if (process_.still_running) {
    process_.ending = {};
  } else if (was_running) {
    LearnEnding();
  }
  return has_moved;
}

void LiveTrace::LearnEnding() {
  std::this_thread::sleep_for(kWaitersDelay);
  const Launch now = ReadLaunch(launch_->directory);
  const auto same = std::ranges::find(now.processes, process_.spool, &Process::spool);
  if (same == now.processes.end()) {
    process_.ending = OwnEnding(process_.outline.header);
  } else {
    process_.ending = same->ending;
    launch_->record = now.record;
  }
}

// The builder refers to the threads that it has seen, so each keeps its place.
void LiveTrace::Adopt(SpoolOutline outline) {
  std::deque<ThreadOutline> fresh = std::exchange(outline.threads, {});
  if (builder_) outline.threads = std::move(process_.outline.threads);
  std::map<uint32_t, ThreadOutline*> places;
  for (ThreadOutline& thread : outline.threads) places[thread.state.id] = &thread;
  for (ThreadOutline& thread : fresh) {
    ThreadOutline* place = places[thread.state.id];
    (place != nullptr ? *place : outline.threads.emplace_back()) = std::move(thread);
  }
  process_.outline = std::move(outline);
  PrepareCut(process_);
  for (auto& [index, unit] : process_.cut) unit.failures_with_evidence = unit.failures;
}

absl::StatusOr<TraceSummary> LiveTrace::Write(const std::filesystem::path& path, bool is_last) {
  if (!builder_) builder_.emplace(conversion_, *launch_, process_, file_);
  absl::StatusOr<TraceSummary> summary = builder_->Write(path, is_last);
  // Snapshots that are taken together are dealt with together.
  if (!process_.IsOnlyLookedAt()) return summary;
  const std::vector<absl::Status> errors = conversion_.secrets.WithholdCopies();
  return errors.empty() ? summary : errors.front();
}

}  // namespace sensorium::convert
