#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/tables/reader.h"

namespace sensorium::trace {

struct Task {
  bool Failed() const { return verdict == "failed"; }
  bool WentWrong() const { return Failed() || (is_test_case && !verdict); }

  int64_t id = 0;
  std::string name;
  int64_t thread_id = 0;
  bool is_test_case = false;
  std::optional<std::string> verdict = {};  // Absent for a test case that never ended.
};

struct Thread {
  int64_t id = 0;
  std::string name;
  OptionalInt starter_frame_id;
};

struct Failure {
  // kVerdict has no row: it stands for a case or process that failed without leaving one.
  // Nor has kUnwound: an exception that ended another recorder's test.
  // Nor kSnapshot, which is no failure: where a thread stood when a snapshot was taken.
  enum class Kind : uint8_t { kAssertion, kFatal, kKilled, kExit, kVerdict, kUnwound, kSnapshot };

  // No instruction gave its line, which is that of the innermost frame's last call or loop.
  bool HasOnlyLastLine() const {
    return line_unsure || kind == Kind::kKilled || kind == Kind::kSnapshot;
  }

  int64_t id = 0;
  Kind kind = Kind::kVerdict;
  OptionalInt task_id = {};
  int64_t thread_id = 0;
  OptionalInt frame_id = {};  // The innermost one.
  int64_t after_event_id = 0;
  std::optional<std::string> file = {};
  OptionalInt line = {};
  std::string text = {};
  bool line_unsure = false;
  std::optional<std::string> title =
      {};  // The harness's, for the block or the example that failed.
};
SENSORIUM_ENUM_NAMES(Failure::Kind, {kAssertion, "assertion"}, {kFatal, "fatal"},
                     {kKilled, "killed"}, {kExit, "exit"}, {kVerdict, "verdict"},
                     {kUnwound, "unwound"}, {kSnapshot, "snapshot"});

using Segment = SegmentRow;

// How a run divides into tasks, threads and the segments where those two meet. It is small beside
// the frames and events, so it is read whole.
class Outline {
 public:
  explicit Outline(Reader& reader);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  const std::map<int64_t, Task>& tasks() const { return tasks_; }
  const std::vector<Segment>& segments() const { return segments_; }
  const std::vector<Failure>& failures() const { return failures_; }  // In the order of events.

  const Task* FindTask(OptionalInt id) const;
  const Segment* FindSegment(int64_t id) const;

  // Named by its number if the trace has no name for it.
  Thread ThreadOf(int64_t id) const;

  // The segment that holds an event of this thread. Null in a trace without segments.
  const Segment* SegmentAt(int64_t thread_id, int64_t event_id) const;

  // The task whose own work a segment is: null between tasks, and for another thread's work.
  const Task* OwnerOf(const Segment& segment) const;

 private:
  std::map<int64_t, Task> tasks_;
  std::map<int64_t, Thread> threads_;
  std::vector<Segment> segments_;
  std::vector<Failure> failures_;
  std::map<std::pair<int64_t, int64_t>, const Segment*> by_thread_and_last_event_;
};

}  // namespace sensorium::trace
