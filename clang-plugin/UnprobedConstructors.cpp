#include "clang-plugin/UnprobedConstructors.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace sensorium {

SmallVector<const CXXRecordDecl *> classesMadeUnseen(ArrayRef<const CXXConstructorDecl *> Used,
                                                     ArrayRef<TracedFunction> Traced,
                                                     IsTracedFn IsTraced) {
  llvm::DenseSet<const Decl *> Probed;
  for (const TracedFunction &Function : Traced)
    Probed.insert(Function.Definition->getCanonicalDecl());
  llvm::SetVector<const CXXRecordDecl *, SmallVector<const CXXRecordDecl *>> Classes;
  for (const CXXConstructorDecl *Constructor : Used) {
    const CXXRecordDecl *Class = Constructor->getParent();
    // The unit that defines it will tell.
    const bool IsDefinedElsewhere = Constructor->isUserProvided() && !Constructor->isDefined();
    if (!IsDefinedElsewhere && !Probed.contains(Constructor->getCanonicalDecl()) &&
        Class->hasUserDeclaredConstructor() &&
        IsTraced(Class->getASTContext().getSourceManager().getExpansionLoc(Class->getLocation())))
      Classes.insert(Class);
  }
  return Classes.takeVector();
}

} // namespace sensorium
