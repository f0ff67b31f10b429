// Merges the threads' rows by time, and has them written as events.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tools/cmake-sensorium/convert/rows/admission.h"
#include "tools/cmake-sensorium/convert/rows/thread_builder.h"

namespace sensorium::convert {

class EventMerger {
 public:
  EventMerger(EventLog& log, std::string symbolizer)
      : log_(log), symbolizer_(std::move(symbolizer)) {}

  // Takes the rows that come after those it has had, so a running process may be given again.
  void AddNewRows(SpoolFile& file, Admission& admission);

  // Finishes the threads that have ended, or with `is_last` all. Returns each thread's calls.
  std::vector<uint64_t> FinishThreads(bool is_last);

 private:
  struct ThreadCursor {
    ThreadCursor(EventLog& log, size_t thread, bool is_cut_off, const std::string& symbolizer)
        : builder(log, thread, is_cut_off, symbolizer), ticks(builder.segment().ticks) {}

    bool Advance();
    bool IsOld(const ThreadRows::Item& item) const;

    ThreadBuilder builder;
    uint64_t ticks;  // An untimed row goes by the last timed one before it.
    std::optional<ThreadRows> rows;
    const ThreadRows::Item* next = nullptr;
    std::optional<abi::Row> last_row;
    std::optional<abi::Row> last_old_row;  // From before the present AddNewRows.
    uint64_t last_start = 0;               // The sequence of the newest segment.
    uint64_t last_old_start = 0;
    bool is_full = false;
    bool is_finished = false;
  };

  EventLog& log_;
  const std::string symbolizer_;
  std::deque<ThreadCursor> cursors_;
};

}  // namespace sensorium::convert
