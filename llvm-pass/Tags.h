// How the plugin speaks to the pass. Everything travels in the IR, because the two may run in
// different processes (-save-temps).
#pragma once

#include <compare>
#include <cstdint>

namespace sensorium::tags {

// Annotations, each followed by a number: a function's index in the plans, or a parameter's
// position.
inline constexpr char FunctionPrefix[] = "sensorium.function.";
inline constexpr char ParameterPrefix[] = "sensorium.parameter.";
// On a variable that its declaration may leave unset. Its number means nothing.
inline constexpr char VariablePrefix[] = "sensorium.variable.";

// A byte array: a PlansHeader, the type table, then an Entry, its Marks, its MarkerMeanings and an
// abi::Function for each function.
inline constexpr char PlansVariable[] = "__sensorium_plans";
inline constexpr uint16_t Version = 4;

struct PlansHeader {
  uint16_t Version;
  uint16_t IsCPlusPlus;
  uint32_t TableSize;
};

struct Entry {
  uint32_t Index;
  uint32_t MarkCount;
  uint64_t MeaningCount;
  uint64_t NameHash;
};

// As debug locations give it.
struct Place {
  uint32_t Line;
  uint32_t Column;

  auto operator<=>(const Place &) const = default;
};

enum class MarkKind : uint32_t { Catch, DiscardedResult };

struct Mark {
  Place First;
  Place Last;
  MarkKind Kind;
  uint32_t Handler; // An abi::Handler.
};

// What a focused function's body calls: void (unsigned Key, void *Address, uint64_t Number).
inline constexpr char MarkerFunction[] = "__sensorium_marker";

// The operand is a cell (rt/abi/statements.h), or for Complete a statement.
enum class MarkerAction : uint32_t {
  Locate,    // It is at this address.
  Assign,    // And the statement assigns it.
  ReadIndex, // This is its value, or its address.
  ReadNow,   // It has been assigned, and may be gone by the statement's end.
  Complete,  // The number is a condition's outcome.
  Unsettle,  // Anything may change before the next statement completes.
};

struct alignas(uint64_t) MarkerMeaning {
  uint32_t Key;
  MarkerAction Action;
  uint32_t Operand;
  uint32_t Unused = 0;
};

} // namespace sensorium::tags
