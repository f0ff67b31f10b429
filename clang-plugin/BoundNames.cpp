#include "clang-plugin/BoundNames.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace sensorium {
namespace {

struct MeasureWord {
  const char *Word;
  Measure Kind;
};

constexpr MeasureWord Suffixes[] = {
    {"length", Measure::Length},      {"len", Measure::Length},   {"used", Measure::Length},
    {"filled", Measure::Length},      {"count", Measure::Count},  {"cnt", Measure::Count},
    {"num", Measure::Count},          {"nmemb", Measure::Count},  {"size", Measure::Size},
    {"siz", Measure::Size},           {"sz", Measure::Size},      {"bytes", Measure::Size},
    {"capacity", Measure::Capacity},  {"cap", Measure::Capacity}, {"max", Measure::Capacity},
    {"allocated", Measure::Capacity}, {"room", Measure::Capacity}};
constexpr MeasureWord Prefixes[] = {{"numberof", Measure::Count},
                                    {"num", Measure::Count},
                                    {"nb", Measure::Count},
                                    {"n", Measure::Count},
                                    {"max", Measure::Capacity}};

// `key` is the stem of `key`, `keys`, `key_ptr` and `pKey`.
bool isStemOf(StringRef Stem, StringRef Pointer) {
  if (Pointer.size() > Stem.size() && !Pointer.starts_with(Stem))
    Pointer.consume_front("p");
  return !Stem.empty() && Pointer.consume_front(Stem) &&
         llvm::is_contained({"", "s", "es", "ptr", "data", "buf", "buffer", "base", "bytes"},
                            Pointer);
}

BoundName withStem(Measure Kind, StringRef Stem, StringRef Pointer) {
  if (Stem.consume_front("max") || Stem.consume_back("max") || Stem.consume_front("alloc"))
    Kind = Measure::Capacity;
  if (isStemOf(Stem, Pointer))
    return {Kind, true};
  const bool IsPlain = Stem.empty() || isDataName(Stem) ||
                       llvm::is_contained({"n", "num", "byte", "item", "element", "elem"}, Stem);
  return IsPlain ? BoundName{Kind, false} : BoundName{};
}

} // namespace

std::string plainName(StringRef Name) {
  if (Name.starts_with("m_") || (Name.size() > 2 && Name[0] == 'm' && llvm::isUpper(Name[1])))
    Name = Name.drop_front();
  std::string Plain = Name.lower();
  llvm::erase(Plain, '_');
  return Plain;
}

BoundName boundName(StringRef Number, StringRef Pointer) {
  const std::string Name = plainName(Number);
  const std::string Owner = plainName(Pointer);
  if (Name == "argc")
    return Owner == "argv" ? BoundName{Measure::Length, true} : BoundName{};
  for (const auto &[Word, Kind] : Suffixes)
    if (StringRef Stem = Name; Stem.consume_back(Word))
      if (const BoundName Found = withStem(Kind, Stem, Owner); Found.Kind != Measure::None)
        return Found;
  for (const auto &[Word, Kind] : Prefixes)
    if (StringRef Stem = Name; Stem.consume_front(Word))
      if (const BoundName Found = withStem(Kind, Stem, Owner); Found.Kind != Measure::None)
        return Found;
  return {};
}

bool canBeLength(const clang::ValueDecl *D) {
  const clang::QualType T = D->getType();
  const auto *Field = llvm::dyn_cast<clang::FieldDecl>(D);
  return D->getIdentifier() && T->isIntegerType() && !T->isBooleanType() && !T->isEnumeralType() &&
         !(Field && Field->isBitField()) && D->getASTContext().getTypeSize(T) <= 64;
}

bool isEndName(StringRef Name) {
  const std::string Plain = plainName(Name);
  return StringRef(Plain).ends_with("end") || StringRef(Plain).starts_with("last") ||
         llvm::is_contained({"e", "limit", "stop", "finish", "endptr"}, Plain);
}

bool isDataName(StringRef Name) {
  return isBufferName(Name) ||
         llvm::is_contained({"data", "bytes", "chars", "ptr", "p", "str", "content", "contents",
                             "payload", "items", "elements", "elems", "values", "array", "arr"},
                            plainName(Name));
}

bool isBufferName(StringRef Name) {
  return llvm::is_contained({"buf", "buff", "buffer", "scratch", "storage"}, plainName(Name));
}

bool isOutputName(StringRef Name) {
  return Name.starts_with("out_") || Name.ends_with("_out") ||
         llvm::is_contained({"out", "output", "outbuf", "dst", "dest", "destination", "result"},
                            plainName(Name));
}

bool isInputName(StringRef Name) {
  return llvm::is_contained({"in", "input", "src", "source"}, plainName(Name));
}

} // namespace sensorium
