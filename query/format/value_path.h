// The steps by which a value was made, as text and as JSON.

#pragma once

#include <string>

#include "query/format/budgeted_text.h"
#include "query/format/json_fields.h"
#include "query/model/origin/value_path.h"

namespace sensorium::query {

// `total=12`, or `n > 3 is true, with n=5`. A value longer than `longest` is cut.
std::string ValueOfStep(const lang::Language& language, const ValueStep& step, size_t longest);

// What was folded on the way to it, and whether it was matched by value alone; or nothing.
std::string MarksOfStep(const ValueStep& step);

// With its heading. The steps that tell most have `first_priority`, and the rest up to 3 more.
void WriteValuePath(const RunHeader& run, const ValuePath& path, int first_priority,
                    BudgetedText& out);

// The fields that every kind of step has.
void AddValueStep(const ValueStep& step, JsonObject& out);
void Describe(const PathStep& step, JsonObject& out);
void Describe(const ValuePath& path, JsonObject& out);

}  // namespace sensorium::query
