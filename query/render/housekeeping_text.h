#ifndef QUERY_RENDER_HOUSEKEEPING_TEXT_H_
#define QUERY_RENDER_HOUSEKEEPING_TEXT_H_

#include <string>

#include "query/commands/gc.h"
#include "query/commands/redact.h"

namespace sensorium::render {

std::string ToText(const query::GcAnswer& answer);
std::string ToText(const query::PinAnswer& answer);
std::string ToText(const query::RedactAnswer& answer);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_HOUSEKEEPING_TEXT_H_
