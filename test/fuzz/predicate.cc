// Any bytes, as the text of `watch --expr`, in both grammars.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "query/model/predicate/expression.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using sensorium::query::Predicate;
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const auto grammar : {Predicate::Grammar::kCommon, Predicate::Grammar::kCpp}) {
    const absl::StatusOr<Predicate> predicate = Predicate::Parse(text, grammar);
    if (predicate.ok()) {
      predicate->Places();
    } else if (predicate.status().message().empty()) {
      std::abort();
    }
  }
  return 0;
}
