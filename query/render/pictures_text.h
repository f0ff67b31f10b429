#ifndef QUERY_RENDER_PICTURES_TEXT_H_
#define QUERY_RENDER_PICTURES_TEXT_H_

#include <string>

#include "query/commands/pictures.h"

namespace sensorium::render {

std::string ToText(const query::ExportAnswer& answer);
std::string ToText(const query::ViewAnswer& answer);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_PICTURES_TEXT_H_
