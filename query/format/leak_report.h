// What a failing case did not free, as text and as JSON.

#pragma once

#include "query/format/budgeted_text.h"
#include "query/format/json_fields.h"
#include "query/model/leaks.h"

namespace sensorium::query {

// The first leak is never left out, and the others are offered at `priority`.
void WriteLeaks(const Leaks& leaks, int priority, BudgetedText& text);

void Describe(const Leaks& leaks, JsonObject& out);

}  // namespace sensorium::query
