// What several answers have in them.

#pragma once

#include <string>

#include "query/format/json_fields.h"
#include "query/model/activation.h"
#include "query/model/asked_runs.h"
#include "query/model/failed_tests.h"
#include "query/model/raise_groups.h"
#include "query/model/recording.h"
#include "query/model/scope.h"
#include "query/model/state/statements.h"
#include "query/model/tree_walk.h"

namespace sensorium::query {

inline constexpr char kContinuation[] = "The command that shows what this answer leaves out";
inline constexpr char kLastRecordedLine[] = "The program may have gone on from `line`";
inline constexpr char kOtherThread[] = "If it is not the thread of the task asked for";
inline constexpr char kRefusal[] = "Why nothing was checked";

// It sets the language that values are shown in, so it comes before them.
void Describe(const RunHeader& run, JsonObject& out);
void Describe(const Process& process, JsonObject& out);
void Describe(const Shortfall& shortfall, JsonObject& out);
void Describe(const LineGaps& gaps, JsonObject& out);
void Describe(const CallTotals& totals, JsonObject& out);
void Describe(const Activation& call, JsonObject& out);
void Describe(const trace::Code& code, JsonObject& out);
void Describe(const trace::Task& task, JsonObject& out);
void Describe(const trace::Failure& failure, JsonObject& out);
void Describe(const trace::Value& value, JsonObject& out);
void Describe(const trace::Exception& exception, JsonObject& out);
void Describe(const RaiseGroup& shape, JsonObject& out);
void Describe(const FailedTest& test, JsonObject& out);
void Describe(const lang::Raise& raise, JsonObject& out);
void Describe(const Hidden& hidden, JsonObject& out);
void Describe(const TreeRow& row, JsonObject& out);

void AddAskedRuns(const AskedRuns& asked, JsonObject& out);

// A refused answer has no counts, since nothing was counted.
template <typename T>
const T* Unless(const AskedRuns& asked, const T& count) {
  return asked.refusal ? nullptr : &count;
}

void Describe(const NamedEvent& named, JsonObject& out);
// The fields for the values in an event.
void AddPayload(const trace::Event& event, JsonObject& out);

}  // namespace sensorium::query
