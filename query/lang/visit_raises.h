#ifndef QUERY_LANG_VISIT_RAISES_H_
#define QUERY_LANG_VISIT_RAISES_H_

#include <functional>

#include "query/lang/language.h"

namespace sensorium::lang {

// Language::JudgeRaises, one at a time. A C++ trace may hold more raises than fit in memory.
void VisitRaises(const Language& language, trace::Reader& reader, const trace::Outline& outline,
                 EventRange range, const std::function<void(const Raise&)>& visit);

}  // namespace sensorium::lang

#endif  // QUERY_LANG_VISIT_RAISES_H_
