// Focus plans: what each statement of a focused function writes, and which variables it can see.
// They lie in the translation unit's type table.
#pragma once

#include <cstdint>

#include "rt/abi/plan.h"

namespace sensorium::abi {

// A function's cells are numbered from 1, and 0 means none.
using CellId = uint32_t;

// In a place's name, stands for an index. The cells of its indexes follow the place's own.
inline constexpr char kIndexHole = '\1';

enum class CellKind : uint8_t {
  kLocal,    // A parameter or a local variable.
  kOutside,  // A global or a lambda's capture: in scope from its first mention on.
  kPlace,    // Any other target of an assignment, such as `p->next` or `v[i]`.
  kIndex,
};

enum CellFlag : uint8_t {
  kOnlyAssigned = 1,  // A number that nothing but an assignment to its name can change.
  kNoInitialiser = 2,
  kHasNoParts = 4,
  kIsOperand = 8,  // A kIndex cell that is no index, but something that a condition reads.
};

// Something whose value a LINE row may hold.
struct Cell {
  Slot slot;
  CellId outer;           // The variable before it in scope, or the kOutside one before it.
  uint32_t offset;        // From the address that the program gives. For an operand, its statement.
  TableRef bit_field;     // It has no address: `slot` is its parent, and this is its name.
  TableRef unset_fields;  // Of `this` in a constructor: those with no initialiser, between spaces.
  CellKind kind;
  uint8_t flags;
  uint8_t index_count;
  uint8_t parameter;  // From 1: the argument that it starts as.
};

enum class CellUse : uint32_t {
  kAssigned,
  kDeclared,
  kHandedOver,  // A call was given the means to write it.
  kFreed,
};

struct Use {
  CellId cell;
  CellUse use;
};

enum class StatementKind : uint8_t {
  kStatement,
  kCondition,
  kInitialiser,
  kBinding,
  kReturn,
  kSkipped,
};

enum StatementFlag : uint8_t {
  kMayChangeOthers = 1,  // Than the cells that it assigns.
  kHasOutcome = 2,
  kMakesCalls = 4,
};

struct Statement {
  uint32_t line;
  CellId scope_before;  // The innermost variable in scope.
  CellId scope;
  TableRef uses;
  uint32_t use_count;
  TableRef detail;  // JSON for the trace; the runtime never reads it.
  StatementKind kind;
  uint8_t flags;
  uint16_t unused;
};

struct FocusPlan {
  TableRef cells;  // With an unused one first.
  uint32_t cell_count;
  TableRef statements;
  uint32_t statement_count;
  CellId last_outside;
};

enum class CellCondition : uint8_t { kUnread, kRead, kUninitialised, kFreed };

// The program stores `address` and `is_assigned`; the rest is the runtime's.
struct CellState {
  uint64_t address;
  bool is_assigned;
  CellCondition condition;
  uint16_t hash_high;  // Of what was last read.
  uint32_t hash_low;
};

// One for each activation, among the function's own locals, followed by a CellState for each cell.
struct FocusState {
  uint32_t is_on;
  uint32_t chunk;  // Of its last row. With any other, the next row reads everything again.
  uint32_t completed;
  CellId scope;

  CellState* cells() { return reinterpret_cast<CellState*>(this + 1); }
};
static_assert(sizeof(FocusState) == sizeof(CellState));

// Precedes each capture in a row.
struct CellEntry {
  CellId cell : 31;
  uint32_t is_assigned : 1;
  uint32_t unused;
  uint64_t address;  // Of the cell, or 0 if it has none.
};

}  // namespace sensorium::abi
