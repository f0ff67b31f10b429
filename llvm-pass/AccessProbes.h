// Makes focused functions log their loads, stores, branches and calls (rt/abi/accesses.h).
//
// Values also pass through the library code that is compiled with them, such as std::vector's. The
// linker may take any unit's copy of that, and unfocused code should not pay for it. So the focused
// functions call private copies, which log too.
#pragma once

#include "llvm-pass/AccessSteps.h"
#include "llvm-pass/TailCalls.h"

namespace sensorium {

class AccessProbes {
public:
  // Makes the copies. Comes before any probe of these functions.
  AccessProbes(llvm::ArrayRef<TaggedFunction> Probed, const TailCallsByFunction &TailCalls);

  // Comes before the function's other probes, and moves its BodyStart up to the first of these.
  void addTo(const TaggedModule &Tags, TaggedFunction &Tagged, bool IsTest) const;
  // Comes after them, since they go by the names of what it calls.
  void redirectCalls(llvm::Function &Caller) const;

private:
  void copyCalleesOf(llvm::Function &Caller);
  bool mayCopy(llvm::Function &F) const;
  llvm::Function *copy(llvm::Function &F);

  const TailCallsByFunction &TailCalls;
  LibraryCopies Copies;
  std::vector<llvm::Function *> Made;
  size_t CopiedInstructions = 0;
};

} // namespace sensorium
