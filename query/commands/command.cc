#include "query/commands/command.h"

#include <utility>

namespace sensorium::query {
namespace {

template <typename Request>
class CommandFor final : public Command {
 public:
  Signature Describe() override { return request_.Describe(); }

  absl::StatusOr<Answer> Run(const trace::Store& store) const override {
    auto answer = request_.Run(store);
    if (!answer.ok()) return answer.status();
    return Answer(*std::move(answer));
  }

 private:
  Request request_;
};

template <typename... Requests>
std::vector<std::unique_ptr<Command>> CommandsFor() {
  std::vector<std::unique_ptr<Command>> commands;
  (commands.push_back(std::make_unique<CommandFor<Requests>>()), ...);
  return commands;
}

}  // namespace

ExitStatus ExitStatusOf(const Answer& answer) {
  return std::visit([](const auto& typed) { return typed.status; }, answer);
}

std::vector<std::unique_ptr<Command>> AllCommands() {
  return CommandsFor<DoctorRequest, RunsRequest, InfoRequest, TreeRequest, FrameRequest,
                     GrepRequest, ExceptionsRequest, FailuresRequest>();
}

}  // namespace sensorium::query
