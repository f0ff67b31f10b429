#include <algorithm>
#include "absl/strings/str_replace.h"
#include "query/base/shell_words.h"
#include "test/unit/driver/shop_project.h"
#include "tools/cmake-sensorium/commands/options.h"

namespace sensorium::driver {
namespace {

class SettingsFileTest : public ShopTest {
 protected:
  SettingsFileTest() { WriteShop(); }

  absl::StatusOr<Options> Parse(const std::string& settings, const std::string& line) const {
    Write("sensorium.toml", settings);
    const fs::path before = fs::current_path();
    fs::current_path(source_);
    const auto parsed = ParseCommandLine(SplitWords(line));
    fs::current_path(before);
    if (!parsed.ok()) return parsed.status();
    return std::get<Options>(*parsed);
  }

  std::string Refusal(const std::string& settings) const {
    return std::string(Parse(settings, "test").status().message());
  }
};

constexpr char kSettings[] = R"(# Ours.
exclude = ["generated/*", "a, b.cc"]
test_fn = "test_*"
timeout-scale = 2.5
max-bytes = "8M"
retain = "all"
shadow = "out/shadow"
[define]
LEVEL = 3
FAST = true
)";

TEST_F(SettingsFileTest, GivesEachKindOfOptionHoweverItIsSaved) {
  const std::string windows = "\xef\xbb\xbf" + absl::StrReplaceAll(kSettings, {{"\n", "\r\n"}});
  for (const std::string& settings : {std::string(kSettings), windows}) {
    const Options options = Parse(settings, "test").value();
    EXPECT_THAT(options.shadow.exclude, ElementsAre("generated/*", "a, b.cc"));
    EXPECT_THAT(options.test_fns, ElementsAre("test_*"));
    EXPECT_EQ(options.shadow.timeout_scale, 2.5);
    EXPECT_EQ(options.max_bytes, 8 << 20);
    EXPECT_EQ(options.retain, convert::Retain::kAll);
    EXPECT_EQ(options.location.shadow, source_ / "out/shadow");
    EXPECT_EQ(CacheValue(options.shadow.definitions, "LEVEL"), "3");
    EXPECT_EQ(CacheValue(options.shadow.definitions, "FAST"), "ON");
  }
}

TEST_F(SettingsFileTest, TheCommandLineWins) {
  const Options options = Parse(kSettings, "test --exclude x --retain auto -DLEVEL=4").value();
  EXPECT_THAT(options.shadow.exclude, ElementsAre("x"));
  EXPECT_EQ(options.retain, convert::Retain::kFailures);
  EXPECT_EQ(CacheValue(options.shadow.definitions, "LEVEL"), "4");
  EXPECT_EQ(CacheValue(options.shadow.definitions, "FAST"), "ON");
  EXPECT_EQ(Parse("case = 'A.B'", "test --task C.D").value().case_name, "C.D");
  EXPECT_EQ(Parse("build-dir = 'out'", "test").value().location.directory, source_ / "out");
  EXPECT_EQ(Parse("build-dir = 'out'", "test --preset dev").value().location.directory, "");
}

TEST_F(SettingsFileTest, EachCommandTakesWhatItHasAnOptionFor) {
  EXPECT_EQ(Parse(kSettings, "flags --compile").value().shadow.exclude.size(), 2);
  EXPECT_EQ(Parse(kSettings, "exec -- true").value().retain, convert::Retain::kAll);
  EXPECT_EQ(Parse(kSettings, "clean").value().location.shadow, source_ / "out/shadow");
  EXPECT_EQ(Parse("window = 'main'", "test --focus f").value().shadow.window, "main");
  EXPECT_TRUE(Parse("not TOML", "convert").ok());
}

TEST_F(SettingsFileTest, AMistakeIsNamedWithItsLine) {
  EXPECT_THAT(Refusal("\nexclude = [a]"), HasSubstr("sensorium.toml:2: "));
  EXPECT_THAT(Refusal("exlude = 'a'"),
              AllOf(HasSubstr(":1: there is no option 'exlude'"), HasSubstr("are: exclude")));
  EXPECT_THAT(Refusal("[test]\nretain = 'all'"), HasSubstr("no [section]"));
  EXPECT_THAT(Refusal("retain = 'all'\ntier = 'line'"), HasSubstr(":2: --tier"));
  EXPECT_THAT(Refusal("max-bytes = '1M'"), HasSubstr(":1: --max-bytes 1M is too small"));
  EXPECT_THAT(Refusal("store-limit = 'big'"), HasSubstr(":1: --store-limit big "));
  EXPECT_THAT(Refusal("timeout-scale = 'slow'"), HasSubstr(":1: "));
  EXPECT_THAT(Refusal("retain = ['all']"), HasSubstr("retain has a value of the wrong kind"));
  EXPECT_THAT(Refusal(R"(case = "\u001b[2J")"), HasSubstr("no control characters"));
  EXPECT_THAT(Refusal("case = 'a'\ntask = 'b'"), HasSubstr(":2: task sets --case a second time"));
  EXPECT_THAT(Refusal(std::string(40'000, '#')), HasSubstr("larger than"));
  std::string deepest = "a";
  while (deepest.size() < 32'000) deepest += ".a";
  EXPECT_THAT(Refusal(deepest + "=1"), HasSubstr("no option 'a'"));
}

TEST_F(SettingsFileTest, AMistakeInATypesDescriptionIsNamedWithItsLine) {
  EXPECT_THAT(Refusal("types = 'Slice'"), HasSubstr(":1: types is not a table"));
  EXPECT_THAT(Refusal("[types]\ntext = 'data'"), HasSubstr(":2: the description of 'text' is not"));
  EXPECT_THAT(Refusal("[types.S]\nsize = 'n'"),
              HasSubstr(":2: the description of 'S' cannot have"));
  EXPECT_THAT(Refusal("[types.S]\ntext = 'p'\nlength = 'size()'"),
              HasSubstr(":3: the description of 'S' needs a member's name for 'length'"));
  for (const char* keys : {"", "text = 'p'", "value = 'v'\nfields = ['a']", "tag = 'kind'"}) {
    EXPECT_THAT(Refusal(std::string("[types.S]\n") + keys), HasSubstr("do not go together"));
  }
}

TEST_F(SettingsFileTest, ABuildTreeFindsItsProjectsFile) {
  Write("sensorium.toml", "exclude = ['price.cc']\nfocus = 'tax'\npreset = 'for the sources'\n");
  Configure();
  EXPECT_THAT(Driver({"test"}).err, HasSubstr("sensorium.toml: --exclude price.cc --focus tax\n"));
  EXPECT_THAT(Ask("tree last"), AllOf(HasSubstr("shop::tax"), Not(HasSubstr("shop::price"))));
  EXPECT_THAT(Ask("grep last due --kind LINE"), HasSubstr("due=3"));
  EXPECT_THAT(Ask("refocus last --focus total"), HasSubstr("MATCH"));
}

TEST_F(SettingsFileTest, AStoreLimitDeletesOlderTracesButNotOnARerun) {
  Configure();
  Driver({"test"});
  const std::vector<fs::path> first = ListDirectory(store_ / "traces");
  ASSERT_FALSE(first.empty());
  Write("sensorium.toml", "store-limit = '1K'\n");
  EXPECT_THAT(Ask("refocus last --focus total"), HasSubstr("MATCH"));
  EXPECT_TRUE(std::ranges::all_of(first, Exists));
  EXPECT_THAT(Driver({"test"}).err, HasSubstr("store limit: deleted "));
  EXPECT_TRUE(std::ranges::none_of(first, Exists));
  EXPECT_THAT(Ask("tree last"), HasSubstr("shop::tax"));
}

TEST_F(SettingsFileTest, ALargeStoreIsNamedAndLeftAlone) {
  Configure();
  EXPECT_THAT(Driver({"test"}).err, Not(HasSubstr("sensorium gc")));
  const fs::path sparse = store_ / "traces/20200101-000000-000000.db";
  ASSERT_TRUE(ReplaceFile(sparse, "").ok());
  fs::resize_file(sparse, uintmax_t{3} << 29);
  EXPECT_THAT(Driver({"test"}).err,
              HasSubstr("the store holds 1.5 GB; shrink it with `sensorium gc"));
  EXPECT_TRUE(Exists(sparse));
}

}  // namespace
}  // namespace sensorium::driver
