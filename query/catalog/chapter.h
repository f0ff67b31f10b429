// How commands get into the catalog: each other file here defines one Chapter, which joins related
// requests to the functions that print their answers.

#ifndef QUERY_CATALOG_CHAPTER_H_
#define QUERY_CATALOG_CHAPTER_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "query/catalog/catalog.h"
#include "query/json/answers.h"

namespace sensorium::query {

using CommandFactory = std::function<std::unique_ptr<Command>()>;

struct Chapter {
  // Help lists chapters by `position`.
  Chapter(int position, std::vector<CommandFactory> commands);
};

template <typename Request>
using AnswerTo = typename decltype(Request().Run(std::declval<trace::Store>()))::value_type;

template <typename Request>
using TextRenderer = std::string (*)(const AnswerTo<Request>&);

template <typename Request>
class TypedAnswer final : public Answer {
 public:
  TypedAnswer(AnswerTo<Request> answer, TextRenderer<Request> to_text)
      : answer_(std::move(answer)), to_text_(to_text) {}

  ExitStatus status() const override { return answer_.status; }
  std::string Text() const override { return to_text_(answer_); }
  void Walk(json::Output& output) const override { json::Walk(answer_, output); }

  std::string Notice() const override {
    if constexpr (requires { answer_.notice; }) return answer_.notice;
    return "";
  }

 private:
  AnswerTo<Request> answer_;
  TextRenderer<Request> to_text_;
};

template <typename Request>
class TypedCommand final : public Command {
 public:
  explicit TypedCommand(TextRenderer<Request> to_text) : to_text_(to_text) {}

  Signature Describe() override { return request_.Describe(); }

  void WalkAnswerType(json::Output& output) const override {
    json::Walk(AnswerTo<Request>(), output);
  }

  absl::StatusOr<std::unique_ptr<Answer>> Run(
      const trace::Store& store,
      const std::function<void(const Answer&)>& on_instalment) const override {
    Request request = request_;
    if constexpr (requires { request.on_instalment; }) {
      request.on_instalment = [&](AnswerTo<Request> instalment) {
        on_instalment(TypedAnswer<Request>(std::move(instalment), to_text_));
      };
    }
    auto answer = request.Run(store);
    if (!answer.ok()) return answer.status();
    return std::make_unique<TypedAnswer<Request>>(*std::move(answer), to_text_);
  }

 private:
  Request request_;
  TextRenderer<Request> to_text_;
};

template <typename Request>
CommandFactory Entry(TextRenderer<Request> to_text) {
  static_assert(json::Described<AnswerTo<Request>>,
                "--json needs a Describe for this answer: see query/json/answers.h");
  return [to_text] { return std::make_unique<TypedCommand<Request>>(to_text); };
}

}  // namespace sensorium::query

#endif  // QUERY_CATALOG_CHAPTER_H_
