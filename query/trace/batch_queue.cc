#include "query/trace/batch_queue.h"

namespace sensorium::trace {
namespace {

constexpr size_t kMostWaiting = 8;

}  // namespace

BatchQueue::BatchQueue(Database& database, bool has_thread)
    : database_(database),
      count_pages_(database.Prepare("PRAGMA page_count")),
      pages_(database.QueryInt("PRAGMA page_count").value_or(0)) {
  if (has_thread) worker_ = std::jthread([this](const std::stop_token& stop) { Work(stop); });
}

void BatchQueue::Submit(Inserter& table, RowBatch& batch) {
  waiting_bytes_ += batch.bytes();
  if (!worker_.joinable()) return Insert(table, batch);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < kMostWaiting; });
  waiting_.emplace_back(&table, std::exchange(batch, {}));
  if (!spare_.empty()) {
    batch = std::move(spare_.back());
    spare_.pop_back();
  }
  changed_.notify_all();
}

void BatchQueue::Drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.empty(); });
}

void BatchQueue::Insert(Inserter& table, RowBatch& batch) {
  const uint64_t bytes = batch.bytes();
  table.Insert(batch);
  if (count_pages_.Step()) pages_ = count_pages_.Int(0);
  count_pages_.Reset();
  waiting_bytes_ -= bytes;
  has_failed_ = !database_.status().ok();
}

void BatchQueue::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    auto& [table, batch] = waiting_.front();
    lock.unlock();
    Insert(*table, batch);
    lock.lock();
    spare_.push_back(std::move(batch));
    waiting_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace sensorium::trace
