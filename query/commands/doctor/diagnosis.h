// All that a trace holds about one failure.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/commands/doctor/highlights.h"
#include "query/commands/doctor/lead_up.h"
#include "query/commands/doctor/suspects.h"
#include "query/model/failed_tests.h"
#include "query/model/leaks.h"
#include "query/model/raise_groups.h"
#include "query/model/recording.h"
#include "query/model/stack.h"

namespace sensorium::query {

struct ThreadStack {
  std::string name;
  std::vector<StackFrame> stack;
  std::optional<std::string> wait;
};

struct Diagnosis {
  FailedTest test;
  std::optional<lang::Raise> raise = {};        // The exception that the failure reports.
  std::optional<lang::Raise> first_raise = {};  // Of the same object, if `raise` threw it again.
  std::optional<std::string> first_raise_thread = {};  // If it is another.

  std::optional<std::string> thread = {};  // Of the failure, unless that is the test's own.
  std::vector<StackFrame> stack = {};
  bool stack_is_of_raise = false;
  std::optional<std::string> wait = {};  // At a kill: the thread's name, and what it waits for.
  std::vector<ThreadStack> other_threads = {};  // At a kill.

  // What is not known if only an exit status or ctest's verdict says that something failed.
  enum class Unknown : uint8_t { kNothing, kMoment, kCase, kProcess };
  Unknown unknown = Unknown::kNothing;

  std::optional<Leaks> leaks = {};
  Window window = {};
  LeadUp lead_up = {};
  std::vector<RaiseGroup> dropped = {};  // Raises that went no further; the most telling first.
  std::vector<std::string> sanitizer_report = {};
  std::vector<std::string> last_output = {};
  Highlights highlights = {};
};

SENSORIUM_ENUM_NAMES(Diagnosis::Unknown, {kNothing, "nothing"}, {kMoment, "moment"},
                     {kCase, "case"}, {kProcess, "process"});

// Gathers about `most` rows of each kind. The lead-up is added once the suspects are known.
Diagnosis Diagnose(Recording& recording, const FailedTest& test, size_t most);
void AddLeadUp(Recording& recording, const std::vector<ShownSuspect>& suspects, size_t most,
               Diagnosis& found);

}  // namespace sensorium::query
