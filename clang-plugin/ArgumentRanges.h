// Finds the parameter that gives a pointer parameter's length or end.
#pragma once

#include "clang-plugin/ArgumentPlans.h"

namespace sensorium {

// Sets the plan's range, if a parameter or the declared type gives one. It needs `IsText`.
void chooseRange(const clang::FunctionDecl *Function, unsigned Position, const PointerUse &Use,
                 ArgumentPlan &Plan);

// The rest, once it is known whether the parameter is an output.
void settleRange(const clang::ParmVarDecl *Parameter, const PointerUse &Use, ArgumentPlan &Plan);

} // namespace sensorium
