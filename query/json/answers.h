// Each answer as the data that `--json` prints. fields.h says how to describe another.

#ifndef QUERY_JSON_ANSWERS_H_
#define QUERY_JSON_ANSWERS_H_

#include "query/json/fields.h"

namespace sensorium::query {

struct AnatomyAnswer;
struct DiffAnswer;
struct DoctorAnswer;
struct ExceptionsAnswer;
struct ExportAnswer;
struct FailuresAnswer;
struct FlowAnswer;
struct FrameAnswer;
struct GcAnswer;
struct GrepAnswer;
struct InfoAnswer;
struct PinAnswer;
struct RedactAnswer;
struct RefocusAnswer;
struct RunsAnswer;
struct TailAnswer;
struct TreeAnswer;
struct ViewAnswer;
struct WatchAnswer;
struct WhyAnswer;

}  // namespace sensorium::query

namespace sensorium::governance {

struct ConsentAnswer;
struct VerifyAnswer;

}  // namespace sensorium::governance

namespace sensorium::json {

void Describe(const query::AnatomyAnswer& answer, Object& out);
void Describe(const query::DiffAnswer& answer, Object& out);
void Describe(const query::DoctorAnswer& answer, Object& out);
void Describe(const query::ExceptionsAnswer& answer, Object& out);
void Describe(const query::ExportAnswer& answer, Object& out);
void Describe(const query::FailuresAnswer& answer, Object& out);
void Describe(const query::FlowAnswer& answer, Object& out);
void Describe(const query::FrameAnswer& answer, Object& out);
void Describe(const query::GcAnswer& answer, Object& out);
void Describe(const query::GrepAnswer& answer, Object& out);
void Describe(const query::InfoAnswer& answer, Object& out);
void Describe(const query::PinAnswer& answer, Object& out);
void Describe(const query::RedactAnswer& answer, Object& out);
void Describe(const query::RefocusAnswer& answer, Object& out);
void Describe(const query::RunsAnswer& answer, Object& out);
void Describe(const query::TailAnswer& answer, Object& out);
void Describe(const query::TreeAnswer& answer, Object& out);
void Describe(const query::ViewAnswer& answer, Object& out);
void Describe(const query::WatchAnswer& answer, Object& out);
void Describe(const query::WhyAnswer& answer, Object& out);
void Describe(const governance::ConsentAnswer& answer, Object& out);
void Describe(const governance::VerifyAnswer& answer, Object& out);

}  // namespace sensorium::json

#endif  // QUERY_JSON_ANSWERS_H_
