// What several answers have in them.

#ifndef QUERY_JSON_PARTS_H_
#define QUERY_JSON_PARTS_H_

#include <string>

#include "query/analysis/activation.h"
#include "query/analysis/process.h"
#include "query/analysis/recording.h"
#include "query/analysis/scope.h"
#include "query/analysis/state/statements.h"
#include "query/json/fields.h"

namespace sensorium::json {

inline constexpr char kContinuation[] = "The command that shows what this answer leaves out";

// It sets the language that values are shown in, so it comes before them.
void Describe(const query::RunHeader& run, Object& out);
void Describe(const query::Process& process, Object& out);
void Describe(const query::Shortfall& shortfall, Object& out);
void Describe(const query::LineGaps& gaps, Object& out);
void Describe(const query::CallTotals& totals, Object& out);
void Describe(const query::Activation& call, Object& out);
void Describe(const trace::Code& code, Object& out);
void Describe(const trace::Task& task, Object& out);
void Describe(const trace::Failure& failure, Object& out);
void Describe(const trace::Value& value, Object& out);
void Describe(const trace::Exception& exception, Object& out);

// An event does not hold its function's name.
struct NamedEvent {
  trace::Event event;
  std::string function;
};
void Describe(const NamedEvent& named, Object& out);
// The fields for the values in an event.
void AddPayload(const trace::Event& event, Object& out);

}  // namespace sensorium::json

#endif  // QUERY_JSON_PARTS_H_
