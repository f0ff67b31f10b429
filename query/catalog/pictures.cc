// The commands that draw a run.

#include "query/catalog/chapter.h"
#include "query/render/pictures_text.h"

namespace sensorium::query {
namespace {

const Chapter kPictures(70,
                        {Entry<ViewRequest>(render::ToText), Entry<ExportRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
