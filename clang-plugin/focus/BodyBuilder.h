// A FocusedBody while it is being filled in, shared by the walks over statements and expressions.
#pragma once

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/FocusedBody.h"
#include "clang-plugin/SourceFiles.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

namespace sensorium {

struct BodyBuilder {
  abi::CellId add(Cell Added) {
    Body.Cells.push_back(std::move(Added));
    return Body.Cells.size() - 1;
  }

  // A reference is captured as an argument is: by what it refers to.
  abi::CellId addVariable(const clang::ValueDecl *Variable, std::string Name, abi::CellKind Kind) {
    const clang::QualType Type = Variable->getType();
    abi::CellId &Chain = Kind == abi::CellKind::kLocal ? Scope : Body.LastOutside;
    const bool IsNumber = Type->isArithmeticType() || Type->isEnumeralType();
    const auto *Own = llvm::dyn_cast<clang::VarDecl>(Variable);
    const bool IsPrivate = Kind == abi::CellKind::kLocal && Own && Own->hasLocalStorage();
    Chain = add({.Name = std::move(Name),
                 .Type = Type,
                 .Kind = Kind,
                 .IsInWord = Type->isReferenceType(),
                 .Flags = static_cast<uint8_t>((IsNumber && IsPrivate ? abi::kOnlyAssigned : 0) |
                                               (Type->isScalarType() ? abi::kHasNoParts : 0)),
                 .Outer = Chain});
    if (Own && Own->hasLocalStorage() && Kind == abi::CellKind::kLocal)
      Unshared.insert(Chain);
    return Variables[Variable->getCanonicalDecl()] = Chain;
  }

  Marker marker(const void *Node, tags::MarkerAction Action, uint32_t Operand) {
    Body.Meanings.push_back({Keys.keyOf(Node, Action), Action, Operand});
    return {Body.Meanings.back().Key};
  }

  void edit(Edit::Kind How, clang::Stmt **Slot, llvm::ArrayRef<Marker> Markers) {
    if (!Markers.empty())
      Body.Edits.push_back({How, Slot, llvm::SmallVector<Marker, 1>(Markers)});
  }

  // 0 for text from another file than the function's, such as a parser's skeleton.
  unsigned lineOf(clang::SourceLocation Location) const {
    const clang::PresumedLoc Place = Context.getSourceManager().getPresumedLoc(Location);
    return Place.isValid() && llvm::StringRef(Place.getFilename()) == Home.getFilename()
               ? Place.getLine()
               : 0;
  }

  // False for what a library's or a test framework's macro wrote.
  bool isOwnText(clang::SourceLocation Location) const {
    return Location.isValid() &&
           (Location.isFileID() || IsTraced(Context.getSourceManager().getSpellingLoc(Location)));
  }

  clang::FunctionDecl *Function;
  clang::ASTContext &Context;
  MarkerKeys &Keys;
  IsTracedFn IsTraced;
  clang::PresumedLoc Home = Context.getSourceManager().getPresumedLoc(homeOf(Function, IsTraced));
  FocusedBody Body = {};
  abi::CellId Scope = 0;
  llvm::DenseMap<const clang::Decl *, abi::CellId> Variables{0};
  llvm::DenseSet<abi::CellId> Unshared{}; // Variables that nothing else has a way to.
};

} // namespace sensorium
