#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/experiment/baseline.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct WhatifAnswer {
  ExitStatus status = ExitStatus::kYes;
  RunHeader run;
  std::string test;
  std::string function;
  std::string file;
  int64_t line = 0;
  int64_t column = 0;
  std::string change;
  int64_t evaluations_changed = 0;
  experiment::Judgement judgement;
  std::vector<std::string> notes;
};

struct WhatifRequest {
  Signature Describe();
  absl::StatusOr<WhatifAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::string at;
  std::optional<int64_t> nth;
  bool flip = false;
  std::optional<std::string> force;
  bool skip = false;
  std::optional<std::string> result;
  std::optional<std::string> task;
  std::optional<std::string> build_dir;
};

std::string ToText(const WhatifAnswer& answer);
void Describe(const WhatifAnswer& answer, JsonObject& out);

}  // namespace sensorium::query
