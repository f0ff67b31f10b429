#include "tools/cmake-sensorium/shadow/flag_checker.h"

#include <unistd.h>

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/digest.h"

namespace sensorium::driver {
namespace {

constexpr char kAccepted[] = "accepted\n";
constexpr char kRejected[] = "rejected\n";

}  // namespace

fs::path FlagChecker::CacheFileFor(Language language, const std::string& flag) const {
  return cache_ / Digest().Add(language == Language::kC ? "c" : "c++").Add(flag).Hex();
}

FlagChecker::Answer FlagChecker::Ask(Language language, const Arguments& flags) const {
  // Flags such as --coverage leave files beside the object.
  const fs::path scratch = cache_ / absl::StrCat("scratch-", getpid());
  if (!CreateDirectories(scratch).ok() ||
      !UpdateFile(scratch / "source", "typedef int t;\n").ok()) {
    return Answer::kNoAnswer;
  }
  Arguments arguments = {clang_};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.insert(arguments.end(),
                   {"-Wno-error", "-Werror=unknown-warning-option",
                    "-Werror=invalid-command-line-argument", "-Wno-unused-command-line-argument",
                    "-x", language == Language::kC ? "c" : "c++", "-c", "source", "-o", "object"});
  const absl::StatusOr<CapturedOutput> output = CaptureOutput({arguments, scratch});
  RemoveAll(scratch).IgnoreError();
  if (!output.ok() || output->status.signal != 0) return Answer::kNoAnswer;
  if (output->status.ok()) return Answer::kAccepted;
  // As -fcoverage-mapping does without -fprofile-instr-generate; or it names a file, relative to
  // a directory other than this one.
  const bool incomplete = absl::StrContains(output->text, "only allowed with") ||
                          absl::StrContains(output->text, "o such file or directory");
  return incomplete ? Answer::kNeedsAnotherFlag : Answer::kRejected;
}

std::set<std::string> FlagChecker::Rejected(Language language,
                                            const std::set<std::string>& flags) const {
  std::set<std::string> rejected;
  Arguments unknown;
  for (const std::string& flag : flags) {
    const std::optional<std::string> note = ReadFile(CacheFileFor(language, flag));
    if (!note) unknown.push_back(flag);
    if (note == kRejected) rejected.insert(flag);
  }
  // Most flags are fine, so one question usually settles them all. -w would hide the complaints,
  // and of several -std= flags Clang reads only the last.
  const auto hides_or_is_hidden = [](const std::string& flag) {
    return flag == "-w" || flag == "-Wno-everything" || absl::StrContains(flag, '=');
  };
  Arguments together = unknown;
  std::erase_if(together, hides_or_is_hidden);
  const bool all_accepted = together.size() > 1 && Ask(language, together) == Answer::kAccepted;
  for (const std::string& flag : unknown) {
    const Answer answer =
        all_accepted && !hides_or_is_hidden(flag) ? Answer::kAccepted : Ask(language, {flag});
    if (answer == Answer::kNoAnswer) continue;
    if (answer == Answer::kRejected) rejected.insert(flag);
    UpdateFile(CacheFileFor(language, flag), answer == Answer::kRejected ? kRejected : kAccepted)
        .IgnoreError();
  }
  return rejected;
}

}  // namespace sensorium::driver
