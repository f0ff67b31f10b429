// What Clang 19 and Clang 22 spell differently.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace sensorium {

#if LLVM_VERSION_MAJOR >= 22

inline clang::Attr *symbolName(clang::ASTContext &Context, llvm::StringRef Name) {
  return clang::AsmLabelAttr::CreateImplicit(Context, Name);
}
inline clang::QualType typeOf(const clang::RecordDecl *Record) {
  return Record->getASTContext().getCanonicalTagType(Record);
}
inline unsigned bitWidth(const clang::FieldDecl *Field) { return Field->getBitWidthValue(); }
inline clang::NestedNameSpecifier qualifierOf(const clang::DeclRefExpr *Reference) {
  return Reference->getQualifier();
}

#else

inline clang::Attr *symbolName(clang::ASTContext &Context, llvm::StringRef Name) {
  return clang::AsmLabelAttr::CreateImplicit(Context, Name, /*IsLiteralLabel=*/false);
}
inline clang::QualType typeOf(const clang::RecordDecl *Record) {
  return Record->getASTContext().getRecordType(Record);
}
inline unsigned bitWidth(const clang::FieldDecl *Field) {
  return Field->getBitWidthValue(Field->getASTContext());
}
inline const clang::NestedNameSpecifier &qualifierOf(const clang::DeclRefExpr *Reference) {
  return *Reference->getQualifier();
}

#endif

} // namespace sensorium
