#include "query/experiment/held_test.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "query/base/status.h"
#include "rt/abi/experiment.h"

namespace sensorium::experiment {
namespace {

constexpr char kDriverLog[] = "driver.log";

std::optional<TestCommand> ReadTestCommand(const fs::path& path) {
  const std::vector<std::string> words = absl::StrSplit(ReadFile(path).value_or(""), '\0');
  constexpr size_t kHead = 3;
  size_t count = 0;
  if (words.size() <= kHead || !absl::SimpleAtoi(words[2], &count) || kHead + count >= words.size())
    return std::nullopt;
  TestCommand test;
  const auto variables = words.begin() + static_cast<std::ptrdiff_t>(kHead + count);
  test.command = {.arguments = {words.begin() + kHead, variables}, .directory = words[1]};
  for (const std::string& own : ChangedEnvironment({}))
    test.command.environment[own.substr(0, own.find('='))] = std::nullopt;
  for (auto word = variables; word != words.end(); ++word) {
    if (const size_t equals = word->find('='); equals != std::string::npos)
      test.command.environment[word->substr(0, equals)] = word->substr(equals + 1);
  }
  test.command.environment[abi::kHandOverVariable] = std::nullopt;
  if (const std::string control = ReadFile(words[0]).value_or("");
      control.size() == sizeof test.control) {
    std::memcpy(&test.control, control.data(), control.size());
  }
  return test;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HeldTest>> HeldTest::Start(Command driver,
                                                          const std::string& test_name,
                                                          const fs::path& directory) {
  SENSORIUM_TRY(CreateDirectories(directory, kPrivateDirectory));
  SENSORIUM_TRY(ReplaceFile(directory / abi::kWantedTestFile, test_name));
  std::unique_ptr<HeldTest> held(new HeldTest(directory));
  held->lock_ = LockDirectory(directory);
  const UniqueFd log(
      open((directory / kDriverLog).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, kPrivateFile));
  driver.environment[abi::kHandOverVariable] = directory;
  driver.environment["SENSORIUM_DIR"] = directory / "store";
  SENSORIUM_ASSIGN(held->driver_, StartCommand(driver, log.get(), log.get()));
  held->AwaitTest();
  if (std::optional<TestCommand>& test = held->test_)
    test->rule = PassRule::Of(ReadFile(directory / abi::kTestListFile).value_or(""), test_name);
  return held;
}

void HeldTest::AwaitTest() {
  const fs::path handed_over = directory_ / abi::kTestCommandFile;
  for (bool is_stopping = false; !Exists(handed_over);) {
    if (waitpid(driver_, nullptr, WNOHANG) != 0) {
      driver_ = 0;
      return;
    }
    if (InterruptSignal() != 0 && !std::exchange(is_stopping, true)) kill(driver_, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  test_ = ReadTestCommand(handed_over);
  RemoveAll(handed_over).IgnoreError();  // Its variables may hold secrets.
}

HeldTest::~HeldTest() {
  lock_.Reset();
  while (driver_ != 0 && waitpid(driver_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::string HeldTest::DriverOutput() const {
  return ReadFile(directory_ / kDriverLog).value_or("");
}

}  // namespace sensorium::experiment
