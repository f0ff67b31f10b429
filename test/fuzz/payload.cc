// Any bytes, as an event's payload. Besides not crashing: JSON that is read and written back reads
// the same, and redaction keeps a payload readable.

#include "query/trace/payload.h"

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "query/base/json_writer.h"
#include "query/trace/redact/capture_redactor.h"
#include "query/trace/run_meta.h"
#include "query/trace/stored_meta.h"

namespace sensorium::trace {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

void Check(std::string_view json) {
  const bool is_payload = DecodePayload(json).has_value();
  DecodeException(json);
  const auto value = ParseShared(json);
  if (!value->IsPresent()) return;
  Require(ParseShared(ToJson(*value))->IsPresent());
  Require(DecodePayload(ToJson(*value)).has_value() == is_payload);
  InWords(*value);
  RunListing::From(value);

  static const Redactor kRedactor({}, RedactionKey(RedactionKey::Bytes{}));
  CaptureRedactor captures(kRedactor, {.spares_everyday_words = json.size() % 2 == 0});
  const auto redacted =
      captures.Redact(json, CaptureRedactor::Shape::kPayload, NameJudgement::kWithholdText);
  Require(redacted && (!is_payload || DecodePayload(redacted->json)));
}

}  // namespace
}  // namespace sensorium::trace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sensorium::trace::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
