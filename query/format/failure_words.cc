#include "query/format/failure_words.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "query/format/answer_text.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

using FailureKind = trace::Failure::Kind;

constexpr size_t kLongestText = 200;

std::string WhatHappened(const trace::Failure& failure, const Process& process) {
  std::string text = OneLine(failure.text, kLongestText);
  switch (failure.kind) {
    case FailureKind::kAssertion:
      return IsFailedCheck(failure) ? "assertion" : text;
    case FailureKind::kKilled:
      return process.ctest_verdict == "timeout" ? "timeout; ctest killed it" : text;
    case FailureKind::kExit:
      return text == "exit 0" && process.ctest_verdict == "failed"
                 ? "ctest's verdict, despite exit 0"
                 : text;
    case FailureKind::kFatal:
    case FailureKind::kUnwound:
      return text;
    case FailureKind::kSnapshot:
      return "still running";
    case FailureKind::kVerdict:
      break;
  }
  if (process.untraced) {
    if (process.ctest_verdict == "timeout") return "timeout; ctest killed it";
    return process.exit_status.value_or(0) != 0 || process.exit_signal ? "exit " + ExitText(process)
                                                                       : "ctest's verdict";
  }
  return text.empty() ? "by its verdict; no failed assertion or ending is on record" : text;
}

std::string NameOfUnit(const FailedTest& test, const Process& process) {
  if (test.name) return *test.name;
  const std::string rank = process.mpi_rank ? absl::StrCat(" (rank ", *process.mpi_rank, ")") : "";
  if (test.task) return test.task->name + rank;
  const std::string program =
      process.argv.empty() ? "?" : std::filesystem::path(process.argv.front()).filename().string();
  return (process.parent_run ? program + " (a child process)"
                             : process.ctest_test.value_or(program)) +
         rank;
}

}  // namespace

bool IsFailedCheck(const trace::Failure& failure) {
  return failure.kind == FailureKind::kAssertion &&
         !failure.text.starts_with("the test function was left by ");
}

std::string TestName(const FailedTest& test, const Process& process) {
  const std::string name = NameOfUnit(test, process);
  return test.failure.title ? absl::StrCat(*test.failure.title, " (in ", name, ")") : name;
}

std::string LineAfterFile(std::optional<int64_t> line, bool is_only_last) {
  if (line.value_or(0) <= 0) return "";
  return absl::StrCat(":", line.value_or(0), is_only_last ? " (last recorded line)" : "");
}

std::string FailureHeadline(const trace::Failure& failure, const Process& process) {
  std::string headline = WhatHappened(failure, process);
  if (failure.file) absl::StrAppend(&headline, " at ", *failure.file);
  if (failure.file) headline += LineAfterFile(failure.line, failure.HasOnlyLastLine());
  return headline;
}

std::string FailureInOneLine(const trace::Failure& failure, const Process& process) {
  const bool has_text = IsFailedCheck(failure) && !failure.text.empty();
  return absl::StrCat(FailureHeadline(failure, process),
                      has_text ? ": " + OneLine(failure.text, kLongestText) : "");
}

}  // namespace sensorium::query
