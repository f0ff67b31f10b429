#ifndef QUERY_COMMANDS_FLOW_VALUE_MATCHER_H_
#define QUERY_COMMANDS_FLOW_VALUE_MATCHER_H_

#include <optional>
#include <string>
#include <string_view>

#include "query/commands/flow/sightings.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {

// The literal of `flow --value`.
class ValueMatcher final : public SightingMatcher {
 public:
  ValueMatcher(const lang::Dialect& dialect, const std::string& typed);

  // `the integer 5`, so that a user sees how it was taken.
  std::string Describe() const;

  bool MayConcern(EventScan& event, std::string_view json) const override;
  bool Is(const trace::Value& capture) const override { return dialect_.Sights(literal_, capture); }
  bool CountsReadings() const override { return true; }
  bool CouldBeIn(const UnseenContents& unseen) const override;

 private:
  const lang::Dialect& dialect_;
  lang::Scalar literal_;
  // The JSON of any sighting has one or the other.
  std::string needle_;
  std::optional<double> number_;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_VALUE_MATCHER_H_
