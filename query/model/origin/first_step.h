// Finds what last gave a name its value at an event, and the origins to go on from.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/model/origin/value_step.h"
#include "query/model/state/place.h"

namespace sensorium::query {

struct FirstStep {
  ValueStep step;
  std::vector<FoundOrigin> starts;
  OriginId origin = 0;          // The start that the step stands for, if there is one.
  int64_t shown_statement = 0;  // Or else the event at which its statement began.
  std::optional<Absence> absence;
  std::vector<std::string> names;
};

struct StepSources {
  Recording& recording;
  const Statements& statements;
  Origins& origins;
  StepDescriber& describer;
};

FirstStep FindFirstStep(const StepSources& sources, const trace::Frame& frame,
                        const trace::Event& event, const std::string& name);

}  // namespace sensorium::query
