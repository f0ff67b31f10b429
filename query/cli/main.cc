#include <csignal>
#include <cstdio>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "query/catalog/catalog.h"
#include "query/cli/arguments.h"
#include "query/cli/invocation_log.h"
#include "query/cli/serve.h"
#include "query/text/escape.h"

namespace sensorium::cli {
namespace {

constexpr int kWrongCall = static_cast<int>(query::ExitStatus::kWrongCall);

void Print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void Complain(const char* prefix, const absl::Status& status) {
  std::fprintf(stderr, "%s%s\n", prefix, text::Printable(std::string(status.message())).c_str());
}

int Dispatch(const query::Command& command, const std::vector<std::string>& arguments) {
  const trace::Store store(trace::Store::DefaultRoot());
  const absl::StatusOr<std::unique_ptr<query::Answer>> answer = command.Run(store);
  int exit_status = kWrongCall;
  if (answer.ok()) {
    exit_status = static_cast<int>((*answer)->status());
    Print((*answer)->Text());
  } else {
    Complain("error: ", answer.status());
  }
  const absl::Status logged = LogInvocation(store, arguments, exit_status, answer.status());
  if (!logged.ok()) Complain("warning: the invocation log was not written: ", logged);
  return exit_status;
}

int Main(const std::vector<std::string>& arguments) {
  const std::vector<std::unique_ptr<query::Command>> commands = query::AllCommands();
  std::vector<query::Signature> signatures;
  signatures.reserve(commands.size());
  for (const auto& command : commands) signatures.push_back(command->Describe());
  ServeRequest serve;
  signatures.push_back(serve.Describe());

  const absl::StatusOr<ParsedArguments> parsed = ParseArguments(arguments, signatures);
  if (!parsed.ok()) {
    Complain("error: ", parsed.status());
    return kWrongCall;
  }
  if (parsed->command == commands.size()) {
    const absl::Status served = serve.Run(signatures);
    if (!served.ok()) Complain("error: ", served);
    return served.ok() ? 0 : kWrongCall;
  }
  if (const std::optional<size_t> index = parsed->command) {
    return Dispatch(*commands[*index], arguments);
  }
  Print(parsed->text);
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
