// One of two runs that are being compared, as a set of causal streams: the calls, returns, raises
// and catches of each thread and each task.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct Stream {
  enum class Role : uint8_t { kMainThread, kTask, kOtherThread };

  trace::OptionalInt TaskId() const { return role == Role::kTask ? id : trace::OptionalInt(); }

  Role role = Role::kMainThread;
  int64_t id = 0;  // Of the task or the thread.
  std::optional<std::string> name = {};
  std::string hash = {};
  int64_t steps = 0;
};

// The hash of a segment's first steps; see "Hashes" in docs/trace-format.md.
struct Checkpoint {
  int64_t step = 0;
  size_t hash = 0;
  int64_t before_event_id = 0;  // 0 unless it numbers a stored step.
};

// A range of event ids that holds a stretch of a stream, among other threads' events.
struct Stretch {
  int64_t first_event_id = 0;
  int64_t last_event_id = 0;
  int64_t first_step = 0;
  const trace::Segment* segment = nullptr;  // Null in a trace without segments.
};

// Calls by code id.
using CallCounts = std::map<int64_t, int64_t>;

struct CodeSignature {
  std::string text;
  bool is_overloaded = false;  // And so the hashes cover it.
};

// A test case's root frames, which carry its name and so differ between any two cases.
struct CaseRoots {
  std::set<std::string> qualnames;
  std::unordered_set<int64_t> event_ids;  // Their CALLs and RETURNs.
};

class Side {
 public:
  explicit Side(Recording& recording);

  Recording& recording() const { return recording_; }
  trace::Reader& reader() const { return recording_.reader(); }

  // Whether its hashes also cover the calls that were not stored. They then leave out files.
  bool hashes_all_calls() const { return hashes_all_calls_; }
  bool tasks_are_apart() const { return tasks_are_apart_; }

  const Stream& main_thread() const { return main_thread_; }
  const std::vector<Stream>& tasks() const { return tasks_; }
  const std::vector<Stream>& other_threads() const { return other_threads_; }

  // By code id. C functions have none, nor has any in a trace of release 0.1.0.
  const std::map<int64_t, CodeSignature>& signatures() const { return signatures_; }

  std::vector<Stretch> StretchesOf(const Stream& stream);
  const std::vector<Checkpoint>& CheckpointsOf(const trace::Segment& segment);
  CaseRoots RootsOf(const Stream& task);

  // These need hashes_all_calls(). Counts are by task and not by thread, so they cover more than
  // the stream: its task on every thread, or else the whole run.
  CallCounts CountsAround(const Stream& stream) const;
  int64_t CallsLeftOut(const Stream& stream);

 private:
  void ReadThreads();
  void ReadTasks();
  std::vector<const trace::Segment*> SegmentsOf(const Stream& stream);

  Recording& recording_;
  bool hashes_all_calls_;
  bool tasks_are_apart_;
  std::map<int64_t, CodeSignature> signatures_;
  Stream main_thread_;
  std::vector<Stream> tasks_;
  std::vector<Stream> other_threads_;
  std::optional<std::unordered_map<int64_t, std::vector<Checkpoint>>> checkpoints_;
  std::optional<std::unordered_map<int64_t, Stretch>> task_ranges_;
};

// All the reasons that hold, whatever part of the runs is asked about.
std::vector<std::string> ReasonsNotToCompare(const Side& a, const Side& b);

// The tasks with this name. If that is none, or several and those are not wanted, `reasons` says
// so.
std::vector<Stream> SelectTasks(const Side& side, const char* label, const std::string& name,
                                bool allow_several, std::vector<std::string>& reasons);

}  // namespace sensorium::query
