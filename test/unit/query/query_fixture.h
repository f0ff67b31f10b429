#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <ostream>
#include <string>

#include "query/trace/store/store.h"
#include "test/unit/query/trace_builder.h"

namespace sensorium::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline constexpr char kRun[] = "20300102-030405-a1b2c3";

struct Reply {
  // The command after the last `continue with:`.
  std::string Continuation() const;

  int exit_status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Reply& reply);

// The exit status, and text anywhere on standard output.
testing::Matcher<Reply> Answers(int exit_status, const std::string& text = "");

// Exit 2, nothing on standard output, and one `error:` line that holds the text.
testing::Matcher<Reply> Refuses(const std::string& text);

std::string ReadFile(const std::filesystem::path& path);
int CountOf(const std::string& text, const std::string& piece);

// Gives each test a store of its own and puts questions to the real program.
class QueryTest : public testing::Test {
 protected:
  QueryTest();
  ~QueryTest() override;

  TraceBuilder NewTrace(const std::string& run_id = kRun) const;

  // Two cases under `main`. The first passes and has a gap; the second fails, and starts a thread.
  void RecordSuite() const;

  // `sensorium ARGUMENTS`, and any line, through a shell.
  Reply Ask(const std::string& arguments) const { return Shell("sensorium " + arguments); }
  Reply Shell(const std::string& line) const;

  // Runs SQL on the trace kRun.
  void Tamper(const std::string& sql) const;

  const std::filesystem::path directory_;
  const trace::Store store_;
};

}  // namespace sensorium::test
