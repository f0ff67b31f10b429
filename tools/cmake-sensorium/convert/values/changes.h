// Names the places at which two readings of one variable differ.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "tools/cmake-sensorium/convert/values/value_json.h"
#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

class Changes {
 public:
  using Report =
      absl::FunctionRef<void(std::string_view place, const DecodedValue&, trace::NameJudgement)>;
  enum class Sequences : uint8_t { kWhole, kByElement };

  Changes(Sequences sequences, const ValueJson& json) : sequences_(sequences), json_(json) {}

  // Both are captures of `variable`.
  void Find(const NamedPlan& variable, std::string_view before, std::string_view after,
            Report report, uint64_t address = 0);

 private:
  void Compare(const DecodedValue& before, const DecodedValue& after,
               trace::NameJudgement judgement, Report report);
  bool DiffersInFewElements(const DecodedValue& before, const DecodedValue& after,
                            trace::NameJudgement judgement) const;

  const Sequences sequences_;
  const ValueJson& json_;  // It knows what is freed.
  std::vector<DecodedValue> before_;
  std::vector<DecodedValue> after_;
  std::string place_;
};

// The part of the variable `name` that `place` spells, or null if `whole` has none.
const DecodedValue* PartAt(const DecodedValue& whole, const std::string& name,
                           std::string_view place);

}  // namespace sensorium::convert
