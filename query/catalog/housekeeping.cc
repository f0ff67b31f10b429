// The commands that look after the store.

#include "query/catalog/chapter.h"
#include "query/render/housekeeping_text.h"

namespace sensorium::query {
namespace {

const Chapter kHousekeeping(80,
                            {Entry<RedactRequest>(render::ToText), Entry<GcRequest>(render::ToText),
                             Entry<PinRequest>(render::ToText),
                             Entry<UnpinRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
