#pragma once

#include "query/format/answer_text.h"
#include "query/model/language/language.h"
#include "query/model/raise_groups.h"

namespace sensorium::query {

// The first member's row, its route and its verdict.
void WriteRaiseGroup(const lang::Language& language, const RaiseGroup& shape, bool names_runs,
                     AnswerText& page);

}  // namespace sensorium::query
