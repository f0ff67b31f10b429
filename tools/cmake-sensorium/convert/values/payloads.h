// The JSON payloads of CALL and RETURN events, from the rows' captures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/spool/plans.h"
#include "tools/cmake-sensorium/convert/values/changes.h"
#include "tools/cmake-sensorium/convert/values/value_json.h"
#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

// Each adds keys to the document that `json` has begun.
class Payloads {
 public:
  explicit Payloads(ValueJson& json) : json_(json) {}

  // For captures that were made later than the call's own, `entry` is those, if it had any.
  void PutCapturedArguments(const FunctionPlan& function, std::string_view captures,
                            std::string_view entry = {});
  // With no words, no argument is known.
  void PutArgumentWords(const FunctionPlan& function, std::string_view words);
  // `entry` is the call's own captures, or empty if it had none, and then changes are not known.
  // Returns whether the result is an error value.
  bool PutCapturedResults(const FunctionPlan& function, std::string_view entry,
                          std::string_view exit);
  void PutResultWord(const FunctionPlan& function, std::optional<uint64_t> word);

  // Null if it was not captured. It lasts until the next call.
  const DecodedValue* ObjectLeftBy(const FunctionPlan& destructor, std::string_view exit);

  // The address of `this`, or 0.
  static uint64_t ObjectIn(std::string_view captures_or_words, bool is_captured);

 private:
  void FindChanges(const NamedPlan& parameter, std::string_view was, std::string_view is,
                   Changes::Report report);

  ValueJson& json_;
  std::vector<DecodedValue> values_;
  Changes changes_{Changes::Sequences::kWhole, json_};
};

}  // namespace sensorium::convert
