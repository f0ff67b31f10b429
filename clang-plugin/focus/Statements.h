// Divides a focused function's body into the statements that get a LINE row, and follows which
// variables are in scope at each. It changes nothing: it plans the edits that Rewriter makes.
#pragma once

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/FocusedBody.h"

namespace sensorium {

FocusedBody findStatements(clang::FunctionDecl *Function, MarkerKeys &Keys, IsTracedFn IsTraced);

} // namespace sensorium
