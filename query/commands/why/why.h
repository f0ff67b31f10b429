#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/enum_names.h"
#include "query/command/advice.h"
#include "query/command/parameter.h"
#include "query/model/recording.h"
#include "query/model/state/place.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

struct WhyStep {
  enum class Kind : uint8_t {
    kWritten,
    kPartWritten,
    kFoundChanged,
    kAlreadyThere,  // When the frame first saw it.
    kArgument,
    kResult,
    kChangedByCall,
    kRepeat,  // Of a step above.
    kUnknown,
  };

  int64_t level = 0;
  std::string place;
  std::optional<trace::Value> value;
  Kind kind = Kind::kUnknown;
  std::optional<trace::Event> event;
  std::string qualname;
  trace::OptionalInt line;  // Of a `return` statement, or of a call in its caller.
  std::vector<std::string> notes;
  int64_t unexplored = 0;  // What it came from, beyond the limit.
};
SENSORIUM_ENUM_NAMES(WhyStep::Kind, {kWritten, "written"}, {kPartWritten, "written_in_part"},
                     {kFoundChanged, "found_changed"}, {kAlreadyThere, "already_so"},
                     {kArgument, "argument"}, {kResult, "result"},
                     {kChangedByCall, "changed_by_call"}, {kRepeat, "repeat"},
                     {kUnknown, "no_source"});

struct Derivation {
  std::vector<WhyStep> steps;       // Each is followed by those that it came from.
  std::set<int64_t> code_to_focus;  // Where it ended for want of LINE rows.
  bool met_gap = false;
  // Set if the variable has no such part: kNoSuchField, kNullPointer or kOutOfRange.
  std::optional<Absence> absence;
  std::vector<std::string> names;  // Of the frame, if the name is not one of them.
};

// `frame` is that of the event. `name` spells a place, or is `result`.
Derivation Derive(Recording& recording, const Statements& statements, const trace::Frame& frame,
                  const trace::Event& event, const std::string& name, int64_t most_steps);

struct WhyAnswer;

struct WhyRequest {
  static constexpr int64_t kDefaultLimit = 30;

  Signature Describe();
  absl::StatusOr<WhyAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string event;
  std::string name;
  int64_t limit = kDefaultLimit;
};

struct WhyAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  WhyRequest request;
  int64_t event_id = 0;
  std::optional<std::string> refusal;
  std::string not_found;

  Derivation derivation;
  std::optional<FocusRemedy> focus;
  std::optional<std::string> whole_recording;  // A command, if the derivation met a gap.
  std::optional<std::string> continuation;
};

std::string ToText(const WhyAnswer& answer);
void Describe(const WhyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
