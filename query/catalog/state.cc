// The commands that follow values.

#include "query/catalog/chapter.h"
#include "query/commands/flow.h"
#include "query/commands/watch.h"
#include "query/commands/why.h"
#include "query/render/state_text.h"

namespace sensorium::query {
namespace {

const Chapter kState(15, {Entry<WatchRequest>(render::ToText), Entry<FlowRequest>(render::ToText),
                          Entry<WhyRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
