// Which function of one run is which of the other: two that are the same get the same key.

#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "query/commands/diff/side.h"

namespace sensorium::query {

struct FunctionPlace {
  std::string file;
  std::string qualname;  // With its signature, if either run has overloads of it.

  auto operator<=>(const FunctionPlace&) const = default;
};

struct Move {
  std::string qualname;
  std::string from;
  std::string to;
};

// What became of the functions that only one run has.
struct Moves {
  std::vector<Move> moved;
  std::vector<FunctionPlace> removed;
  std::vector<FunctionPlace> added;
  std::vector<FunctionPlace> unpaired;  // Their name is on both sides, but on one more than once.
  int64_t module_bodies_dropped = 0;
};

// Keys by code id. A function without one takes no part.
using KeyTable = std::unordered_map<int64_t, int64_t>;

struct FunctionKeys {
  KeyTable a;
  KeyTable b;
  std::vector<FunctionPlace> places;  // By key.
  // Not if a function is hashed with its signature in one run and without it in the other.
  bool hashes_compare = true;
  Moves moves;  // Only if they were looked for.
};

// For comparing two test cases: the functions of each that stand for "the case itself".
struct CaseFunctions {
  std::vector<std::string> a;
  std::vector<std::string> b;
};

FunctionKeys PairFunctions(Side& a, Side& b, bool ignore_moves, const CaseFunctions& own = {});

}  // namespace sensorium::query
