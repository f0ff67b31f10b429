// Carries batches of rows to SQLite, on a thread of its own if asked, so that the next rows can be
// made meanwhile.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "query/trace/inserter.h"

namespace sensorium::trace {

class BatchQueue {
 public:
  BatchQueue(Database& database, bool has_thread);

  // Takes the rows, and leaves `batch` empty.
  void Submit(Inserter& table, RowBatch& batch);
  // Until this returns, nothing else may use the database.
  void Drain();

  // The file's pages after the last batch that was inserted, and the bytes of those that wait.
  uint64_t pages() const { return pages_; }
  uint64_t waiting_bytes() const { return waiting_bytes_; }
  bool has_failed() const { return has_failed_; }

 private:
  void Insert(Inserter& table, RowBatch& batch);
  void Work(const std::stop_token& stop);

  Database& database_;
  Statement count_pages_;
  std::atomic<uint64_t> pages_ = 0;
  std::atomic<uint64_t> waiting_bytes_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Inserter*, RowBatch>> waiting_;
  std::vector<RowBatch> spare_;
  std::jthread worker_;
};

}  // namespace sensorium::trace
