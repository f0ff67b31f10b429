// The commands that read what a run did.

#include "query/catalog/chapter.h"
#include "query/commands/doctor.h"
#include "query/commands/exceptions.h"
#include "query/commands/failures.h"
#include "query/commands/frame.h"
#include "query/commands/grep.h"
#include "query/commands/info.h"
#include "query/commands/runs.h"
#include "query/commands/tree.h"
#include "query/render/text.h"

namespace sensorium::query {
namespace {

const Chapter kReading(10,
                       {Entry<DoctorRequest>(render::ToText), Entry<RunsRequest>(render::ToText),
                        Entry<InfoRequest>(render::ToText), Entry<TreeRequest>(render::ToText),
                        Entry<FrameRequest>(render::ToText), Entry<GrepRequest>(render::ToText),
                        Entry<ExceptionsRequest>(render::ToText),
                        Entry<FailuresRequest>(render::ToText)});

}  // namespace
}  // namespace sensorium::query
