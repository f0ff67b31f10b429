#ifndef QUERY_MODEL_CPP_VISIT_RAISES_H_
#define QUERY_MODEL_CPP_VISIT_RAISES_H_

#include <functional>

#include "query/model/language/language.h"

namespace sensorium::lang {

// Language::JudgeRaises, one at a time. A C++ trace may hold more raises than fit in memory.
void VisitRaises(const Language& language, trace::Reader& reader, const trace::Outline& outline,
                 EventRange range, const std::function<void(const Raise&)>& visit);

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_CPP_VISIT_RAISES_H_
