#ifndef QUERY_MODEL_PREDICATE_ENUMERATORS_H_
#define QUERY_MODEL_PREDICATE_ENUMERATORS_H_

#include <map>
#include <string>
#include <vector>

#include "query/model/language/number.h"
#include "query/model/tables/reader.h"

namespace sensorium::query {

// For a name as typed, the different values of the enumerators that it could mean.
using Enumerators = std::map<std::string, std::vector<lang::Number>, std::less<>>;

// Only the enums of which some value was captured are known.
Enumerators FindEnumerators(trace::Reader& reader, const std::vector<std::string>& names);

}  // namespace sensorium::query

#endif  // QUERY_MODEL_PREDICATE_ENUMERATORS_H_
