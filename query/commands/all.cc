#include "query/commands/all.h"

namespace sensorium::query {

// In the order that help lists them.
constexpr std::unique_ptr<Command> (*kCommands[])() = {
    // clang-format off
    MakeCommand<struct DoctorRequest>,
    MakeCommand<struct ExplainRequest>,
    MakeCommand<struct WhatifRequest>,
    MakeCommand<struct RunsRequest>,
    MakeCommand<struct InfoRequest>,
    MakeCommand<struct TreeRequest>,
    MakeCommand<struct FrameRequest>,
    MakeCommand<struct GrepRequest>,
    MakeCommand<struct CallsRequest>,
    MakeCommand<struct ExceptionsRequest>,
    MakeCommand<struct FailuresRequest>,
    MakeCommand<struct TailRequest>,
    MakeCommand<struct AnatomyRequest>,
    MakeCommand<struct WatchRequest>,
    MakeCommand<struct FlowRequest>,
    MakeCommand<struct WhyRequest>,
    MakeCommand<struct HistoryRequest>,
    MakeCommand<struct DiffRequest>,
    MakeCommand<struct RefocusRequest>,
    MakeCommand<struct ViewRequest>,
    MakeCommand<struct ExportRequest>,
    MakeCommand<struct RedactRequest>,
    MakeCommand<struct GcRequest>,
    MakeCommand<struct PinRequest>,
    MakeCommand<struct UnpinRequest>,
    MakeCommand<struct ConsentRequest>,
    MakeCommand<struct VerifyRequest>,
    // clang-format on
};

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : kCommands) commands.push_back(make());
  return commands;
}

}  // namespace sensorium::query
