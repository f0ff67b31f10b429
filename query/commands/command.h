// What a front end needs to know of a command: its parameters, and how to get its answer.

#ifndef QUERY_COMMANDS_COMMAND_H_
#define QUERY_COMMANDS_COMMAND_H_

#include <memory>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "query/commands/doctor.h"
#include "query/commands/exceptions.h"
#include "query/commands/failures.h"
#include "query/commands/frame.h"
#include "query/commands/grep.h"
#include "query/commands/info.h"
#include "query/commands/parameter.h"
#include "query/commands/runs.h"
#include "query/commands/tree.h"
#include "query/trace/store.h"

namespace sensorium::query {

using Answer = std::variant<DoctorAnswer, RunsAnswer, InfoAnswer, TreeAnswer, FrameAnswer,
                            GrepAnswer, ExceptionsAnswer, FailuresAnswer>;

ExitStatus ExitStatusOf(const Answer& answer);

// One use of a command. Fill in its parameters, then run it.
class Command {
 public:
  virtual ~Command() = default;

  // The parameters point into this object.
  virtual Signature Describe() = 0;

  // An error means that the call was wrong.
  virtual absl::StatusOr<Answer> Run(const trace::Store& store) const = 0;
};

// Each with its defaults, in the order that help lists them.
std::vector<std::unique_ptr<Command>> AllCommands();

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_COMMAND_H_
