// What the plugin learns from a focused function's body: its variables, its statements, and the
// markers that must go into it.
#pragma once

#include "llvm-pass/Tags.h"
#include "rt/abi/statements.h"

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"

#include <string>
#include <vector>

namespace sensorium {

struct Cell {
  std::string Name = {};
  clang::QualType Type = {};
  abi::CellKind Kind = abi::CellKind::kPlace;
  bool IsInWord = false; // The marker is given the value, not its address.
  bool IsParameter = false;
  uint8_t Flags = 0;
  uint8_t IndexCount = 0;
  abi::CellId Outer = 0;
  uint32_t Offset = 0;
  std::string BitField = {};
  std::string UnsetFields = {};
};

// Positions in a statement's reads and calls.
struct Span {
  size_t FirstRead = 0;
  size_t EndRead = 0;
  size_t FirstCall = 0;
  size_t EndCall = 0;
};

struct Statement {
  struct Call {
    const clang::FunctionDecl *Callee;
    unsigned Line;
    std::vector<std::pair<std::string, Span>> Arguments;
  };

  abi::StatementKind Kind = abi::StatementKind::kStatement;
  unsigned Line = 0;
  abi::CellId ScopeBefore = 0;
  abi::CellId Scope = 0;
  bool HasOutcome = false;
  bool MakesCalls = false;
  bool IsIndirect = false;      // It calls, or writes through a pointer or a reference.
  bool MayChangeOthers = false; // That, or it touches more than a variable of its own.
  bool AssignsShared = false;   // It assigns something that a pointer may lead to.
  std::vector<abi::Use> Uses = {};
  std::vector<std::string> Reads = {};
  std::vector<Call> Calls = {};
  std::vector<std::pair<std::string, Span>> Writes = {};
  std::vector<std::string> Loans = {}; // Places that its calls are given the means to write.
  std::string SkipReason = {};         // Why its one row does not show all that it did.
  std::string Text = {};               // Of a condition.
  // Of a `return` that makes calls, after which the variables cannot be read again.
  std::optional<std::vector<std::string>> MayChange = {};
};

// A call to the marker function. An instance shares with its template's other instances each node
// that depends on nothing, so a marker holds only a key, and each function says what its keys mean.
struct Marker {
  uint32_t Key = 0;
  clang::ValueDecl *AddressOf = nullptr;
  clang::QualType This = {}; // If it is given `this`, of this type.
  bool Outcome = false;      // Of a constant condition; for a `return`, that its value is made.
};

// A change to one child of a node.
struct Edit {
  enum class Kind : char {
    PassAddress, // The first marker is given the expression's address.
    PassValue,   // It is given the value: an integer, a pointer or a truth value.
    PassTruth,
    AfterValue, // The markers follow the expression, which keeps its value.
    BeforeValue,
    AfterDeclaration, // In the same scope.
    AfterStatement,
    BeforeStatement,
  };

  Kind How;
  clang::Stmt **Slot;
  llvm::SmallVector<Marker, 1> Markers;
};

struct FocusedBody {
  std::vector<Cell> Cells = {Cell()};
  std::vector<Statement> Statements;
  abi::CellId LastOutside = 0;
  std::vector<tags::MarkerMeaning> Meanings;
  std::vector<Edit> Edits; // Inner ones first.
  llvm::SmallVector<Marker, 1> Prologue;
};

// Gives a marker the same key in every function that shares its node.
class MarkerKeys {
public:
  uint32_t keyOf(const void *Node, tags::MarkerAction Action) {
    return Keys.try_emplace({Node, static_cast<uint32_t>(Action)}, Keys.size()).first->second;
  }

private:
  llvm::DenseMap<std::pair<const void *, uint32_t>, uint32_t> Keys;
};

} // namespace sensorium
