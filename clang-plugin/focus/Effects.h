// Finds what one statement reads, writes and calls, and plans the markers that tell the runtime
// where each written place is. A place is evaluated once and in its own turn, because its marker
// takes the place of the operand itself.
#pragma once

#include "clang-plugin/focus/BodyBuilder.h"
#include "clang-plugin/focus/RepeatedWrites.h"

namespace clang {
class CXXConstructExpr;
} // namespace clang

namespace sensorium {

class Effects {
public:
  Effects(BodyBuilder &Builder, Statement &Found) : Builder(Builder), Found(Found) {}

  // Takes an expression, or a whole statement that a macro wrote.
  Span add(clang::Stmt **Slot);
  // For what must stay as it is, such as a constant initialiser.
  Span addUnchanged(clang::Stmt **Slot);
  // Call it before planning any edit around the statement itself.
  void finish();

  // Whether it may jump away part of the way through, or does what cannot be followed.
  bool isUnsettling() const { return IsUnsettling; }

private:
  enum class Access : char { Load, Assign, Borrow, Other };

  // A write to a number or a pointer that the same statement could free.
  struct EarlyRead {
    clang::Stmt **Slot;
    abi::CellId Cell;
    unsigned OwnCalls;
  };

  Span visitSpan(clang::Stmt **Slot, Access How = Access::Other);
  void visit(clang::Stmt **Slot, Access How = Access::Other, bool IsWhole = true);
  void visitChildren(clang::Stmt *S, Access How = Access::Other, bool IsWhole = true);
  bool visitIfSpecial(clang::Stmt *S);
  void visitPlace(clang::Stmt **Slot, Access How, bool IsWhole);
  void visitName(clang::Stmt **Slot, Access How, bool IsWhole);
  void visitWrite(clang::Stmt **Slot, clang::Stmt **Target, clang::Stmt **Source, bool AlsoReads);
  void visitCall(clang::CallExpr *Call);
  bool isHiddenLocal(const clang::ValueDecl *Named) const;
  void visitConstruction(clang::CXXConstructExpr *Construction);
  std::optional<size_t> beginCall(const clang::Expr *Call, const clang::FunctionDecl *Callee);
  void visitArgument(std::optional<size_t> Call, std::string Name, clang::Stmt **Slot);
  abi::CellId variableNamedBy(clang::DeclRefExpr *Reference);
  abi::CellId addTarget(clang::Stmt **Target, std::string &Written);
  void noteLoan(clang::Expr *Argument);
  void noteFreed(clang::Expr *Pointer);
  void edit(Edit::Kind How, clang::Stmt **Slot, tags::MarkerAction Action, abi::CellId Cell);

  BodyBuilder &Builder;
  Statement &Found;
  llvm::SmallVector<EarlyRead> EarlyReads;
  RepeatedWrites Repeats{Builder.Context};
  unsigned CallCount = 0;
  unsigned ArgumentDepth = 0;
  bool MayEdit = true;
  bool IsUnsettling = false;
};

} // namespace sensorium
