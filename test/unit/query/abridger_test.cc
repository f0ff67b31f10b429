#include "query/format/abridger.h"

#include "query/model/cpp/cpp.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

class AbridgerTest : public testing::Test {
 protected:
  std::string Show(const std::string& json, const query::Density& density = {}) {
    const trace::Value value = trace::DecodePayload(Result(json))
                                   .value_or(trace::Payload())
                                   .result.value_or(trace::Value());
    return abridger_.TextOf(abridger_.Shorten(value, "xml::Node::Insert", density));
  }

  // Twenty null pointers, and then what is worth reading.
  static std::string LargeNode(int64_t depth, const std::string& name = "root") {
    std::string fields;
    for (int i = 0; i < 20; ++i) fields += "\"link" + std::to_string(i) + R"(":{"k":"none"},)";
    return R"({"k":"obj","type":"xml::Node","oid":7,"fields":{)" + fields + R"("depth":)" +
           Num(depth) + R"(,"name":)" + Str(name) + "}}";
  }

  lang::Cpp language_;
  query::Abridger abridger_{language_};
};

TEST_F(AbridgerTest, SmallObjectIsWholeEveryTime) {
  const std::string cart =
      R"({"k":"obj","type":"xml::Cart","oid":3,"fields":{"total":)" + Num(5) + "}}";
  EXPECT_EQ(Show(cart), "xml::Cart#3{total=5}");
  EXPECT_EQ(Show(cart), "xml::Cart#3{total=5}");
}

TEST_F(AbridgerTest, LargeObjectKeepsWhatSaysMostAndThenOnlyWhatChanged) {
  const std::string first = Show(LargeNode(4));
  EXPECT_THAT(first, AllOf(testing::StartsWith("Node#7{"),
                           testing::EndsWith(R"(depth=4, name="root", ...})")));
  EXPECT_LE(first.size(), 160);
  EXPECT_EQ(Show(LargeNode(4)), "Node#7");
  EXPECT_EQ(Show(LargeNode(5)), "Node#7{depth=5, ...}");
}

TEST_F(AbridgerTest, NestedTextIsClippedAndSaysSoWhileAnArgumentIsNot) {
  const std::string text(200, 'x');
  EXPECT_THAT(Show(LargeNode(1, text)), testing::ContainsRegex(R"(name="x{40,60}"~\[200\])"));
  EXPECT_EQ(Show(Str(text)), '"' + text + '"');
}

TEST_F(AbridgerTest, ClippingSplitsNoCharacterAndNoEscape) {
  EXPECT_EQ(Show(Str("aéé"), {.text = 4}), R"("aé"~[5])");
  EXPECT_EQ(Show(R"({"k":"str","v":"a\\xff\\xfe","escaped":true})", {.text = 7}), R"("a\xff"~)");
}

}  // namespace
}  // namespace sensorium::test
