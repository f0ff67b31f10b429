#include "tools/cmake-sensorium/convert/retention/focus_cut.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sensorium::convert {
namespace {

using testing::ElementsAre;

// Their rows are 100, 101 and so on, which tells them apart.
std::vector<abi::FocusChunk> Chunks(uint64_t count) {
  std::vector<abi::FocusChunk> chunks;
  while (chunks.size() < count) chunks.push_back({.rows = 100 + chunks.size()});
  return chunks;
}

std::vector<uint64_t> Rows(const std::vector<abi::FocusChunk>& chunks) {
  std::vector<uint64_t> rows;
  for (const abi::FocusChunk& chunk : chunks) rows.push_back(chunk.rows);
  return rows;
}

TEST(FocusCutTest, KeepsTheLastChunksAndTheFirstAndAnyBeforeAFailure) {
  std::vector<abi::FocusChunk> chunks = Chunks(10);
  chunks[4].claim = abi::ChunkClaim::kEvidence;
  MakeFocusCut({{{&chunks, false}}}, 450, INT64_MAX);
  EXPECT_THAT(Rows(chunks), ElementsAre(100, 104, 108, 109));
}

TEST(FocusCutTest, AProcessThatFailedComesBeforeOneThatPassed) {
  std::vector<abi::FocusChunk> passed = Chunks(3);
  std::vector<abi::FocusChunk> failed = Chunks(3);
  MakeFocusCut({{{&passed, false}, {&failed, true}}}, 450, INT64_MAX);
  EXPECT_THAT(Rows(failed), ElementsAre(100, 101, 102));
  EXPECT_THAT(Rows(passed), ElementsAre(102));
}

TEST(FocusCutTest, TheEndOfAFailedProcessStaysWhateverTheLimits) {
  std::vector<abi::FocusChunk> chunks = Chunks(5);
  MakeFocusCut({{{&chunks, true}}}, UINT64_MAX, 0);
  EXPECT_THAT(Rows(chunks), ElementsAre(103, 104));
}

}  // namespace
}  // namespace sensorium::convert
