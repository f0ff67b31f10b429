// What a stretch of code does that a failed check would do: print, count, name its place, leave.
#pragma once

#include "llvm-pass/Callees.h"
#include "rt/abi/checks.h"

#include "llvm/IR/Instructions.h"

namespace sensorium {

// How plainly a name or a literal speaks of failure.
enum class Plainness : uint8_t { Not, Hint, Plain };

struct Effects {
  void add(const Effects &Other);
  void addLiteral(llvm::StringRef Literal, const llvm::Instruction &User);
  void addStore(const llvm::StoreInst &Store);

  bool any() const { return Prints || Counts || Leaves || Names != Plainness::Not; }
  // What the runtime sees in any case, if it is a failure. A mock throws just as a check does.
  bool needsNoProbe() const { return Asserts || (Throws && !Counts); }
  // `IsReused`: the branch is in a macro or a check helper.
  abi::SignRank rank(bool IsReused) const;

  bool Prints = false;
  bool Counts = false; // Or sets a status.
  bool Leaves = false;
  bool Jumps = false; // By longjmp.
  bool Throws = false;
  bool ReturnsOddCode = false; // A constant other than the one at the function's end.
  bool NamesPlace = false;
  bool Asserts = false; // C's `assert`.
  bool SaysSuccess = false;
  bool IsExcused = false;
  bool IsSummary = false;
  unsigned NamedLine = 0;           // Given next to its file's name.
  Plainness Says = Plainness::Not;  // Its literals.
  Plainness Names = Plainness::Not; // The variables that it sets, and the functions that it calls.
  llvm::StringRef Text;             // Its longest literal but for a file's name.
  llvm::StringRef Variable;         // The one that it counts in.
};

// A global's, a field's or a local's name, without what the compiler added.
llvm::StringRef variableAt(const llvm::Value *Address);

Plainness plainnessOf(const Words &Name);
bool namesStatus(const Words &Name);

// The `a op= b` that this stores, or null.
const llvm::BinaryOperator *updateIn(const llvm::StoreInst &Store);

} // namespace sensorium
