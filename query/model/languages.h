#pragma once

#include "absl/status/statusor.h"
#include "query/model/language/language.h"

namespace sensorium::lang {

// The language lives as long as the program. One that is not known is a TraceFormatError.
absl::StatusOr<const Language*> LanguageOf(const trace::RunListing& meta);

// Whether its recorder may not be done with it. A cpp trace is put in place whole, even that of a
// process which was killed.
inline bool MayBeUnfinishedFile(const trace::RunListing& meta) {
  return !meta.is_finished && meta.lang != "cpp";
}

}  // namespace sensorium::lang
