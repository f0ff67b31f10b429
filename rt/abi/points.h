// A point is a place in a traced function at which the runtime can note what happens and, in an
// experiment, change it. The pass gives each function one table of them.
#pragma once

#include <cstdint>

namespace sensorium::abi {

struct Site;

enum class PointKind : uint8_t {
  // Every recording notes the ways that these go in each case.
  kEntry,      // Of a function. The runtime sees it without a Point.
  kCondition,  // One comparison or truth value, so `a && b` has two.
  kArm,        // Of a switch.
  // These call the runtime only in an experiment.
  kCall,       // One whose result is unused, which can be skipped.
  kResult,     // A call's, which can be replaced.
  kVariable,   // One that its declaration may leave unset, which can be zeroed.
  kCheck,      // A call by which test code judges a value.
  kTestEntry,  // Of a function of test code, which can return at once.
};

enum class Scalar : uint8_t { kNone, kBool, kInteger, kReal, kPointer };

// Followed by its Points, and then by their NUL-ended names.
struct PointTable {
  int64_t site_offset;  // From this table.
  uint32_t text;        // In an experiment: where the function's name is in the report, or 0.
  uint32_t unused;

  Site* site() { return reinterpret_cast<Site*>(reinterpret_cast<char*>(this) + site_offset); }
};

struct Point {
  // For false and true: the generation in which the runtime last wanted to hear no more of it.
  uint32_t seen[2];
  uint32_t id;  // 0 until it is first reached.
  uint32_t line;
  uint32_t offset;       // From its table.
  uint32_t name_offset;  // Likewise: of its callee's or its variable's name.
  uint16_t column;
  PointKind kind;
  Scalar scalar : 7;
  bool is_negated : 1;  // The source has a `!` before the value that the probe is given.

  PointTable& table() {
    return *reinterpret_cast<PointTable*>(reinterpret_cast<char*>(this) - offset);
  }
  const char* name() { return reinterpret_cast<const char*>(&table()) + name_offset; }
};

// A word of a thread's stream of ways: a function's id with kIsEntry, or else twice a point's id,
// and one more if it was true.
inline constexpr uint32_t kIsEntry = 1U << 31;

struct PointRecord {
  uint32_t id;
  uint32_t function;
  uint32_t line;
  uint16_t column;
  PointKind kind;
  uint8_t unused;
};

}  // namespace sensorium::abi

// NOLINTBEGIN(bugprone-reserved-identifier): these names must not collide with a program's.
#pragma GCC visibility push(default)
extern "C" {

// Raised whenever a case begins or ends, so that each way is noted once in each. It stays 0, as
// every Point::seen does, while nothing is recorded.
extern uint32_t __sensorium_generation;
extern bool __sensorium_in_experiment;

// Returns what the program is to use in place of `word`. That is a condition's value or a call's
// result, with a floating-point number as the bits of a double. For other points it is 0, and 1
// says to skip, to zero or to return.
uint64_t __sensorium_point(sensorium::abi::Point* point, uint64_t word);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
