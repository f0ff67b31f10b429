// Lines that the answers about values have in common.

#pragma once

#include <optional>
#include <string>

#include "query/format/answer_text.h"
#include "query/model/state/statements.h"

namespace sensorium::query {

// As `grep` prints it.
std::string EventRow(const RunHeader& run, const trace::Event& event, const std::string& qualname,
                     const std::optional<std::string>& other_thread,
                     const std::string& sought = "");

void WriteLineGaps(const LineGaps& gaps, AnswerText& page);

}  // namespace sensorium::query
