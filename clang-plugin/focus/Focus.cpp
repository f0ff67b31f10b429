#include "clang-plugin/focus/Focus.h"

#include "clang-plugin/BranchOutline.h"
#include "clang-plugin/NamesUsed.h"
#include "clang-plugin/focus/ConstantArms.h"
#include "clang-plugin/focus/Statements.h"
#include "rt/abi/focus_spec.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace sensorium {
namespace {

// Code for an instance, or for an inline function of C++, waits for the end in any case.
bool isUrgent(const FunctionDecl *Function) {
  return !Function->getTemplateInstantiationPattern() &&
         (!Function->isInlined() || Function->hasAttr<UsedAttr>() ||
          Function->hasAttr<GNUInlineAttr>() || !Function->getLangOpts().CPlusPlus);
}

} // namespace

void Focus::applyIfUrgent(TracedFunction &Traced, IsTracedFn IsTraced) {
  if (isUrgent(Traced.Definition) &&
      !Traced.Definition->getASTContext().getDiagnostics().hasErrorOccurred())
    apply(&Traced, IsTraced);
}

void Focus::applyToRest(MutableArrayRef<TracedFunction> Functions, IsTracedFn IsTraced) {
  std::vector<TracedFunction *> Rest;
  for (TracedFunction &Traced : Functions)
    if (!Traced.Focus && !isUrgent(Traced.Definition) &&
        mayBeEmitted(Traced.Definition->getASTContext(), Traced.Definition))
      Rest.push_back(&Traced);
  if (!Rest.empty())
    apply(Rest, IsTraced);
}

void Focus::apply(ArrayRef<TracedFunction *> Functions, IsTracedFn IsTraced) {
  ASTContext &Context = Functions.front()->Definition->getASTContext();
  Names Naming(Context);
  for (TracedFunction *Traced : Functions) {
    const std::string Name = Specs.empty() ? "" : Naming.qualified(Traced->Definition);
    if (llvm::none_of(Specs, [&](const std::string &Spec) {
          return abi::FocusSelects(Spec.c_str(), Traced->File.str().c_str(), Name.c_str());
        }))
      continue;
    Traced->Marks = findMarks(Traced->Definition, Naming, IsTraced);
    Traced->NamesUsed = namesUsedBy(Traced->Definition);
    Traced->Branches = outlineOfBranches(Traced->Definition);
    Traced->Focus =
        std::make_unique<FocusedBody>(findStatements(Traced->Definition, Keys, IsTraced));
  }
  for (const TracedFunction *Traced : Functions) {
    if (!Traced->Focus)
      continue;
    if (!Rewriting)
      Rewriting.emplace(Context);
    Rewriting->rewrite(Traced->Definition, *Traced->Focus);
  }
  for (const TracedFunction *Traced : Functions)
    branchBetweenConstantArms(Traced->Definition);
}

} // namespace sensorium
