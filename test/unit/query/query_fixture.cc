#include "test/unit/query/query_fixture.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "query/base/escape.h"
#include "query/trace/sqlite.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using testing::Field;

fs::path NewDirectory() {
  std::string name = fs::temp_directory_path() / "query_test.XXXXXX";
  if (mkdtemp(name.data()) == nullptr) std::abort();
  return name;
}

}  // namespace

std::string Reply::Continuation() const {
  const std::string lead = "continue with: ";
  const size_t found = out.rfind(lead);
  if (found == std::string::npos) return "";
  const size_t start = found + lead.size();
  return out.substr(start, out.find('\n', start) - start);
}

std::ostream& operator<<(std::ostream& stream, const Reply& reply) {
  return stream << "exit " << reply.exit_status << "\n" << reply.out << reply.err;
}

testing::Matcher<Reply> Answers(int exit_status, const std::string& text) {
  return AllOf(Field(&Reply::exit_status, exit_status), Field(&Reply::out, HasSubstr(text)));
}

testing::Matcher<Reply> Refuses(const std::string& text) {
  return AllOf(
      Field(&Reply::exit_status, 2), Field(&Reply::out, ""),
      Field(&Reply::err, AllOf(testing::MatchesRegex("error: [^\n]*\n"), HasSubstr(text))));
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

int CountOf(const std::string& text, const std::string& piece) {
  int count = 0;
  for (size_t at = text.find(piece); at != std::string::npos; at = text.find(piece, at + 1))
    ++count;
  return count;
}

QueryTest::QueryTest() : directory_(NewDirectory()), store_(directory_ / "store") {}

QueryTest::~QueryTest() {
  std::error_code ignored;
  fs::remove_all(directory_, ignored);
}

TraceBuilder QueryTest::NewTrace(const std::string& run_id) const {
  EXPECT_EQ(store_.PrepareForWriting(), absl::OkStatus());
  return TraceBuilder(store_.TracePath(run_id));
}

void QueryTest::RecordSuite() const {
  TraceBuilder trace = NewTrace();
  trace.Call("main");
  trace.BeginCase("Bulk.Passes").Call("bulk").Leaf("mix", 1).Gap("mix", 500).Leaf("mix", 2);
  trace.Return().EndCase("passed");
  trace.BeginCase("Late.Fails").Call("late").OnThread(2).Leaf("work", 7).OnThread(1);
  trace.Leaf("mix", 3).FailAssertion("expected 5\ngot 4", 31).Return().EndCase("failed");
  trace.Leaf("report", 9).Return(Result(Num(1))).Meta("exit_status", 1).Finish();
}

Reply QueryTest::Shell(const std::string& line) const {
  const fs::path out = directory_ / "stdout";
  const fs::path err = directory_ / "stderr";
  const std::string programs = fs::path(SENSORIUM_PROGRAM).parent_path();
  const std::string command = text::ShellCommand(
      {"env", "-u", "SENSORIUM_NO_INVOCATION_LOG", "SENSORIUM_DIR=" + store_.root().string(),
       "bash", "-c", "PATH=" + text::ShellWord(programs) + ":$PATH; " + line});
  // NOLINTNEXTLINE(bugprone-command-processor): a shell is what reads these lines for users.
  const int status = std::system(
      (command + " >" + text::ShellWord(out.string()) + " 2>" + text::ShellWord(err.string()))
          .c_str());
  return {WEXITSTATUS(status), ReadFile(out), ReadFile(err)};
}

void QueryTest::Tamper(const std::string& sql) const {
  trace::Database database(store_.TracePath(kRun), trace::Database::Mode::kWrite);
  database.Execute(sql);
  ASSERT_EQ(database.status(), absl::OkStatus());
}

}  // namespace sensorium::test
