#include "clang-plugin/entry/Tagger.h"

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/Frameworks.h"
#include "clang-plugin/FunctionIndex.h"
#include "clang-plugin/FunctionPlans.h"
#include "clang-plugin/SourceFiles.h"
#include "clang-plugin/UnprobedConstructors.h"
#include "clang-plugin/focus/Focus.h"
#include "llvm-pass/Tags.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Serialization/ASTDeserializationListener.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace sensorium {
namespace {

// For a copy of a test framework under another name.
bool isInFrameworkNamespace(const DeclContext *DC) {
  const NamespaceDecl *Outermost = nullptr;
  for (; DC; DC = DC->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(DC))
      Outermost = Namespace;
  return Outermost && isFrameworkNamespace(Outermost->getName());
}

class Tagger : public ASTConsumer, public ASTMutationListener, public ASTDeserializationListener {
public:
  Tagger(CompilerInstance &Compiler, Options Given)
      : Compiler(Compiler), Opts(std::move(Given)), Files(Compiler, Opts), Focusing(Opts.Focus) {}
  Tagger(const Tagger &) = delete;
  Tagger &operator=(const Tagger &) = delete;

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      visit(D);
    visitImported();
    return true;
  }
  // Code generation can reach an in-class method before its namespace closes.
  void HandleInlineFunctionDefinition(FunctionDecl *Function) override { visit(Function); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override { visit(Variable); }

  // An implicit constructor holds the lambdas of its class's default member initialisers.
  ASTMutationListener *GetASTMutationListener() override { return this; }
  void CompletedImplicitDefinition(const FunctionDecl *Function) override {
    visit(const_cast<FunctionDecl *>(Function));
  }

  // A module's inline functions are compiled by whoever uses them, and come with no other notice.
  ASTDeserializationListener *GetASTDeserializationListener() override { return this; }
  void Initialize(ASTContext &Context) override {
    if (IsInputPrecompiled)
      static_cast<ASTReader *>(Context.getExternalSource())->setDeserializationListener(this);
  }
  void DeclRead(GlobalDeclID /*Id*/, const Decl *D) override {
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      Imported.push_back(Function);
  }

  void DeclarationMarkedUsed(const Decl *D) override {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
      UsedConstructors.push_back(Constructor);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (Compiler.getDiagnostics().hasErrorOccurred())
      return;
    visitImported();
    writeFunctionIndex(Context, Opts, Functions);
    if (Functions.empty())
      return;
    const auto MadeUnseen = classesMadeUnseen(UsedConstructors, Functions, IsTraced);
    Focusing.applyToRest(Functions, IsTraced);
    Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(
        makePlansVariable(Context, Opts, Functions, MadeUnseen, UsedConstructors, IsTraced)));
  }

private:
  const SourceFiles::File &fileOf(const Decl *D) {
    const auto *Function = dyn_cast<FunctionDecl>(D);
    return Files.at(Function ? homeOf(Function, IsTraced)
                             : Compiler.getSourceManager().getExpansionLoc(D->getLocation()));
  }

  // Reading one's body may read more.
  void visitImported() {
    while (!Imported.empty()) {
      auto *Function = const_cast<FunctionDecl *>(Imported.pop_back_val());
      if (Function->getOwningModule() || IsInputPrecompiled)
        visit(Function);
    }
  }

  void visit(Decl *D) {
    if (!D || D->isInvalidDecl() || D->isTemplated())
      return;
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      return visit(Friend->getFriendDecl());
    // A traced file can be included in the middle of another's namespace or class.
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(D)) {
      if (isa<ClassTemplateSpecializationDecl>(D) && !fileOf(D).isTraced())
        return;
      for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
        visit(Inner);
    } else if (auto *Function = dyn_cast<FunctionDecl>(D)) {
      if (fileOf(Function).isTraced())
        visitFunction(Function);
    } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
      if (Variable->hasInit() && fileOf(Variable).isTraced())
        searchForLambdas(Variable->getInit());
    } else if (const auto *Field = dyn_cast<FieldDecl>(D)) {
      if (Field->hasInClassInitializer() && fileOf(Field).isTraced())
        searchForLambdas(Field->getInClassInitializer());
    }
  }

  void visitFunction(FunctionDecl *Function) {
    // These promise no side effects, so calls would be merged or dropped with their probes.
    Function->dropAttrs<PureAttr, ConstAttr>();
    if (!Function->doesThisDeclarationHaveABody() || !Function->getBody() ||
        !Visited.insert(Function).second)
      return;
    const size_t Index = Functions.size();
    const bool IsTagged = isTraced(Function);
    if (IsTagged)
      tag(Function);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initialiser : Constructor->inits())
        searchForLambdas(Initialiser->getInit());
    searchForLambdas(Function->getBody());
    if (IsTagged)
      Focusing.applyIfUrgent(Functions[Index], IsTraced);
  }

  // Also finds local classes. It keeps its own stack, since expressions can nest very deeply.
  void searchForLambdas(Stmt *Root) {
    if (!Compiler.getLangOpts().CPlusPlus)
      return;
    for (SmallVector<Stmt *, 64> Pending = {Root}; !Pending.empty();) {
      Stmt *Next = Pending.pop_back_val();
      if (!Next)
        continue;
      if (auto *Lambda = dyn_cast<LambdaExpr>(Next)) {
        visit(Lambda->getCallOperator());
        llvm::append_range(Pending, Lambda->capture_inits());
        continue;
      }
      if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(Next))
        Pending.push_back(Argument->getExpr());
      else if (auto *Initialiser = dyn_cast<CXXDefaultInitExpr>(Next))
        Pending.push_back(Initialiser->getExpr());
      else if (auto *Opaque = dyn_cast<OpaqueValueExpr>(Next); Opaque && Opaque->isUnique())
        Pending.push_back(Opaque->getSourceExpr());
      else if (auto *Declarations = dyn_cast<DeclStmt>(Next))
        for (Decl *D : Declarations->decls())
          visit(dyn_cast<RecordDecl>(D));
      llvm::append_range(Pending, Next->children());
    }
  }

  bool isTraced(const FunctionDecl *Function) {
    if (Function->isImplicit() || Function->isDefaulted() || Function->isConsteval() ||
        Function->hasAttr<NakedAttr>() || Function->hasAttr<AnyX86InterruptAttr>())
      return false;
    if (fileOf(Function).Verdict != TracedFiles::Verdict::Included &&
        isInFrameworkNamespace(Function))
      return false;
    // A body that a framework's macro wrote, as for a mock, is the framework's.
    const SourceLocation Start = Function->getBody()->getBeginLoc();
    const SourceFiles::File &Spelled = Files.at(Compiler.getSourceManager().getSpellingLoc(Start));
    return Start.isFileID() || Spelled.isTraced() || Spelled.Path.empty();
  }

  // A library's constructor is trusted to set all that it will read.
  bool mayStayUnset(const VarDecl *Variable) {
    if (!Variable->hasLocalStorage() || Variable->isImplicit() ||
        Variable->getType().isConstQualified())
      return false;
    const auto *Made = dyn_cast_or_null<CXXConstructExpr>(
        Variable->hasInit() ? Variable->getInit()->IgnoreImplicit() : nullptr);
    return !Variable->hasInit() || (Made && !Made->getConstructor()->isCopyOrMoveConstructor() &&
                                    (Made->getConstructor()->isTrivial() ||
                                     IsTraced(Made->getConstructor()->getLocation())));
  }

  void tag(FunctionDecl *Function) {
    const auto annotate = [&](Decl *D, const char *Prefix, size_t Number) {
      D->addAttr(AnnotateAttr::CreateImplicit(D->getASTContext(), Prefix + std::to_string(Number),
                                              nullptr, 0));
    };
    // Code generation may look at any one of the declarations.
    for (FunctionDecl *Declaration : Function->redecls())
      annotate(Declaration, tags::FunctionPrefix, Functions.size());
    for (const auto &[Parameter, Name] : capturedParameters(Function))
      annotate(Parameter, tags::ParameterPrefix, Parameter->getFunctionScopeIndex());
    forEachStatement(Function->getBody(), false, [&](const Stmt *S, const Stmt * /*Parent*/) {
      if (const auto *Declarations = dyn_cast<DeclStmt>(S))
        for (Decl *D : Declarations->decls())
          if (auto *Variable = dyn_cast<VarDecl>(D); Variable && mayStayUnset(Variable))
            annotate(Variable, tags::VariablePrefix, 0);
    });
    Functions.push_back(
        {Function, fileOf(Function).Path, findPointerUses(Function), findUnionUses(Function)});
  }

  CompilerInstance &Compiler;
  const Options Opts;
  const bool IsInputPrecompiled = isInputPrecompiled(Compiler);
  SourceFiles Files;
  Focus Focusing;
  const std::function<bool(SourceLocation)> IsTraced = [this](SourceLocation Location) {
    return Files.at(Location).isTraced();
  };
  SmallVector<const FunctionDecl *> Imported;
  llvm::DenseSet<const FunctionDecl *> Visited;
  std::vector<TracedFunction> Functions;
  std::vector<const CXXConstructorDecl *> UsedConstructors;
};

} // namespace

bool isInputPrecompiled(const CompilerInstance &Compiler) {
  return Compiler.getFrontendOpts().Inputs.front().getKind().getFormat() == InputKind::Precompiled;
}

std::unique_ptr<ASTConsumer> makeTagger(CompilerInstance &Compiler, Options Opts) {
  return std::make_unique<Tagger>(Compiler, std::move(Opts));
}

} // namespace sensorium
