// The names that traces show. They are the same in every translation unit and every checkout: no
// unnamed or inline namespace, default template argument, path or line is part of one.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/DenseMap.h"

#include <string>

namespace sensorium {

class Names {
public:
  explicit Names(clang::ASTContext &Context);

  std::string qualified(const clang::NamedDecl *D);
  // Without the declaration's own template arguments: `std::vector`.
  std::string templateName(const clang::NamedDecl *D);
  std::string type(clang::QualType T);

private:
  std::string scope(const clang::DeclContext *DC);
  std::string ownName(const clang::NamedDecl *D);
  std::string lambda(const clang::CXXRecordDecl *Closure);
  std::string arguments(llvm::ArrayRef<clang::TemplateArgument> Arguments,
                        const clang::TemplateDecl *Template);
  void appendArgument(const clang::TemplateArgument &Argument, std::string &Out);
  std::string signature(const clang::FunctionType *Function, llvm::StringRef Middle);

  clang::ASTContext &Context;
  clang::PrintingPolicy Policy;
  llvm::DenseMap<const clang::Decl *, std::string> Known;
};

} // namespace sensorium
