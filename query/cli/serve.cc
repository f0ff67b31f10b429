#include "query/cli/serve.h"

#include <sodium.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/status.h"
#include "query/governance/receipts.h"
#include "query/mcp/actions/action.h"
#include "query/mcp/actions/gates.h"
#include "query/mcp/command_tools.h"
#include "query/mcp/server.h"

namespace sensorium::cli {
namespace {

void Warn(const std::string& message) {
  std::fprintf(stderr, "warning: %s\n", text::Printable(message).c_str());
}

absl::StatusOr<mcp::Limits> LimitsFrom(const std::string& flag, const std::string& seconds,
                                       int64_t max_output) {
  mcp::Limits limits{0, flag, static_cast<size_t>(max_output)};
  if (absl::SimpleAtod(seconds, &limits.seconds) && std::isfinite(limits.seconds) &&
      limits.seconds > 0) {
    return limits;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " takes a positive number of seconds, not '", seconds, "'"));
}

absl::StatusOr<mcp::Settings> SettingsOf(const ServeRequest& request) {
  SENSORIUM_TRY(query::CheckAtLeast("--max-output", request.max_output, mcp::kLeastBodyBytes));
  SENSORIUM_ASSIGN(const mcp::Limits query,
                   LimitsFrom("--timeout", request.timeout.value_or("60"), request.max_output));
  SENSORIUM_ASSIGN(
      const mcp::Limits run,
      LimitsFrom("--run-timeout", request.run_timeout.value_or("600"), request.max_output));
  if (request.allow_run && (request.actions || request.ask)) {
    return absl::InvalidArgumentError(
        "--allow-run allows every command, so it cannot be combined with --actions or --ask");
  }
  if (request.store) {
    if (request.store->empty()) return absl::InvalidArgumentError("--store needs a directory");
    setenv("SENSORIUM_DIR", request.store->c_str(), 1);
  }
  // A relative one would name another store for a child in another directory.
  const trace::Store store(Normalized(trace::Store::DefaultRoot()));
  if (std::getenv("SENSORIUM_DIR") != nullptr) setenv("SENSORIUM_DIR", store.root().c_str(), 1);
  return mcp::Settings{store, query, run};
}

}  // namespace

query::Signature ServeRequest::Describe() {
  return {"mcp",
          "Serve these commands to a coding agent, as a Model Context Protocol server on stdio",
          {{"--allow-run", &allow_run, "Let the agent run and record any command"},
           {"--actions", &actions, "Let it run only the commands in this catalog", "FILE"},
           {"--ask", &ask, "Ask the person about any other command"},
           {"--store", &store, "The store, in place of SENSORIUM_DIR", "DIR"},
           {"--max-output", &max_output, "The cap on a result's body, at least 4096", "BYTES"},
           {"--timeout", &timeout, "The limit for a query (default 60)", "SECONDS"},
           {"--run-timeout", &run_timeout, "The limit for a recording (default 600)", "SECONDS"}},
          {"sensorium mcp", "sensorium mcp --actions sensorium-actions.json --ask"},
          query::Effect::kManages};
}

absl::Status ServeRequest::Run(const std::vector<query::Signature>& commands,
                               bool writes_receipts) const {
  SENSORIUM_ASSIGN(const mcp::Settings settings, SettingsOf(*this));
  SENSORIUM_ASSIGN(
      std::vector<governance::Action> catalog,
      actions ? governance::ReadActionCatalog(*actions) : std::vector<governance::Action>());
  if (sodium_init() < 0) return absl::InternalError("libsodium could not start");
  if (!writes_receipts && (actions || ask)) {
    Warn("SENSORIUM_NO_INVOCATION_LOG is set, so no receipts are written");
  }

  const mcp::Audit audit([&](const Json& line) {
    if (!writes_receipts) return;
    const absl::Status written = governance::AppendReceipt(settings.store, DumpAsciiJson(line));
    if (!written.ok()) Warn(absl::StrCat("the audit file: ", written.message()));
  });
  governance::Gates gates(std::move(catalog), settings);
  std::vector<mcp::Tool> tools = mcp::CommandTools(commands, query::Effect::kReads, settings);
  for (const mcp::Tool& rerun : mcp::CommandTools(commands, query::Effect::kExecutes, settings)) {
    if (allow_run) tools.push_back(rerun);
    if (actions) tools.push_back(gates.ForActionsOnly(rerun));
  }
  if (allow_run) tools.push_back(mcp::RecordTool(settings));
  if (ask) tools.push_back(gates.BehindConsent(mcp::RecordTool(settings)));
  if (actions) tools.insert(tools.end(), {gates.ActionsTool(), gates.ActTool()});
  mcp::Serve(std::move(tools), audit);
  return absl::OkStatus();
}

}  // namespace sensorium::cli
