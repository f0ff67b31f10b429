// Puts markers into a focused function's body. A marker is a call to an empty constexpr function
// that is never emitted: a constant expression stays one, and the pass replaces each call.
//
// Semantic analysis must never see a rewritten template instance, whose nodes its pattern may
// share.
#pragma once

#include "clang-plugin/FocusedBody.h"

#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"

namespace sensorium {

class Rewriter {
public:
  explicit Rewriter(clang::ASTContext &Context);

  // Every function that may share nodes with this one must have had its statements found.
  void rewrite(clang::FunctionDecl *Function, const FocusedBody &Body);

private:
  void apply(clang::FunctionDecl *Function, const Edit &Change);
  clang::Expr *call(const Marker &Which, clang::SourceLocation At, clang::Expr *Given = nullptr);
  clang::Expr *calls(llvm::ArrayRef<Marker> Markers, clang::SourceLocation At);
  clang::Expr *withValueKept(clang::Expr *Value, const Edit &Change);
  clang::Expr *convert(clang::Expr *Value, clang::QualType To, clang::CastKind Kind);
  clang::Expr *addressOf(clang::Expr *Object);
  clang::Expr *truthOf(clang::Expr *Value);
  clang::Expr *comma(clang::Expr *First, clang::Expr *Second);
  clang::CompoundStmt *block(llvm::ArrayRef<clang::Stmt *> Statements, const clang::Stmt *Like);

  clang::ASTContext &Context;
  clang::QualType Address;
  clang::FunctionDecl *MarkerFunction;
  llvm::DenseSet<std::pair<clang::Stmt **, uint32_t>> Applied;
};

} // namespace sensorium
