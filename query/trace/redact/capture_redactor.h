// Redaction rule v2, applied to JSON that is already in a trace. All that the rule does not touch
// is written back as it was read.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "query/base/json_writer.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::trace {

// Where the rule differs between languages.
struct RedactionDialect {
  bool spares_everyday_words = false;  // A word such as `token` withholds only some text.
  std::string_view unit_result = {};   // The text of a result that is no value.
};

class CaptureRedactor {
 public:
  enum class Shape : uint8_t {
    kPayload,
    kException,  // Or a list of them.
    kTexts,      // Anything: each string in it is under the content rule.
    kPlaces,     // Anything: each string in it is a name, or a place that may have text for a key.
  };

  struct Redacted {
    std::string_view json;  // Lasts until the next call.
    int64_t values = 0;     // Newly withheld. If there are none, the JSON says what it did before.
  };

  CaptureRedactor(const Redactor& redactor, RedactionDialect dialect)
      : redactor_(redactor), dialect_(dialect) {}

  // Nothing if the text is not JSON. `result` is the judgement of a RETURN's function.
  std::optional<Redacted> Redact(std::string_view json, Shape shape,
                                 NameJudgement result = NameJudgement::kKeep);

  // Far quicker than Redact. False only if that would find no copy of a known secret.
  bool MayHoldKnownSecret(std::string_view json);

 private:
  using Node = JsonNode;

  // Writes an object or array with what `write` makes of each child, under its own key.
  template <typename Write>
  void WriteEach(const Node& node, const Write& write, bool leaves_open = false);

  void WritePayload(const Node& payload, NameJudgement result);
  void WriteBindings(const Node& bindings);
  void WriteValue(const Node& value, NameJudgement judgement);
  void WriteSample(const Node& sample, NameJudgement judgement);
  void WriteWithheld(const Node& value);
  void WriteException(const Node& exception);
  void WriteTexts(const Node& node, Shape shape);
  bool WriteScrubbed(std::string_view text);
  std::optional<std::string> RedactPlace(std::string_view place);
  void CloseObject(const Node& object, bool was_scrubbed);
  void RememberTextsIn(const Node& value) const;
  bool IsWithheldWhole(const Node& value, NameJudgement judgement) const;
  NameJudgement Judge(std::string_view place);

  const Redactor& redactor_;
  RedactionDialect dialect_;
  std::map<std::string, NameJudgement, std::less<>> judgements_;
  JsonReader reader_;
  JsonWriter out_;
  int64_t values_ = 0;
};

}  // namespace sensorium::trace
