// The framing of the Debug Adapter Protocol: headers, a blank line, and then JSON.

#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/base/json_value.h"

namespace sensorium::dap {

class Channel {
 public:
  Channel(std::FILE* input, std::FILE* output) : input_(input), output_(output) {}

  // Nothing at the end of the input. After an error it finds the next message by its header.
  std::optional<absl::StatusOr<Json>> Receive();

  // `request` may be anything, and is answered as far as it says who asked.
  void Respond(const Json& request, const absl::StatusOr<Json>& body);
  void SendEvent(const std::string& name, const Json& body);

 private:
  std::optional<std::string> EndOfNextLine();
  void Send(Json message);

  std::FILE* input_;
  std::FILE* output_;
  int64_t sent_ = 0;
};

}  // namespace sensorium::dap
