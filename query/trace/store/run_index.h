// What `runs` and `last` need to know of each trace, without opening thousands of them.
//
// `runs.index` in the store remembers it. An entry counts only while its file's identity, size and
// times are as they were, so traces may be copied in, replaced or deleted by any means, and the
// index may be deleted at any time.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "absl/status/status.h"
#include "query/trace/run_meta.h"
#include "query/trace/store/store.h"

namespace sensorium::trace {

struct RunSummary {
  absl::Status status;  // Why the trace does not open, if it does not.
  RunListing meta;      // Empty if even that cannot be read.
  int64_t events = 0;
};

class RunIndex {
 public:
  explicit RunIndex(const Store& store);
  RunIndex(const RunIndex&) = delete;
  RunIndex& operator=(const RunIndex&) = delete;

  // Saves what it has learnt, if that is worth a file and the store can be written.
  ~RunIndex();

  RunSummary Of(const StoredRun& run);

  // For whoever writes a trace, and so need not read it. `Add` ignores the entry of a trace that
  // has changed since.
  static std::string EntryOfNew(const StoredRun& run, const MetaRows& meta, int64_t events);
  static std::string EntryOfMoved(const StoredRun& run, std::string_view entry);
  void Add(const StoredRun& run, std::string entry);

  // Fewer traces than this open too quickly to be worth a file.
  static constexpr size_t kFewestIndexed = 32;

  void Forget(const std::string& run_id);

 private:
  const Store& store_;
  std::deque<std::string> texts_;                                   // What the entries point into.
  std::unordered_map<std::string_view, std::string_view> entries_;  // Whole lines, by run id.
  bool has_file_ = false;
  size_t changes_ = 0;
};

}  // namespace sensorium::trace
