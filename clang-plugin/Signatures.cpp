#include "clang-plugin/Signatures.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace sensorium {

std::string signatureOf(Names &Naming, const FunctionDecl *Function) {
  const auto *Prototype = Function->getType()->getAs<FunctionProtoType>();
  if (!Prototype || !Function->getASTContext().getLangOpts().CPlusPlus)
    return "";
  SmallVector<std::string> Parameters;
  for (const QualType Parameter : Prototype->param_types())
    Parameters.push_back(Naming.type(Parameter.getUnqualifiedType()));
  if (Prototype->isVariadic())
    Parameters.push_back("...");
  const RefQualifierKind Reference = Prototype->getRefQualifier();
  return "(" + llvm::join(Parameters, ", ") + ")" + (Prototype->isConst() ? " const" : "") +
         (Prototype->isVolatile() ? " volatile" : "") +
         (Reference == RQ_None     ? ""
          : Reference == RQ_LValue ? " &"
                                   : " &&");
}

bool isOverloaded(const FunctionDecl *Function) {
  const auto Found =
      Function->getDeclContext()->getRedeclContext()->lookup(Function->getDeclName());
  // Implicit members are declared only where they are needed.
  return llvm::count_if(Found, [](const NamedDecl *Other) {
           return Other->getAsFunction() && !Other->isImplicit();
         }) > 1;
}

} // namespace sensorium
