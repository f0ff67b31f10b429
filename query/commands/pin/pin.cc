#include "query/commands/pin/pin.h"

#include <set>

#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/trace/error_kinds.h"
#include "query/trace/store/pins.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {

absl::StatusOr<std::string> IdInStore(const trace::Store& store, const std::string& reference) {
  SENSORIUM_ASSIGN(const trace::ResolvedRun resolved, trace::ResolveRun(store, reference));
  std::error_code ignored;
  if (std::filesystem::equivalent(resolved.run.path, store.TracePath(resolved.run.id), ignored))
    return resolved.run.id;
  return trace::NoSuchTrace(absl::StrCat("'", reference, "' is not in the store ",
                                         store.root().string(),
                                         ", and `gc` deletes nothing elsewhere"));
}

Signature PinRequest::Describe() {
  return {"pin",
          "Keep a trace from `gc`",
          {RunParameter(run)},
          {"sensorium pin last"},
          Effect::kManages};
}

absl::StatusOr<PinAnswer> PinRequest::Run(const trace::Store& store) const {
  PinAnswer answer;
  SENSORIUM_TRY(trace::WithPins(store, [&](std::set<std::string>& pins) {
    SENSORIUM_ASSIGN(answer.run, IdInStore(store, run));
    answer.is_pinned = true;
    answer.was_pinned = !pins.insert(answer.run).second;
    return absl::OkStatus();
  }));
  return answer;
}

std::string ToText(const PinAnswer& answer) {
  AnswerText page;
  page.Line(answer.is_pinned ? "pinned " : "unpinned ", answer.run,
            answer.is_pinned && answer.was_pinned ? " (it already was)" : "");
  return std::move(page).Text();
}

void Describe(const PinAnswer& answer, JsonObject& out) {
  out.Type("PinAnswer", "Whether gc spares a run");
  out.Field("run", answer.run);
  out.Field("is_pinned", answer.is_pinned);
  out.Field("was_pinned", answer.was_pinned);
}

template std::unique_ptr<Command> MakeCommand<PinRequest>();

}  // namespace sensorium::query
