#ifndef QUERY_RENDER_RAISES_H_
#define QUERY_RENDER_RAISES_H_

#include "query/analysis/shapes.h"
#include "query/lang/language.h"
#include "query/render/page.h"

namespace sensorium::render {

// The first member's row, its route and its verdict.
void WriteShape(const lang::Language& language, const query::Shape& shape, bool names_runs,
                Page& page);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_RAISES_H_
