#include "query/render/failure_words.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "query/render/page.h"
#include "query/render/rows.h"

namespace sensorium::render {
namespace {

using Kind = trace::Failure::Kind;

constexpr size_t kLongestText = 200;

std::string WhatHappened(const trace::Failure& failure, const query::Process& process) {
  std::string text = OneLine(failure.text, kLongestText);
  switch (failure.kind) {
    case Kind::kAssertion:
      return IsFailedCheck(failure) ? "assertion" : text;
    case Kind::kKilled:
      return process.test_verdict == "timeout" ? "timeout; ctest killed it" : text;
    case Kind::kExit:
      return text == "exit 0" && process.test_verdict == "failed"
                 ? "ctest's verdict, despite exit 0"
                 : text;
    case Kind::kFatal:
    case Kind::kUnwound:
      return text;
    case Kind::kSnapshot:
      return "still running";
    case Kind::kVerdict:
      break;
  }
  if (process.untraced) {
    if (process.test_verdict == "timeout") return "timeout; ctest killed it";
    return process.exit_status.value_or(0) != 0 || process.exit_signal ? "exit " + ExitText(process)
                                                                       : "ctest's verdict";
  }
  return text.empty() ? "by its verdict; no failed assertion or ending is on record" : text;
}

}  // namespace

bool IsFailedCheck(const trace::Failure& failure) {
  return failure.kind == Kind::kAssertion &&
         !failure.text.starts_with("the test function was left by ");
}

std::string TestName(const query::FailedTest& test, const query::Process& process) {
  if (test.name) return *test.name;
  const std::string rank = process.mpi_rank ? absl::StrCat(" (rank ", *process.mpi_rank, ")") : "";
  if (test.task) return test.task->name + rank;
  const std::string program =
      process.argv.empty() ? "?" : std::filesystem::path(process.argv.front()).filename().string();
  return (process.parent_run ? program + " (a child process)" : process.test.value_or(program)) +
         rank;
}

std::string FailureHeadline(const trace::Failure& failure, const query::Process& process) {
  std::string headline = WhatHappened(failure, process);
  if (failure.file) absl::StrAppend(&headline, " at ", *failure.file);
  if (failure.file && failure.line > 0) absl::StrAppend(&headline, ":", failure.line.value_or(0));
  return headline;
}

std::string FailureSummary(const trace::Failure& failure, const query::Process& process) {
  const bool has_text = IsFailedCheck(failure) && !failure.text.empty();
  return absl::StrCat(FailureHeadline(failure, process),
                      has_text ? ": " + OneLine(failure.text, kLongestText) : "");
}

}  // namespace sensorium::render
