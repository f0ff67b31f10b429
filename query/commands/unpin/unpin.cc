#include <set>

#include "absl/strings/str_cat.h"
#include "query/command/typed_command.h"
#include "query/commands/pin/pin.h"
#include "query/trace/store/pins.h"

namespace sensorium::query {

struct UnpinRequest {
  Signature Describe();
  absl::StatusOr<PinAnswer> Run(const trace::Store& store) const;

  std::string run;
};

Signature UnpinRequest::Describe() {
  return {"unpin",
          "Let `gc` delete a pinned trace again",
          {RunParameter(run)},
          {"sensorium unpin last"},
          Effect::kManages};
}

absl::StatusOr<PinAnswer> UnpinRequest::Run(const trace::Store& store) const {
  PinAnswer answer;
  SENSORIUM_TRY(trace::WithPins(store, [&](std::set<std::string>& pins) {
    // The trace of a pinned id may have been deleted by hand.
    SENSORIUM_ASSIGN(const std::string id, pins.contains(run) ? run : IdInStore(store, run));
    if (pins.erase(id) == 0) {
      return absl::FailedPreconditionError(
          absl::StrCat("'", run, "'", id == run ? "" : " (run " + id + ")", " is not pinned"));
    }
    answer = {.run = id, .is_pinned = false, .was_pinned = true};
    return absl::OkStatus();
  }));
  return answer;
}

template std::unique_ptr<Command> MakeCommand<UnpinRequest>();

}  // namespace sensorium::query
