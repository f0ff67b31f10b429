// The rules for C++. Each function judges the raises whose origins lie in `range`, by all that
// followed them.

#ifndef QUERY_LANG_CPP_RAISES_H_
#define QUERY_LANG_CPP_RAISES_H_

#include <vector>

#include "query/lang/raise.h"
#include "query/trace/outline.h"
#include "query/trace/reader.h"

namespace sensorium::lang {

// Throws and fatal endings.
std::vector<Raise> JudgeCppExceptions(trace::Reader& reader, const trace::Outline& outline,
                                      EventRange range);

// Failed results, such as a std::error_code.
std::vector<Raise> JudgeCppErrorValues(trace::Reader& reader, EventRange range);

}  // namespace sensorium::lang

#endif  // QUERY_LANG_CPP_RAISES_H_
