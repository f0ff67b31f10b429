#include "query/analysis/process.h"

namespace sensorium::query {

Process Process::From(const trace::Meta& meta) {
  Process process = {.argv = meta["argv"].Texts(),
                     .exit_status = meta["exit_status"].Int(),
                     .exit_signal = meta["exit_signal"].Int(),
                     .exit_basis = meta["exit_status_basis"].Text(),
                     .test = meta["ctest_test"].Text(),
                     .test_verdict = meta["ctest_verdict"].Text(),
                     .parent_run = meta["parent_run"].Text()};
  process.failed =
      meta["failed"].Bool().value_or(process.exit_signal || process.exit_status.value_or(0) != 0);
  return process;
}

std::optional<trace::Exception> UncaughtOf(const trace::Meta& meta) {
  const trace::Meta uncaught = meta["uncaught"];
  if (!uncaught.IsObject()) return std::nullopt;
  return trace::Exception{
      .kind = uncaught["kind"].Text().value_or(""),
      .type = uncaught["type"].Text().value_or(""),
      .message = uncaught["unread"].Elements().empty() ? uncaught["msg"].Text() : std::nullopt,
      .serial = uncaught["serial"].Int(),
      .clipped = uncaught["trunc"].IsTrue(),
      .escaped = uncaught["escaped"].IsTrue()};
}

}  // namespace sensorium::query
