// A comparison of two runs as text and JSON, which `refocus` shows too.

#ifndef QUERY_COMMANDS_DIFF_OUTPUT_H_
#define QUERY_COMMANDS_DIFF_OUTPUT_H_

#include "query/commands/diff/comparison.h"
#include "query/format/answer_text.h"
#include "query/format/json_fields.h"

namespace sensorium::query {

// From the verdict on, which follows `label`.
void WriteComparison(const char* label, const RunComparison& comparison,
                     const lang::Language& language, AnswerText& page);

void AddComparison(const RunComparison& comparison, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DIFF_OUTPUT_H_
