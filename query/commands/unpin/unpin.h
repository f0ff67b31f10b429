#ifndef QUERY_COMMANDS_UNPIN_UNPIN_H_
#define QUERY_COMMANDS_UNPIN_UNPIN_H_

#include <string>

#include "query/commands/pin/pin.h"

namespace sensorium::query {

struct UnpinRequest {
  Signature Describe();
  absl::StatusOr<PinAnswer> Run(const trace::Store& store) const;

  std::string run;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_UNPIN_UNPIN_H_
