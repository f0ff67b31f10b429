// What a front end needs to know of a command: its parameters, and how to get its answer.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/command/parameter.h"
#include "query/format/json_fields.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

class Answer {
 public:
  virtual ~Answer() = default;

  virtual ExitStatus status() const = 0;
  virtual std::string Text() const = 0;
  virtual void Walk(JsonOutput& output) const = 0;
  // A line for standard error, or nothing.
  virtual std::string Notice() const = 0;
  // What the paths in its text start from, or nothing.
  virtual std::string SourceDirectory() const = 0;
};

// One use of a command. Fill in its parameters, then run it.
class Command {
 public:
  virtual ~Command() = default;

  // The parameters point into this object.
  virtual Signature Describe() = 0;

  virtual void WalkAnswerType(JsonOutput& output) const = 0;

  // An error means that the call was wrong. A command that follows a running program gives its
  // answer in instalments, and returns the last.
  virtual absl::StatusOr<std::unique_ptr<Answer>> Run(
      const trace::Store& store, const std::function<void(const Answer&)>& on_instalment) const = 0;
};

// A command's folder instantiates this, from typed_command.h.
template <typename Request>
std::unique_ptr<Command> MakeCommand();

}  // namespace sensorium::query
