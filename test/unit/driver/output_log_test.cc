#include "tools/cmake-sensorium/records/output_log.h"

#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

using convert::OutputLog;
using convert::OutputLogWriter;
using convert::OutputStream;
using convert::ReadOutputLog;

using OutputLogTest = WorkspaceTest;

std::string Joined(const OutputLog& log) {
  std::string text;
  for (const convert::OutputChunk& chunk : log.chunks) text += chunk.data;
  return text;
}

TEST_F(OutputLogTest, KeepsStreamsAndOrderWithoutBeingClosed) {
  OutputLogWriter writer(root_, 4096);
  writer.Append(OutputStream::kStdout, std::string("a\0b", 3));
  writer.Append(OutputStream::kStderr, "oops");
  const OutputLog log = ReadOutputLog(root_).value();
  ASSERT_EQ(log.chunks.size(), 2);
  EXPECT_EQ(log.chunks[0].stream, "stdout");
  EXPECT_EQ(log.chunks[0].data, std::string("a\0b", 3));
  EXPECT_EQ(log.chunks[1].stream, "stderr");
  EXPECT_LE(log.chunks[0].monotonic_ns, log.chunks[1].monotonic_ns);
  EXPECT_EQ(log.dropped_bytes, 0);
  EXPECT_EQ(fs::status(root_ / "output").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(OutputLogTest, KeepsTheStartAndTheEndAndCountsTheRest) {
  constexpr uint64_t kLimit = 3000;
  OutputLogWriter writer(root_, kLimit);
  std::string all;
  for (int i = 0; i < 400; ++i) {
    const std::string line = std::to_string(i) + std::string(i * 37 % 1500, '.') + "\n";
    writer.Append(OutputStream::kMerged, line);
    all += line;
    const OutputLog log = ReadOutputLog(root_).value();
    const std::string kept = Joined(log);
    ASSERT_EQ(kept.size() + log.dropped_bytes, all.size());
    const size_t edge = std::min<size_t>(all.size(), 500);
    ASSERT_TRUE(kept.starts_with(all.substr(0, edge)));
    ASSERT_TRUE(kept.ends_with(all.substr(all.size() - edge)));
  }
  EXPECT_LE(fs::file_size(root_ / "output"), kLimit + 16);
}

TEST_F(OutputLogTest, ReadsUpToACut) {
  OutputLogWriter(root_, 4096).Append(OutputStream::kStdout, "0123456789");
  fs::resize_file(root_ / "output", ReadFile(root_ / "output").value_or("").find("456"));
  EXPECT_EQ(Joined(ReadOutputLog(root_).value()), "0123");
}

TEST_F(OutputLogTest, AMissingLogIsEmptyAndAForeignFileIsRefused) {
  OutputLogWriter(root_ / "nowhere", 4096).Append(OutputStream::kStdout, "lost");
  EXPECT_THAT(ReadOutputLog(root_ / "nowhere").value().chunks, IsEmpty());
  Write("output", "this was never an output log");
  EXPECT_FALSE(ReadOutputLog(source_).ok());
}

}  // namespace
}  // namespace sensorium::driver
