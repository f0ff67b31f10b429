#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <memory>

#include "query/base/escape.h"
#include "query/base/json_value.h"
#include "query/base/process.h"
#include "query/base/quantity.h"
#include "query/base/status.h"
#include "query/cli/arguments.h"
#include "query/cli/serve.h"
#include "query/cli/terminal.h"
#include "query/commands/all.h"
#include "query/dap/server.h"
#include "query/format/json_document.h"
#include "query/trace/error_kinds.h"
#include "query/trace/redact/redaction.h"
#include "query/trace/store/leftovers.h"

namespace sensorium::cli {
namespace {

constexpr int kWrongCall = static_cast<int>(query::ExitStatus::kWrongCall);

void Print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void Complain(const char* prefix, const absl::Status& status) {
  std::fprintf(stderr, "%s%s\n", ForReader(STDERR_FILENO, prefix).c_str(),
               text::Printable(std::string(status.message())).c_str());
}

bool LogsAreDisabled() {
  const std::string setting = GetEnvironment("SENSORIUM_NO_INVOCATION_LOG");
  return !setting.empty() && setting != "0";
}

// Appends one line to the store's invocations.jsonl. `outcome` is the command's error, if any.
absl::Status LogInvocation(const trace::Store& store, const std::vector<std::string>& arguments,
                           int exit_status, const absl::Status& outcome) {
  if (LogsAreDisabled()) return absl::OkStatus();
  const std::optional<std::string> error = trace::ErrorKind(outcome);
  const OrderedJson entry = {
      {"utc", UtcNow()},
      // Searching for a secret, to check that it was withheld, must not put it in the store.
      {"argv", trace::RedactedForLog(arguments)},
      {"exit", exit_status},
      {"error", error ? OrderedJson(*error) : OrderedJson()}};
  SENSORIUM_TRY(CreateDirectories(store.root(), kPrivateDirectory));
  return AppendToFile(store.root() / "invocations.jsonl", DumpJson(entry) + "\n");
}

// With --json, standard output has a document whatever happens.
int Fail(const std::string& command, bool as_json, const absl::Status& error) {
  if (as_json) Print(query::ErrorDocument(command, error));
  Complain("error: ", error);
  return kWrongCall;
}

absl::StatusOr<int> PrintAnswer(const query::Command& command, const std::string& name,
                                bool as_json, const trace::Store& store) try {
  const auto print = [&](const query::Answer& answer) {
    const int exit_status = static_cast<int>(answer.status());
    const auto walk = [&answer](query::JsonOutput& output) { answer.Walk(output); };
    Print(as_json ? query::AnswerDocument(name, exit_status, walk)
                  : ForReader(STDOUT_FILENO, answer.Text(), answer.SourceDirectory()));
    const std::string notice = answer.Notice();
    if (!notice.empty()) std::fprintf(stderr, "%s\n", notice.c_str());
    return exit_status;
  };
  SENSORIUM_ASSIGN(const std::unique_ptr<query::Answer> answer, command.Run(store, print));
  return print(*answer);
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

int Dispatch(const query::Command& command, const std::string& name, bool as_json,
             const std::vector<std::string>& arguments) {
  const trace::Store store(trace::Store::DefaultRoot());
  const absl::StatusOr<int> answered = PrintAnswer(command, name, as_json, store);
  const int exit_status = answered.ok() ? *answered : Fail(name, as_json, answered.status());
  if (const std::optional<std::string> note = trace::NoteOnLeftoverSpools(store))
    std::fprintf(stderr, "%s\n", text::Printable(*note).c_str());
  const absl::Status logged = LogInvocation(store, arguments, exit_status, answered.status());
  if (!logged.ok()) Complain("warning: the invocation log was not written: ", logged);
  return exit_status;
}

std::string Schema(const std::vector<std::unique_ptr<query::Command>>& commands) {
  std::vector<query::CommandType> types;
  for (const auto& command : commands) {
    types.push_back({command->Describe().name,
                     [&command](query::JsonOutput& output) { command->WalkAnswerType(output); }});
  }
  return query::SchemaDocument(types);
}

// For a command line that could not be parsed.
bool SeemsToWantJson(const std::vector<std::string>& arguments) {
  const auto flags_end = std::ranges::find(arguments, "--");
  return std::find(arguments.begin(), flags_end, "--json") != flags_end;
}

int Main(const std::vector<std::string>& arguments) {
  const std::vector<std::unique_ptr<query::Command>> commands = query::AllCommands();
  bool as_json = false;
  std::vector<query::Signature> signatures;
  for (const auto& command : commands) {
    signatures.push_back(command->Describe());
    signatures.back().parameters.push_back(
        {.name = "--json",
         .target = &as_json,
         .help = "Print the answer as JSON; `sensorium --schema` describes it",
         .command_line_only = true});
  }
  ServeRequest serve;
  signatures.push_back(serve.Describe());
  signatures.push_back(dap::Describe());

  const absl::StatusOr<ParsedArguments> parsed = ParseArguments(arguments, signatures);
  if (!parsed.ok()) return Fail("", SeemsToWantJson(arguments), parsed.status());
  if (parsed->command == commands.size()) {
    const absl::Status served = serve.Run(signatures, /*writes_receipts=*/!LogsAreDisabled());
    return served.ok() ? 0 : Fail("", /*as_json=*/false, served);
  }
  if (parsed->command == commands.size() + 1) {
    dap::Serve(trace::Store(trace::Store::DefaultRoot()));
    return 0;
  }
  if (const std::optional<size_t> index = parsed->command) {
    return Dispatch(*commands[*index], signatures[*index].name, as_json, arguments);
  }
  Print(parsed->wants_schema ? Schema(commands) : parsed->text);
  return 0;
}

}  // namespace
}  // namespace sensorium::cli

int main(int argc, char** argv) {
  // `sensorium tree last | head` is no failure, and still belongs in the log. Not SIG_IGN, which
  // the programs that we start would inherit.
  std::signal(SIGPIPE, [](int) {});
  try {
    return sensorium::cli::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return sensorium::cli::kWrongCall;
  }
}
