#include "clang-plugin/Names.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace sensorium {
namespace {

// Expression templates have names that grow exponentially.
constexpr size_t LongestArguments = 400;

const CXXRecordDecl *asClosure(const Decl *D) {
  const auto *Record = dyn_cast<CXXRecordDecl>(D);
  return Record && Record->isLambda() ? Record : nullptr;
}

// An instance lacks the lambdas in its discarded branches, so they are counted in the template.
const DeclContext *asWritten(const DeclContext *DC) {
  if (const auto *Function = dyn_cast<FunctionDecl>(DC))
    if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern())
      return Pattern;
  return DC;
}

// The variable or field whose initialiser holds a lambda that is in no function.
const NamedDecl *holderOf(const CXXRecordDecl *Closure) {
  if (const auto *Holder = dyn_cast_or_null<DeclaratorDecl>(Closure->getLambdaContextDecl()))
    return isa<ParmVarDecl>(Holder) ? nullptr : Holder;
  const NamedDecl *Holder = nullptr;
  for (const Decl *D : Closure->getLexicalDeclContext()->decls()) {
    if (D == Closure)
      return Holder;
    if (isa<VarDecl, FieldDecl>(D))
      Holder = cast<NamedDecl>(D);
    else if (!D->isImplicit())
      Holder = nullptr;
  }
  return nullptr;
}

bool hasDefault(const NamedDecl *Parameter) {
  if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter))
    return Type->hasDefaultArgument();
  const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
  return Value && Value->hasDefaultArgument();
}

// std::basic_string<char> is std::string, and likewise for views and streams.
std::string withUsualAlias(std::string Name) {
  StringRef Rest = Name;
  if (!Rest.consume_front("std::basic_"))
    return Name;
  for (const auto &[Arguments, Prefix] : {std::pair{"<char>", ""},
                                          {"<wchar_t>", "w"},
                                          {"<char8_t>", "u8"},
                                          {"<char16_t>", "u16"},
                                          {"<char32_t>", "u32"}})
    if (Rest.consume_back(Arguments))
      return Rest.contains('<') ? Name : "std::" + (Prefix + Rest).str();
  return Name;
}

} // namespace

Names::Names(ASTContext &Context) : Context(Context), Policy(Context.getPrintingPolicy()) {
  Policy.SuppressTagKeyword = true;
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  Policy.Bool = true;
}

std::string Names::qualified(const NamedDecl *D) {
  if (const auto Found = Known.find(D); Found != Known.end())
    return Found->second;
  std::string Name = templateName(D);
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D)) {
    Name = withUsualAlias(
        Name + arguments(Class->getTemplateArgs().asArray(), Class->getSpecializedTemplate()));
  } else if (const auto *Variable = dyn_cast<VarTemplateSpecializationDecl>(D)) {
    Name += arguments(Variable->getTemplateArgs().asArray(), Variable->getSpecializedTemplate());
  } else if (const auto *Function = dyn_cast<FunctionDecl>(D);
             Function && Function->getTemplateSpecializationArgs()) {
    if (StringRef(Name).ends_with("<"))
      Name += ' ';
    Name += arguments(Function->getTemplateSpecializationArgs()->asArray(),
                      Function->getPrimaryTemplate());
  }
  return Known[D] = Name;
}

std::string Names::templateName(const NamedDecl *D) {
  if (const CXXRecordDecl *Closure = asClosure(D))
    return lambda(Closure);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(D);
      Method && Method->getParent()->isLambda() && Method->getOverloadedOperator() == OO_Call)
    return qualified(Method->getParent());
  return scope(D->getDeclContext()) + ownName(D);
}

std::string Names::scope(const DeclContext *DC) {
  for (; DC; DC = DC->getParent()) {
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(DC)) {
      // libc++ reaches std::filesystem through an alias for std::__fs::filesystem.
      if (Namespace->isAnonymousNamespace() || Namespace->isInline() ||
          Namespace->getName() == "__fs")
        continue;
    } else if (!isa<TagDecl, FunctionDecl>(DC) || !Context.getLangOpts().CPlusPlus) {
      continue;
    }
    return qualified(cast<NamedDecl>(DC)) + "::";
  }
  return "";
}

std::string Names::ownName(const NamedDecl *D) {
  if (const auto *Tag = dyn_cast<TagDecl>(D); Tag && !Tag->getIdentifier()) {
    const TypedefNameDecl *Alias = Tag->getTypedefNameForAnonDecl();
    return Alias ? Alias->getName().str() : "<unnamed>";
  }
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(D))
    return (isa<CXXDestructorDecl>(D) ? "~" : "") + ownName(cast<CXXMethodDecl>(D)->getParent());
  if (const auto *Conversion = dyn_cast<CXXConversionDecl>(D))
    return "operator " + type(Conversion->getConversionType());
  return D->getNameAsString();
}

std::string Names::lambda(const CXXRecordDecl *Closure) {
  const DeclContext *DC = Closure->getLexicalDeclContext();
  while (isa<CapturedDecl, RequiresExprBodyDecl>(DC))
    DC = DC->getLexicalParent();
  const NamedDecl *Holder = DC->isFunctionOrMethod() ? nullptr : holderOf(Closure);
  const SourceManager &Sources = Context.getSourceManager();
  const auto isBefore = [&](SourceLocation Left, SourceLocation Right) {
    return Left.isValid() && Right.isValid() && Sources.isBeforeInTranslationUnit(Left, Right);
  };
  // A lambda in a default argument or a pack expansion has several classes at one place.
  llvm::SmallDenseSet<SourceLocation> Earlier;
  for (const Decl *D : asWritten(DC)->decls()) {
    if (asClosure(D) && isBefore(D->getLocation(), Closure->getLocation()) &&
        (!Holder || isBefore(Holder->getLocation(), D->getLocation())))
      Earlier.insert(D->getLocation());
  }
  return (Holder ? qualified(Holder) + "::" : scope(Closure->getDeclContext())) + "<lambda#" +
         std::to_string(Earlier.size() + 1) + ">";
}

std::string Names::arguments(ArrayRef<TemplateArgument> Arguments, const TemplateDecl *Template) {
  const TemplateParameterList *Parameters =
      cast<TemplateDecl>(Template->getMostRecentDecl())->getTemplateParameters();
  ArrayRef<TemplateArgument> Shown = Arguments;
  while (!Shown.empty() && Shown.size() <= Parameters->size()) {
    const NamedDecl *Parameter = Parameters->getParam(Shown.size() - 1);
    // On a function, a nameless parameter with a default is there for enable_if.
    const bool IsConstraint =
        isa<FunctionTemplateDecl>(Template) && !Parameter->getIdentifier() && hasDefault(Parameter);
    if (!IsConstraint && !isSubstitutedDefaultArgument(Context, Shown.back(), Parameter, Arguments,
                                                       Parameters->getDepth()))
      break;
    Shown = Shown.drop_back();
  }
  std::string Text;
  for (const TemplateArgument &Argument : Shown)
    appendArgument(Argument, Text);
  return Text.size() > LongestArguments ? "<...>" : "<" + Text + ">";
}

void Names::appendArgument(const TemplateArgument &Argument, std::string &Out) {
  if (Argument.getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument &Element : Argument.pack_elements())
      appendArgument(Element, Out);
    return;
  }
  if (!Out.empty())
    Out += ", ";
  if (Argument.getKind() == TemplateArgument::Type) {
    Out += type(Argument.getAsType());
  } else if (Argument.getKind() == TemplateArgument::Declaration) {
    Out += qualified(Argument.getAsDecl());
  } else if (Argument.getKind() == TemplateArgument::Template &&
             Argument.getAsTemplate().getAsTemplateDecl()) {
    Out += templateName(Argument.getAsTemplate().getAsTemplateDecl());
  } else {
    llvm::raw_string_ostream Stream(Out);
    Argument.print(Policy, Stream, /*IncludeType=*/false);
  }
}

std::string Names::signature(const FunctionType *Function, StringRef Middle) {
  SmallVector<std::string> Parameters;
  if (const auto *Prototype = dyn_cast<FunctionProtoType>(Function))
    for (const QualType Parameter : Prototype->param_types())
      Parameters.push_back(type(Parameter));
  return type(Function->getReturnType()) + Middle.str() + "(" + llvm::join(Parameters, ", ") + ")";
}

std::string Names::type(QualType T) {
  T = T.getCanonicalType();
  if (const auto *Array = Context.getAsConstantArrayType(T))
    return type(Array->getElementType()) + "[" + std::to_string(Array->getZExtSize()) + "]";
  if (const auto *Array = Context.getAsArrayType(T))
    return type(Array->getElementType()) + "[]";
  if (const auto *Function = T->getAs<FunctionType>())
    return signature(Function, "");
  if (const QualType Pointee = T->getPointeeType(); !Pointee.isNull()) {
    std::string Mark = T->isLValueReferenceType() ? "&" : T->isRValueReferenceType() ? "&&" : "*";
    if (const auto *Member = T->getAs<MemberPointerType>())
      Mark = " " + qualified(Member->getMostRecentCXXRecordDecl()) + "::*";
    if (const auto *Function = Pointee->getAs<FunctionType>())
      return signature(Function, "(" + StringRef(Mark).ltrim().str() + ")");
    return type(Pointee) + Mark + (T.isConstQualified() ? " const" : "");
  }
  const TagDecl *Tag = T->getAsTagDecl();
  return std::string(T.isConstQualified() ? "const " : "") +
         (T.isVolatileQualified() ? "volatile " : "") +
         (Tag ? qualified(Tag) : T.getUnqualifiedType().getAsString(Policy));
}

} // namespace sensorium
