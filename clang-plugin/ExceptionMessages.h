// Finds where an exception keeps its message, since what() is the program's code and is never run.
#pragma once

#include "clang-plugin/TypeTable.h"

namespace sensorium {

bool isWhat(const clang::CXXMethodDecl *Method);

// Sets the plan's message, if the class has a what() or `IsException`, and holds one.
void planMessage(TypeTable &Table, const clang::CXXRecordDecl *Class, bool IsException,
                 abi::Class &Plan);

} // namespace sensorium
