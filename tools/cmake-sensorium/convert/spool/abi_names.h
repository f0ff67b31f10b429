// What a trace calls the enumerators of rt/abi, which cannot depend on query/ to name them itself.
#pragma once

#include "query/base/enum_names.h"
#include "rt/abi/spool.h"
#include "rt/abi/statements.h"

namespace sensorium::abi {

SENSORIUM_ENUM_NAMES(RaiseOrigin, {kThrow, "throw"}, {kRethrow, "rethrow"},
                     {kUntraced, "untraced"});
SENSORIUM_ENUM_NAMES(Handler, {kUnknown, "unknown"}, {kIgnores, "ignores"}, {kReads, "reads"},
                     {kPasses, "passes"}, {kTestFramework, "test_framework"});
SENSORIUM_ENUM_NAMES(StatementKind, {kStatement, "statement"}, {kCondition, "condition"},
                     {kInitialiser, "initialiser"}, {kBinding, "binding"}, {kReturn, "return"},
                     {kSkipped, "skipped"});

}  // namespace sensorium::abi
