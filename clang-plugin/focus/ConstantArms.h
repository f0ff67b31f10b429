// Clang compiles `c ? f(1) : g(2)` without a branch if it could work out both arms itself: it makes
// both calls and selects a result. Once calls are recorded, that shows one that the source never
// makes. This gives such an expression its branch back, in every traced function.

#pragma once

#include "clang/AST/Decl.h"

namespace sensorium {

// No template may be instantiated from the function's body afterwards.
void branchBetweenConstantArms(const clang::FunctionDecl *Function);

} // namespace sensorium
