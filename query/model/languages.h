#ifndef QUERY_MODEL_LANGUAGES_H_
#define QUERY_MODEL_LANGUAGES_H_

#include "absl/status/statusor.h"
#include "query/model/language/language.h"

namespace sensorium::lang {

// The language lives as long as the program. One that is not known is a TraceFormatError.
absl::StatusOr<const Language*> LanguageOf(const trace::RunListing& meta);

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_LANGUAGES_H_
