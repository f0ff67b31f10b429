// Writes a focused function's plan (rt/abi/statements.h) into the type table.
#pragma once

#include "clang-plugin/FocusedBody.h"
#include "clang-plugin/TypeTable.h"

namespace sensorium {

// `Arguments` are the function's own slots, `this` among them.
abi::TableRef planFocus(const FocusedBody &Body, llvm::ArrayRef<abi::Slot> Arguments,
                        TypeTable &Table);

} // namespace sensorium
