// The rules for C++. Each function judges the raises whose origins lie in `range`, by all that
// followed them.

#pragma once

#include <functional>
#include <optional>

#include "query/model/language/raise.h"
#include "query/model/tables/outline.h"
#include "query/model/tables/reader.h"

namespace sensorium::lang {

// Gives the raises in order, then nothing. Only a few words of each are held until its turn.
using NextRaise = std::function<std::optional<Raise>()>;

// Throws and fatal endings.
NextRaise JudgeCppExceptions(trace::Reader& reader, const trace::Outline& outline,
                             EventRange range);

// Failed results, such as a std::error_code.
NextRaise JudgeCppErrorValues(trace::Reader& reader, EventRange range);

}  // namespace sensorium::lang
