// Keeps the source in the page from showing what redaction kept out of the trace.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "query/format/source/source_text.h"
#include "query/trace/redact/redaction.h"
#include "query/trace/store/store.h"

namespace sensorium::picture {

// The rule as the trace was written under it, with the names that have been added since.
// It has the store's key if the trace's digests are under that.
trace::Redactor RedactorOf(const trace::RedactionStamp& stamp, const trace::Store& store);

// Where the trace shows that a withheld value was handled.
struct Withholdings {
  const std::set<std::string>& digests;   // Text that has one of these is masked anywhere.
  std::vector<LineRange> functions = {};  // Their strings are masked,
  std::set<int64_t> lines = {};           // and the numbers too in the statements here.
};

// Also masks whatever has the shape of a secret, and the literals of each statement that has a
// secret's name in it. The number of lines stays as it is.
void MaskSecrets(trace::Redactor redactor, const Withholdings& withholdings,
                 std::vector<std::string>& lines);

}  // namespace sensorium::picture
