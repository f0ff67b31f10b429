// The commands that set one run beside another.

#include "query/catalog/chapter.h"
#include "query/commands/diff.h"
#include "query/commands/refocus.h"
#include "query/render/comparison_text.h"

namespace sensorium::query {
namespace {

const Chapter kComparing(30, {Entry<DiffRequest>(render::ToText),
                              Entry<RefocusRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
