// The answers of `diff` and `refocus` as the data that `--json` prints.

#ifndef QUERY_JSON_COMPARING_H_
#define QUERY_JSON_COMPARING_H_

#include "query/json/fields.h"

namespace sensorium::query {

struct DiffAnswer;
struct RefocusAnswer;

}  // namespace sensorium::query

namespace sensorium::json {

void Describe(const query::DiffAnswer& answer, Object& out);
void Describe(const query::RefocusAnswer& answer, Object& out);

}  // namespace sensorium::json

#endif  // QUERY_JSON_COMPARING_H_
