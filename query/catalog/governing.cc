// The commands of whoever oversees an agent.

#include "query/catalog/chapter.h"
#include "query/governance/commands.h"

namespace sensorium::query {
namespace {

const Chapter kGoverning(90, {Entry<governance::ConsentRequest>(governance::ToText),
                              Entry<governance::VerifyRequest>(governance::ToText)});

}  // namespace
}  // namespace sensorium::query
