// Lines that the answers about values have in common.

#pragma once

#include <optional>
#include <string>

#include "query/format/answer_text.h"
#include "query/model/state/place.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// As `grep` prints it.
std::string EventRow(const RunHeader& run, const trace::Event& event, const std::string& qualname,
                     const std::optional<std::string>& other_thread,
                     const std::string& sought = "");

struct AbsenceWords {
  const char* reason;
  const char* remedy;  // Null where it depends on the question.
};
AbsenceWords WordsFor(Absence absence);

void WriteLineGaps(const LineGaps& gaps, AnswerText& page);

}  // namespace sensorium::query
