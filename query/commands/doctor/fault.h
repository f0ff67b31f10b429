// The line on which a process crashed, and what the names on it held.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/commands/doctor/diagnosis.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct Fault {
  std::optional<std::string> source;
  std::optional<std::string> address;  // Of a bad access.
  std::vector<trace::Value> operands;  // Those that the trace has, named as the line spells them.
  bool operands_from_entry = false;
};

// Nothing unless it crashed in a traced function.
std::optional<Fault> DescribeFault(const trace::Store& store, Recording& recording,
                                   const Diagnosis& diagnosis);

}  // namespace sensorium::query
