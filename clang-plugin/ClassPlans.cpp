#include "clang-plugin/ClassPlans.h"

#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/ExceptionMessages.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace sensorium {
namespace {

// Each with whether it is known to be an exception.
using ClassSet = llvm::MapVector<const CXXRecordDecl *, bool>;

void addExceptionsIn(const Stmt *Body, ClassSet &Classes) {
  for (SmallVector<const Stmt *, 64> Pending = {Body}; !Pending.empty();) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next)
      continue;
    QualType T;
    if (const auto *Throw = dyn_cast<CXXThrowExpr>(Next); Throw && Throw->getSubExpr())
      T = Throw->getSubExpr()->getType();
    else if (const auto *Clause = dyn_cast<CXXCatchStmt>(Next))
      T = Clause->getCaughtType();
    if (!T.isNull() && !T->isDependentType())
      if (const CXXRecordDecl *Class = T.getNonReferenceType()->getAsCXXRecordDecl())
        Classes[Class] = true;
    llvm::append_range(Pending, Next->children());
  }
}

// The class that a pointer to one of its bases should show, if any.
const CXXRecordDecl *shownAsDerived(Names &Naming, const CXXRecordDecl *Class,
                                    IsTracedFn IsTraced) {
  const SourceManager &Sources = Class->getASTContext().getSourceManager();
  const auto IsTestBase = [&](const CXXRecordDecl *Base) {
    return Base->getName() == "Test" && Naming.qualified(Base) == "testing::Test";
  };
  bool IsOwn = IsTraced(Sources.getExpansionLoc(Class->getLocation()));
  bool HasPolymorphicBase = false;
  bool IsTest = false;
  Class->forallBases([&](const CXXRecordDecl *Base) {
    IsOwn |= IsTraced(Sources.getExpansionLoc(Base->getLocation()));
    HasPolymorphicBase |= Base->isPolymorphic();
    IsTest |= IsTestBase(Base);
    return true;
  });
  if (!IsOwn || !HasPolymorphicBase || Class->isAbstract())
    return nullptr;
  if (!IsTest || !Class->field_empty() || Class->getNumBases() > 1)
    return Class;
  // A test's class adds nothing to its fixture but a name.
  const CXXRecordDecl *Fixture = Class->bases_begin()->getType()->getAsCXXRecordDecl();
  return IsTestBase(Fixture) ? nullptr : Fixture;
}

} // namespace

std::vector<abi::Class> planClasses(TypeTable &Table, ArrayRef<const CXXConstructorDecl *> Used,
                                    ArrayRef<TracedFunction> Functions, IsTracedFn IsTraced) {
  if (!Table.Context.getLangOpts().CPlusPlus)
    return {};
  ClassSet Classes;
  for (const CXXConstructorDecl *Constructor : Used)
    if (Constructor->getParent()->isPolymorphic())
      Classes.insert({Constructor->getParent(), false});
  for (const TracedFunction &Traced : Functions) {
    if (!mayBeEmitted(Table.Context, Traced.Definition))
      continue;
    addExceptionsIn(Traced.Definition->getBody(), Classes);
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Traced.Definition); Method && isWhat(Method))
      Classes[Method->getParent()] = true;
  }

  std::vector<abi::Class> Plans;
  for (const auto &[Class, IsException] : Classes) {
    const QualType T = typeOf(Class);
    if (Table.sizeOf(T) == 0)
      continue;
    abi::Class Plan{};
    if (const CXXRecordDecl *Shown = shownAsDerived(Table.Naming, Class, IsTraced))
      Plan.type = Table.planPointee(typeOf(Shown));
    planMessage(Table, Class, IsException, Plan);
    if (Plan.type == 0 && Plan.message == 0 && Plan.fixed_message == 0)
      continue;
    const std::string Name = Table.typeInfoName(T);
    // Code generation may number unnamed types differently.
    if (StringRef(Name).contains("$_"))
      continue;
    Plan.hash = abi::ClassHash(Name.data(), Name.size());
    Plan.is_local = !Class->isExternallyVisible();
    Plans.push_back(Plan);
  }
  llvm::sort(Plans, [](const abi::Class &A, const abi::Class &B) { return A.hash < B.hash; });
  return Plans;
}

} // namespace sensorium
