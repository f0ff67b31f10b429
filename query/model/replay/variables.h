// What a call's variables held at some moment.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/model/activation.h"
#include "query/model/replay/stepper.h"
#include "query/model/state/frame_state.h"
#include "query/model/state/unseen_values.h"

namespace sensorium::query {

struct Variables {
  // The moment that the values are from.
  enum class Age : uint8_t { kPresent, kStartOfStatement, kLastStoredStatement, kEntry, kFailure };

  // As a Lookup. Unless a variable has that name, `result` is what the call goes on to return.
  Reached operator()(const std::string& name, Steps steps) const;

  Activation call;
  FrameState state;
  Age age = Age::kPresent;
  bool has_locals = false;
  std::vector<trace::Value> arguments_at_failure = {};  // Where `state` has older ones.
  const LooselyCountedFields* loosely_counted = nullptr;
};

class VariableReader {
 public:
  // Goes once through the frames that have many rows, so that no later reading takes long.
  VariableReader(Recording& recording, const Statements& statements, Stepper& stepper);

  Variables At(const Moment& moment);

 private:
  // The state after each of some rows, by event.
  using States = std::map<int64_t, FrameState>;

  FrameState Fold(const Activation& call, int64_t last_event);
  std::vector<trace::Value> ArgumentsAtFailure(const Moment& moment);

  trace::Reader& reader_;
  const Statements& statements_;
  Stepper& stepper_;
  const FoldRules rules_;
  const LooselyCountedFields loosely_counted_;
  std::map<int64_t, States> checkpoints_;  // By frame.
  std::map<int64_t, States> latest_;       // One for each of the last frames read.
};

}  // namespace sensorium::query
