// Finds a place that one statement may write more than once, as a macro with a loop in it does. The
// statement has one row, which cannot show the values in between.
#pragma once

#include "clang/AST/Stmt.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <set>
#include <string>

namespace sensorium {

class RepeatedWrites {
public:
  explicit RepeatedWrites(const clang::ASTContext &Context) : Context(Context) {}

  // Gives `Visit` each child of `S`, and follows the paths on which the notes below are then made.
  void visitChildren(clang::Stmt *S, llvm::function_ref<void(clang::Stmt **)> Visit);

  void noteWrite(const std::string &Place);
  // A call was given the means to write it.
  void noteLoan(const std::string &Place);

  // The first one found; empty if there is none.
  const std::string &place() const { return Repeated; }

private:
  using Places = std::set<std::string>;

  void visitBranches(clang::Stmt *S, const clang::Stmt *Then, const clang::Stmt *Else,
                     llvm::function_ref<void(clang::Stmt **)> Visit);
  void visitLoop(clang::Stmt *S, llvm::function_ref<void(clang::Stmt **)> Visit);
  void repeat(const std::string &Place);

  const clang::ASTContext &Context;
  Places Written;  // On some path to here.
  Places Jumped;   // On the paths that have jumped ahead.
  Places AtSwitch; // On the way to the innermost one.
  llvm::SmallPtrSet<const clang::LabelDecl *, 2> LabelsPassed;
  bool IsInLoop = false;
  std::string Repeated;
};

} // namespace sensorium
