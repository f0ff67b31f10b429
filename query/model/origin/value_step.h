// Says what an origin was, with the names and values of the events around it.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/origin/slice.h"
#include "query/model/recording.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

struct ValueStep {
  enum class Kind : uint8_t {
    kWritten,
    kPartWritten,
    kFoundChanged,
    kAlreadyThere,  // When it was first seen.
    kArgument,
    kResult,
    kChangedByCall,
    kCondition,
    kAllocated,
    kFreed,
    kDeclared,
    kUnknown,
  };

  Kind kind = Kind::kUnknown;
  std::string place = {};  // For a condition, its text.
  std::optional<trace::Value> value = {};
  std::vector<trace::Value> operands = {};  // Of a condition.
  std::optional<trace::Event> event = {};
  std::string qualname = {};     // Of the event's function.
  trace::OptionalInt line = {};  // For an argument, that of the call in its caller.
  int64_t code_id = 0;           // Of the function that has that line.
  std::string file = {};         // Its file, as ShortPath gives it.
  trace::Origin::Input::Role role = {};
  bool is_by_value = false;
  int64_t copies = 0;   // Folded on the way to it,
  int64_t repeats = 0;  // as are these runs of lines that other steps show.
  std::vector<std::string> notes = {};
  std::set<int64_t> code_to_focus = {};  // The way on lies in these functions,
  bool meets_gap = false;                // or in rows that were not stored.
};
SENSORIUM_ENUM_NAMES(ValueStep::Kind, {kWritten, "written"}, {kPartWritten, "written_in_part"},
                     {kFoundChanged, "found_changed"}, {kAlreadyThere, "already_so"},
                     {kArgument, "argument"}, {kResult, "result"},
                     {kChangedByCall, "changed_by_call"}, {kCondition, "condition"},
                     {kAllocated, "allocated"}, {kFreed, "freed"}, {kDeclared, "declared"},
                     {kUnknown, "no_source"});

class StepDescriber {
 public:
  StepDescriber(Recording& recording, const Statements& statements)
      : recording_(recording), reader_(recording.reader()), statements_(statements) {}

  // With no place if the trace has no name for what it wrote.
  ValueStep Of(const trace::Origin& origin);
  // Nothing if there is nothing to say, as of a constant that was read.
  std::optional<ValueStep> Of(const SliceStep& sliced);

  // If the function is not focused, says so and returns true.
  bool NoteIfUnfocused(int64_t code_id, ValueStep& step) const;
  // Those that are not focused and were called in this event's test case.
  const std::set<int64_t>& UnfocusedCodeAt(const trace::Event& event);

 private:
  std::optional<trace::Event> EndOfStatement(const trace::Origin& origin,
                                             const trace::Frame& frame);
  void AddWrite(const trace::Origin& origin, const trace::Frame& frame, ValueStep& step);
  void AddInitialiser(const trace::Origin& origin, const trace::Frame& frame, ValueStep& step);
  void AddArgument(const trace::Origin& origin, const trace::Frame& frame, ValueStep& step);
  void AddUnloggedCall(const trace::Origin& origin, const trace::Frame& frame, ValueStep& step);
  void AddFirstReading(const trace::Origin& origin, const trace::Frame& frame, ValueStep& step);

  Recording& recording_;
  trace::Reader& reader_;
  const Statements& statements_;
  std::map<trace::OptionalInt, std::set<int64_t>> unfocused_;  // By task.
};

// From a condition's row.
void SetCondition(const trace::Payload& row, ValueStep& step);

}  // namespace sensorium::query
