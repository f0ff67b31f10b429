// A thread of the driver reads the outlines of finished processes and keeps their passing cases by
// cost. It drops the costliest while they exceed the allowance, which more cases could only
// confirm, by marking the case in its spool and punching out its pages. It drops more only when the
// spools are nearly at their limit. What it frees is taken off the counts in the shared control
// file, which is how running processes learn that there is room.
#include "tools/cmake-sensorium/convert/retention/early_cut.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>

#include "query/base/files.h"
#include "rt/abi/retention.h"
#include "tools/cmake-sensorium/convert/retention/droppable_processes.h"

namespace sensorium::convert {

namespace fs = std::filesystem;

EarlyCut::EarlyCut(fs::path invocation_directory, SpareTime spare_time)
    : directory_(std::move(invocation_directory)), spare_time_(std::move(spare_time)) {
  const UniqueFd file(open((directory_ / abi::kControlFileName).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof *control_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) return;
  control_ = static_cast<abi::Control*>(mapped);
  std::atomic_ref(control_->crowded_at) = UndroppableLimit();
  worker_ = std::thread([this] { Work(); });
}

EarlyCut::~EarlyCut() {
  if (control_ == nullptr) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  worker_.join();
  std::atomic_ref(control_->crowded_at) = 0;
  munmap(control_, sizeof *control_);
}

void EarlyCut::Add(const fs::path& launch_directory) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(launch_directory);
  changed_.notify_one();
}

void EarlyCut::Work() {
  sigset_t all;  // Signals are for the thread that waits for the tests.
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (bool has_spare_work = false;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(has_spare_work ? 0 : 100),
                      [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    const std::deque<fs::path> finished = std::exchange(waiting_, {});
    lock.unlock();
    for (const fs::path& directory : finished) {
      Launch launch = ReadLaunch(directory);
      Take(launch);
      taken_.insert(directory);
      spare_time_.on_launch_over(std::move(launch));
    }
    DropPassingProcesses();
    const bool is_crowded = CasesFill(0.5);
    has_spare_work = !is_crowded && spare_time_.work();
    if (!is_crowded) continue;
    // One test may start hundreds of processes, and their verdict cannot wait for its own.
    for (const fs::path& entry : ListDirectory(directory_)) {
      if (IsDirectory(entry) && !taken_.contains(entry)) Take(ReadLaunch(entry));
    }
  }
}

bool EarlyCut::CasesFill(double share) const {
  const int64_t undroppable = std::max<int64_t>(std::atomic_ref(control_->undroppable_bytes), 0);
  const auto beyond_undroppable = [&](uint64_t bytes) {
    return static_cast<double>(static_cast<int64_t>(bytes) - undroppable);
  };
  return beyond_undroppable(std::atomic_ref(control_->spool_bytes)) >
         share * beyond_undroppable(
                     abi::SpoolLimit(abi::Claim::kCase, control_->max_bytes, undroppable));
}

void EarlyCut::Take(const Launch& launch) {
  for (const Process& process : launch.processes) {
    if (!process.ending.complete || !taken_.insert(process.spool).second) continue;
    if (launch.record.is_build && launch.record.end_ts != 0 && !process.has_trace)
      RemoveSpool(process);
    for (const auto& [index, unit] : process.cut) {
      if (unit.failing || unit.selected || unit.cost == 0) continue;
      passing_.emplace(unit.cost, std::pair(process.spool, index));
      cost_ += unit.cost;
    }
  }
  // Among equal costs the final cut goes by name, so those stay until all of them are too many.
  while (control_->retain_all == 0 && !passing_.empty()) {
    const uint64_t costliest = passing_.rbegin()->first;
    const size_t equals = passing_.count(costliest);
    if (cost_ - (equals - 1) * costliest <= abi::kPassingAllowance) break;
    for (size_t dropped = 0; dropped < equals; ++dropped) DropCostliest(abi::kOverAllowance);
  }
  while (CasesFill(7.0 / 8) && passing_.size() > 1) DropCostliest(abi::kOverMaxBytes);
}

void EarlyCut::DropCostliest(abi::Drop cause) {
  const auto victim = passing_.extract(std::prev(passing_.end()));
  cost_ -= victim.key();
  if (absl::StatusOr<SpoolFile> file = SpoolFile::Open(victim.mapped().first); file.ok()) {
    std::atomic_ref(control_->spool_bytes) -= DiscardCase(*file, victim.mapped().second, cause);
  }
}

void EarlyCut::RemoveSpool(const Process& process) {
  if (!RemoveAll(process.spool).ok()) return;
  std::atomic_ref(control_->spool_bytes) -= process.outline.header.charged_bytes;
  std::atomic_ref(control_->undroppable_bytes) -= process.outline.header.undroppable_bytes;
  if (process.has_trace) ++control_->processes_dropped;
}

// The runtime goes by the same two bounds.
int64_t EarlyCut::UndroppableLimit() const {
  std::error_code unknown;
  const uint64_t available =
      std::min(fs::space(directory_, unknown).available, control_->max_bytes);
  return static_cast<int64_t>(abi::UndroppableLimit(
      std::min(control_->max_bytes, available + std::atomic_ref(control_->spool_bytes))));
}

// It starts a little short of the limit, so that a new process seldom has to wait for it, and goes
// further than it must, since it reads every spool.
void EarlyCut::DropPassingProcesses() {
  const int64_t limit = UndroppableLimit();
  const int64_t step = limit / 8;
  const std::atomic_ref undroppable(control_->undroppable_bytes);
  undroppable_after_dropping_ = std::min(undroppable_after_dropping_, undroppable.load());
  if (undroppable > std::max(limit - step, undroppable_after_dropping_ + step)) {
    std::vector<Launch> launches;
    for (const fs::path& entry : ListDirectory(directory_)) {
      if (IsDirectory(entry)) launches.push_back(ReadLaunch(entry));
    }
    std::set<fs::path> removed;
    for (const Process* process : DroppableProcesses(launches)) {
      if (undroppable <= limit - 2 * step) break;
      RemoveSpool(*process);
      removed.insert(process->spool);
    }
    std::erase_if(passing_, [&](const auto& entry) {
      if (removed.contains(entry.second.first)) cost_ -= entry.first;
      return removed.contains(entry.second.first);
    });
    undroppable_after_dropping_ = undroppable;
  }
  std::atomic_ref(control_->crowded_at) = std::max(limit, undroppable_after_dropping_ + step);
}

}  // namespace sensorium::convert
