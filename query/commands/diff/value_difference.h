// Finds the first argument or result that differs between steps that two streams have in common.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "query/commands/diff/steps.h"
#include "query/trace/payload.h"

namespace sensorium::query {

struct DifferingValue {
  ShownStep step;
  std::optional<trace::Value> value;  // Absent for a place that this side's call left unchanged.
  std::string drill_command;
};

struct ValueDifference {
  std::string stream;
  int64_t step = 0;
  std::string place;  // `cents`, `cart.items[2].qty`, `result`, `out: count`
  DifferingValue a;
  DifferingValue b;
};

struct ValueComparison {
  std::optional<ValueDifference> first;  // By A's order of events.
  int64_t steps_compared = 0;
  int64_t steps_with_missing_values = 0;  // Among those.
  int64_t calls_not_stored = 0;           // By the side that stored fewer.
  int64_t taken_for_addresses = 0;  // Integers and texts that differ only in what looks like one.
  std::optional<std::string> first_taken_for_address;  // Its place, and A's event.
  std::optional<std::string> rerecord_a;
  std::optional<std::string> rerecord_b;
};

struct PlaceDifference {
  std::string place;
  std::optional<trace::Value> a;  // Absent for a place that this side's call left unchanged.
  std::optional<trace::Value> b;
};

// The first difference between two RETURNs. A pointer that dangles on one side only is one.
std::optional<PlaceDifference> CompareReturns(const Side& a, const trace::Payload& of_a,
                                              const Side& b, const trace::Payload& of_b);

// Adds the first `common_steps` of one pair of streams to `comparison`.
void CompareValues(const StreamView& a, const StreamView& b, int64_t common_steps,
                   ValueComparison& comparison);

}  // namespace sensorium::query
