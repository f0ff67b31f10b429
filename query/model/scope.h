#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "query/base/enum_names.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A place whose value the trace holds only in part, or not at all.
struct UnseenValue {
  enum class Reason : uint8_t { kClipped, kBeyondCapture, kWithheld, kGuessed };

  int64_t event_id = 0;
  std::string qualname;
  std::string place;
  Reason reason = Reason::kClipped;
};
SENSORIUM_ENUM_NAMES(UnseenValue::Reason, {kClipped, "clipped"}, {kBeyondCapture, "beyond_capture"},
                     {kWithheld, "redacted"}, {kGuessed, "guessed"});

// Why finding nothing in a scope proves nothing.
struct Shortfall {
  bool unfinished = false;                // The recording ended before the scope did.
  int64_t calls_left_out = 0;             // Counted and not stored.
  int64_t partial_rows = 0;               // Stored without some of their values.
  std::map<std::string, int64_t> losses;  // By name: what is in no count, so may be in any scope.
  bool is_older = false;              // It was named as `last`, and a later command left no trace.
  bool untraced = false;              // The test ran no traced code.
  std::optional<UnseenValue> unseen;  // The first that could have been what was sought.
  bool is_too_large = false;          // To be stored whole, so a remedy needs a narrower scope.
  std::optional<std::string> remedy;
  std::optional<std::string> remedy_for_one_function;  // In its place; the name is to be filled in.
};

struct CallTotals {
  int64_t calls = 0;
  int64_t stored = 0;
};

// The part of a run that a question is about: all of it, or what `--task` and `--fn` select. A
// task's scope includes what other threads did while it ran.
class Scope {
 public:
  // An error if no task has that name, or if the function's name fits several.
  static absl::StatusOr<Scope> Select(Recording& recording, const std::optional<std::string>& task,
                                      const std::optional<std::string>& function);

  // Narrows it to these functions.
  void SelectCode(std::set<int64_t> code_ids) { code_ids_ = std::move(code_ids); }

  // Several if a test case ran more than once; none if the scope is not one task's.
  const std::set<int64_t>& task_ids() const { return task_ids_; }

  const std::optional<std::string>& task_name() const { return task_name_; }

  // Absent if every function is in scope.
  const std::optional<std::set<int64_t>>& code_ids() const { return code_ids_; }

  // No event in scope lies outside these.
  int64_t first_event_id() const { return first_event_id_; }
  int64_t last_event_id() const { return last_event_id_; }

  // Those of its functions that its test case called. Nothing if it has all of the run's.
  std::optional<std::set<int64_t>> CalledCode() const;
  RunHeader Header() const { return recording_->HeaderForCases(task_ids_); }

  bool HasCode(int64_t code_id) const { return !code_ids_ || code_ids_->contains(code_id); }
  bool HasTask(trace::OptionalInt task_id) const;
  bool HasEvent(int64_t thread_id, int64_t event_id) const;

  // The name of the event's thread, if the scope is a task's and that thread is not the task's own.
  std::optional<std::string> OtherThread(const trace::Event& event) const;

  // Exact, in a trace that counted its calls.
  std::optional<CallTotals> Totals() const;

  // Nothing if all that happened in scope was stored. The caller counts `partial_rows`.
  std::optional<Shortfall> FindShortfall(int64_t partial_rows = 0, bool seeks_raises = false) const;

 private:
  explicit Scope(Recording& recording) : recording_(&recording) {}

  absl::Status SelectTask(const std::string& name);
  absl::Status SelectFunction(const std::string& name);
  CallTotals TotalsOfAllFunctions() const;
  bool IsUnfinished() const;
  std::map<std::string, int64_t> UncountedLosses(bool seeks_raises) const;

  Recording* recording_;
  std::set<int64_t> task_ids_;
  std::optional<std::string> task_name_;
  std::optional<std::set<int64_t>> code_ids_;
  int64_t first_event_id_ = 0;
  int64_t last_event_id_ = std::numeric_limits<int64_t>::max();
};

}  // namespace sensorium::query
