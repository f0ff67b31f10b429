#include "query/model/process.h"

namespace sensorium::query {

Process Process::From(const trace::Meta& meta) {
  Process process = {.argv = meta["argv"].Texts(),
                     .exit_status = meta["exit_status"].Int(),
                     .exit_signal = meta["exit_signal"].Int(),
                     .exit_basis = meta["exit_status_basis"].Text(),
                     .test = meta["ctest_test"].Text(),
                     .test_verdict = meta["ctest_verdict"].Text(),
                     .parent_run = meta["parent_run"].Text(),
                     .mpi_rank = meta["mpi_rank"].Int()};
  const int64_t status =
      process.exit_status.value_or(meta["exit_self_reported"]["code"].Int().value_or(0));
  process.failed = meta["failed"].Bool().value_or(process.exit_signal || status != 0 ||
                                                  meta["uncaught"].IsObject());
  process.untraced = meta["untraced"].IsTrue();
  return process;
}

std::optional<Process> Process::FromEnding(const trace::Meta& ending) {
  if (!ending.IsObject()) return std::nullopt;
  Process process;
  process.exit_status = ending["status"].Int();
  process.exit_signal = ending["signal"].Int();
  process.signal_name = ending["signal"].Text();
  process.exit_basis = ending["basis"].Text();
  process.failed = process.exit_status != 0;
  return process;
}

std::optional<trace::Exception> UncaughtOf(const trace::Meta& meta) {
  const trace::Meta uncaught = meta["uncaught"];
  return uncaught.IsObject() ? trace::DecodeException(uncaught.Json()) : std::nullopt;
}

}  // namespace sensorium::query
