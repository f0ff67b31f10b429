// Finds the places of a function at which a way is noted, or an experiment can change something
// (rt/abi/points.h). Only what the source spells is taken, and nothing that the compiler added.
#pragma once

#include "llvm-pass/TaggedModule.h"
#include "llvm-pass/TailCalls.h"
#include "rt/abi/points.h"

namespace sensorium {

struct FoundPoint {
  // The value of a condition or a result, the call, or else the instruction that it precedes.
  llvm::Instruction *At;
  abi::PointKind Kind;
  tags::Place Place;
  std::string Name = {};
  abi::Scalar Scalar = abi::Scalar::kNone;
  bool IsNegated = false;
  llvm::AllocaInst *Variable = nullptr;
};

// Line 0 for code from another file.
using PlaceFn = llvm::function_ref<tags::Place(const llvm::Instruction &)>;

// Before the function has its probes. Tail calls are left as they are.
llvm::SmallVector<FoundPoint, 0> findPoints(const TaggedFunction &Tagged, bool IsTest,
                                            llvm::ArrayRef<llvm::Instruction *> Body,
                                            llvm::ArrayRef<TailCall> TailCalls, PlaceFn PlaceOf);

// In a file that has a listener: whether it is a case or makes a framework's checks.
bool usesFramework(const TaggedFunction &Tagged, const TaggedModule &Tags);

} // namespace sensorium
