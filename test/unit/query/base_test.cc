#include <sys/stat.h>

#include <random>

#include "query/base/digest.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/base/json_value.h"
#include "query/base/json_writer.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "query/base/utf8.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

using testing::ElementsAre;

std::string Rewritten(std::string_view json) { return ToJson(JsonReader().Parse(json)); }

TEST(JsonTest, NumbersKeepTheirText) {
  const std::string json = "[340282366920938463463374607431768211455,1.50,-0,NaN,-Infinity," +
                           std::string(400, '9') + "]";
  EXPECT_EQ(Rewritten(json), json);
}

TEST(JsonTest, LoneSurrogatesAreWrittenBackAndPairsAreJoined) {
  EXPECT_EQ(Rewritten(R"({"\udc80": "\ud800x\ud83d\ude00"})"), R"({"\udc80":"\ud800x😀"})");
}

TEST(JsonTest, DamagedOrTooDeepTextIsAbsent) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  JsonReader reader;
  EXPECT_TRUE(reader.Parse(nested(JsonReader::kMaxNesting)).IsPresent());
  for (const std::string& json : {nested(JsonReader::kMaxNesting + 1), nested(1'000'000),
                                  std::string(), std::string(R"({"a":)"), std::string("1 2")}) {
    EXPECT_FALSE(reader.Parse(json).IsPresent()) << json.substr(0, 20);
  }
}

TEST(JsonTest, WhatIsMissingOrOfAnotherTypeReadsAsNothing) {
  JsonReader reader;
  const JsonNode& root = reader.Parse(R"({"list": [{"a": [1]}, "7", 7, 7.5], "no": false})");
  EXPECT_EQ(root["list"].At(1).Int(), std::nullopt);
  EXPECT_EQ(root["list"].At(2).Int(), 7);
  EXPECT_EQ(root["list"].At(2).Text(), std::nullopt);
  EXPECT_EQ(root["list"].At(3).Int(), std::nullopt);
  EXPECT_EQ(root["no"].Bool(), false);
  EXPECT_FALSE(root["list"].At(4)["a"].IsPresent());
  EXPECT_FALSE(root["a"].IsPresent());
}

TEST(JsonTest, EachStyleOfStringSpellsOddCharactersItsOwnWay) {
  const std::string text = "\"é\x1b\x7f😀";
  EXPECT_EQ(ToJson(text), "\"\\\"é\\u001b\x7f😀\"");
  EXPECT_EQ(ToJson(text, JsonStrings::kAscii), R"("\"\u00e9\u001b\u007f\ud83d\ude00")");
  EXPECT_EQ(ToJson(text, JsonStrings::kPrintable), R"("\"é\\x1b\\x7f😀")");
}

// nlohmann's JSON is the second opinion.
TEST(JsonTest, AnyBytesSurviveWritingAndAgreeWithAnotherWriter) {
  const std::vector<std::string> pieces = {"a",  "\"",   "\\",   "\n",   {'\0'}, "\x7f", "é",
                                           "😀", "\xed", "\xa0", "\x80", "\xff", "\xf0", "\xc0"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes;
    while (random() % 6 != 0) bytes += pieces[random() % pieces.size()];
    ASSERT_EQ(JsonReader().Parse(ToJson(bytes)).Text(), bytes);
    ASSERT_EQ(ToJson(AsDumped(bytes), JsonStrings::kAscii), DumpAsciiJson(Json(bytes)));
    ASSERT_EQ(IsUtf8(bytes), Json::parse(DumpJson(Json(bytes))) == bytes);
    ASSERT_TRUE(Json::accept(ToJson(bytes, JsonStrings::kPrintable)));
    ASSERT_TRUE(IsUtf8(Escaped(bytes)));
  }
}

TEST(Utf8Test, LoneSurrogateIsNotValidButIsShownAsOneCharacter) {
  EXPECT_EQ(AsUtf8("\xed\xa0\x80\\"), R"(\xed\xa0\x80\\)");
  EXPECT_EQ(text::Printable("\xed\xa0\x80\xed"), R"(\ud800\xed)");
}

TEST(QuotingTest, OnlyWordsForCompilersKeepBackslashesOutsideQuotes) {
  EXPECT_EQ(text::ShellWord(R"(a\b's)"), R"('a\b'\''s')");
  EXPECT_EQ(QuoteWord(R"(a\b)"), R"('a'\\'b')");
  EXPECT_EQ(text::ShellWord("a\nb"), R"($'a\nb')");
}

TEST(DigestTest, PiecesAreKeptApart) {
  EXPECT_NE(Digest().Add("ab").Add("c").Hex(), Digest().Add("a").Add("bc").Hex());
  EXPECT_EQ(Digest(32).AddBytes("ab").AddBytes("c").Hex(),
            "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
}

absl::StatusOr<int> Sum(const absl::StatusOr<int>& left, const absl::StatusOr<int>& right) {
  SENSORIUM_ASSIGN(const int first, left);
  SENSORIUM_ASSIGN(const int second, right);
  return first + second;
}

TEST(StatusTest, AssignReturnsTheFirstError) {
  EXPECT_EQ(Sum(1, 2).value_or(0), 3);
  EXPECT_EQ(Sum(absl::NotFoundError("a"), absl::NotFoundError("b")).status().message(), "a");
}

class FilesTest : public QueryTest {
 protected:
  const fs::path path_ = directory_ / "file";
};

TEST_F(FilesTest, TemporaryFileLeavesNoTraceUntilItIsPutInPlace) {
  ASSERT_EQ(ReplaceFile(path_, "old"), absl::OkStatus());
  TemporaryFile(path_).Write("abandoned");
  {
    TemporaryFile late(path_);
    late.Write("late");
    late.PutInPlaceIfFirst();
    EXPECT_EQ(late.status(), absl::OkStatus());
  }
  EXPECT_EQ(ReadFile(path_), "old");
  EXPECT_THAT(ListDirectory(directory_), ElementsAre(path_));
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(FilesTest, FailedReplacementNamesItsDestinationAndLeavesNothing) {
  fs::create_directory(path_);
  EXPECT_THAT(std::string(ReplaceFile(path_, "text").message()),
              HasSubstr("cannot write " + path_.string() + ": Is a directory"));
  EXPECT_THAT(ListDirectory(directory_), ElementsAre(path_));
}

TEST_F(FilesTest, FileWithTheLongestNameCanBeReplaced) {
  EXPECT_EQ(ReplaceFile(directory_ / std::string(255, 'n'), "text"), absl::OkStatus());
}

TEST_F(FilesTest, PipeInPlaceOfAFileIsNotWaitedFor) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  EXPECT_EQ(ReadRegularFile(path_), std::nullopt);
}

TEST_F(FilesTest, LockLastsAsLongAsItsDescriptor) {
  UniqueFd lock = LockDirectory(directory_);
  EXPECT_FALSE(TryLockDirectory(directory_).valid());
  lock.Reset();
  EXPECT_TRUE(TryLockDirectory(directory_).valid());
}

}  // namespace
}  // namespace sensorium::test
