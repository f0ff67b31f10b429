#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "query/model/predicate/expression.h"
#include "query/model/recording.h"

namespace sensorium::query {

// What a name and some steps from it lead to, at one site.
using Lookup = absl::FunctionRef<Reached(const std::string& name, Steps steps)>;

struct Evaluation {
  enum class Outcome : uint8_t { kFalse, kTrue, kNotCaptured, kError };

  Outcome outcome = Outcome::kFalse;
  const Expression* missing = nullptr;  // The first place that was needed and not captured.
  Absence absence = Absence::kNotInScope;
  std::string error;
  std::optional<lang::Number> margin;  // Between the sides of a top-level ordering of numbers.
  std::optional<lang::Scalar> value;   // Only from Calculate.
};

class Evaluator {
 public:
  // Of `names`, those that have no value at a site may be enumerators.
  Evaluator(Recording& recording, const std::vector<std::string>& names);

  Evaluation Evaluate(const Expression& predicate, Lookup lookup) const;
  // For the expression's value, and not its truth.
  Evaluation Calculate(const Expression& expression, Lookup lookup) const;

  // Where a place leads, with its indices worked out.
  Reached Reach(const Expression& place, Lookup lookup) const;

  // The step that an index stands for, if it can be worked out.
  std::optional<Place::Step> IndexStep(const Expression& index, Lookup lookup) const;

  bool IsEnumerator(const Expression& place) const {
    return place.place.steps.empty() && enumerators_.contains(place.place.root);
  }

 private:
  class Interpreter;

  const lang::Dialect& dialect_;
  // For a name as typed, the different values of the enumerators that it could mean. Only the
  // enums of which some value was captured are known.
  std::map<std::string, std::vector<lang::Number>, std::less<>> enumerators_;
};

}  // namespace sensorium::query
