// What a condition's row shows beside its outcome: its text, and the operands that decided it.
// Each operand is read as the condition evaluates it, so one that `&&` or `||` passes over is
// absent.

#pragma once

#include "clang-plugin/focus/BodyBuilder.h"

#include <string>

namespace sensorium {

// On one line and without comments. Empty if a macro wrote only a part of it.
std::string textOf(clang::SourceRange Range, const BodyBuilder &Builder);

// For the statement that was added last, before any edit around its condition is planned.
void addOperands(clang::Stmt **Condition, BodyBuilder &Builder);

} // namespace sensorium
