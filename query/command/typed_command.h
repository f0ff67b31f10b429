// Makes a Command of a request: a struct of parameters, with `Describe` for its signature and `Run`
// for its answer. The answer has a `status`, and overloads of `ToText` and `Describe`.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "query/base/status.h"
#include "query/command/command.h"

namespace sensorium::query {

template <typename Request>
using AnswerTo = typename decltype(Request().Run(std::declval<trace::Store>()))::value_type;

template <typename Request>
class TypedAnswer final : public Answer {
 public:
  explicit TypedAnswer(AnswerTo<Request> answer) : answer_(std::move(answer)) {}

  ExitStatus status() const override { return answer_.status; }
  std::string Text() const override { return ToText(answer_); }
  void Walk(JsonOutput& output) const override { WalkJson(answer_, output); }

  std::string Notice() const override {
    if constexpr (requires { answer_.notice; }) return answer_.notice;
    return "";
  }

  std::string SourceDirectory() const override {
    if constexpr (requires { answer_.run.source_dir; }) return answer_.run.source_dir;
    if constexpr (requires { answer_.asked.runs; }) {
      if (!answer_.asked.runs.empty()) return answer_.asked.runs.front().source_dir;
    }
    return "";
  }

 private:
  AnswerTo<Request> answer_;
};

template <typename Request>
class TypedCommand final : public Command {
 public:
  Signature Describe() override { return request_.Describe(); }

  void WalkAnswerType(JsonOutput& output) const override { WalkJson(AnswerTo<Request>(), output); }

  absl::StatusOr<std::unique_ptr<Answer>> Run(
      const trace::Store& store,
      const std::function<void(const Answer&)>& on_instalment) const override {
    Request request = request_;
    if constexpr (requires { request.on_instalment; }) {
      request.on_instalment = [&](AnswerTo<Request> instalment) {
        on_instalment(TypedAnswer<Request>(std::move(instalment)));
      };
    }
    SENSORIUM_ASSIGN(auto answer, request.Run(store));
    return std::make_unique<TypedAnswer<Request>>(std::move(answer));
  }

 private:
  Request request_;
};

template <typename Request>
std::unique_ptr<Command> MakeCommand() {
  return std::make_unique<TypedCommand<Request>>();
}

}  // namespace sensorium::query
