// The commands that also see a program which is still running.

#include "query/catalog/chapter.h"
#include "query/commands/anatomy.h"
#include "query/commands/tail.h"
#include "query/render/live_text.h"

namespace sensorium::query {
namespace {

const Chapter kRunning(12,
                       {Entry<TailRequest>(render::ToText), Entry<AnatomyRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
