// What the names of parameters and fields say about a pointer and the number that goes with it.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace sensorium {

// In lower case, without underscores and a member's `m_`: `m_itemCount` is `itemcount`.
std::string plainName(llvm::StringRef Name);

// The later ones are the surer to count what is in use.
enum class Measure : char { None, Capacity, Size, Count, Length };

struct BoundName {
  Measure Kind = Measure::None;
  bool NamesPointer = false; // `key_len` for `key`, as against a plain `len`.
};

// None for the measure of something else, such as `font_size` for `name`.
BoundName boundName(llvm::StringRef Number, llvm::StringRef Pointer);

// An integer that is no bool, enum or bit-field.
bool canBeLength(const clang::ValueDecl *D);

bool isEndName(llvm::StringRef Name);
// One that says only "the content", such as `data`.
bool isDataName(llvm::StringRef Name);
bool isBufferName(llvm::StringRef Name);
bool isOutputName(llvm::StringRef Name);
bool isInputName(llvm::StringRef Name);

} // namespace sensorium
