#include "tools/cmake-sensorium/convert/early_cut.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>

#include "rt/abi/retention.h"
#include "tools/cmake-sensorium/convert/process_family.h"
#include "tools/cmake-sensorium/support/files.h"

namespace sensorium::convert {

namespace fs = std::filesystem;

EarlyCut::EarlyCut(fs::path invocation_directory) : directory_(std::move(invocation_directory)) {
  const driver::UniqueFd file(
      open((directory_ / abi::kControlFileName).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof *control_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) return;
  control_ = static_cast<abi::Control*>(mapped);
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
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(100),
                      [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    const std::deque<fs::path> finished = std::exchange(waiting_, {});
    lock.unlock();
    for (const fs::path& launch : finished) {
      Take(launch);
      taken_.insert(launch);
    }
    // One test may start hundreds of processes, and their verdict cannot wait for its own.
    if (!CasesFill(0.5)) continue;
    for (const fs::path& entry : driver::ListDirectory(directory_)) {
      if (driver::IsDirectory(entry) && !taken_.contains(entry)) Take(entry);
    }
  }
}

bool EarlyCut::CasesFill(double share) const {
  const int64_t firm = std::max<int64_t>(std::atomic_ref(control_->firm_bytes), 0);
  const auto beyond_firm = [&](uint64_t bytes) {
    return static_cast<double>(static_cast<int64_t>(bytes) - firm);
  };
  return beyond_firm(std::atomic_ref(control_->spool_bytes)) >
         share * beyond_firm(abi::SpoolLimit(abi::Claim::kCase, control_->max_bytes, firm));
}

void EarlyCut::Take(const fs::path& launch_directory) {
  const Launch launch = ReadLaunch(launch_directory);
  for (const Process& process : launch.processes) {
    if (!process.ending.complete || !taken_.insert(process.spool).second) continue;
    if (launch.record.is_build && launch.record.end_ts != 0 && !process.has_trace &&
        driver::RemoveAll(process.spool).ok()) {
      // How much of it was firm is not known. To take off too much errs towards the evidence.
      const uint64_t freed = process.outline.header.charged_bytes;
      std::atomic_ref(control_->spool_bytes) -= freed;
      std::atomic_ref(control_->firm_bytes) -= static_cast<int64_t>(freed);
    }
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

}  // namespace sensorium::convert
