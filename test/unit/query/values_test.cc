#include "query/base/escape.h"
#include "query/model/cpp/cpp.h"
#include "query/model/language/value_text.h"
#include "query/model/value_equality.h"
#include "query/trace/payload.h"
#include "query/trace/qualname.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

std::string Show(const std::string& json, query::Detail detail = query::Detail::kFull) {
  const std::optional<trace::Payload> payload = trace::DecodePayload(Result(json));
  if (!payload || !payload->result) return "not decoded";
  std::string shown;
  query::AppendValue(lang::Cpp(), *payload->result, detail, shown);
  return shown;
}

TEST(ValuesTest, PrintAsCpp) {
  const std::pair<const char*, const char*> examples[] = {
      {R"({"k":"num","v":-170141183460469231731687303715884105728})",
       "-170141183460469231731687303715884105728"},
      {R"({"k":"num","v":2.0})", "2.0"},
      {R"({"k":"num","v":1e+300})", "1e+300"},
      {R"({"k":"num","v":"-inf"})", "-inf"},
      {R"({"k":"num","v":113,"char":true})", "'q'"},
      {R"({"k":"num","v":39,"char":true})", R"('\'')"},
      {R"({"k":"num","v":0,"char":true})", R"('\0')"},
      {R"({"k":"num","v":-1,"char":true})", R"('\xff')"},
      {R"({"k":"num","v":0,"type":"Color","enum":"Color::Red"})", "Color::Red"},
      {R"({"k":"num","v":77,"type":"Gear"})", "Gear(77)"},
      {R"({"k":"num","v":5,"unit":"ms"})", "5ms"},
      {R"({"k":"bool","v":false})", "false"},
      {R"({"k":"none"})", "nullptr"},
      {R"({"k":"none","text":"nullopt"})", "nullopt"},
      {R"({"k":"str","v":"a\"b\\é"})", R"("a\"b\\é")"},
      {R"({"k":"str","v":"\\xff\\\\","escaped":true})", R"("\xff\\")"},
      {R"({"k":"str","v":"abc","trunc":true,"len":7351})", R"("abc"~[7351])"},
      {R"({"k":"obj","type":"Cart","oid":3,"fields":{"n":{"k":"num","v":5}},"trunc":true})",
       "Cart#3{n=5, ...}"},
      {R"({"k":"obj","type":"Cart","oid":3})", "Cart#3"},
      {R"({"k":"obj","type":"Point"})", "Point{...}"},
      {R"({"k":"obj","type":"Tag","fields":{}})", "Tag{}"},
      {R"({"k":"seq","type":"V","len":20,"sample":[{"k":"num","v":1}],"trunc":true})",
       "V[20]=[1, ...]"},
      {R"({"k":"seq","type":"int[1]","len":1,"sample":[{"k":"num","v":4}]})", "int[1]=[4]"},
      {R"({"k":"seq","type":"V","len":0,"sample":[]})", "V[0]=[]"},
      {R"({"k":"seq","type":"V","len":null})", "V[?]=[...]"},
      {R"({"k":"map","type":"M","len":1,"sample":[[{"k":"str","v":"a"},{"k":"num","v":4}]]})",
       R"(M[1]={"a": 4})"},
      {R"({"k":"dbg","v":"0x10"})", "0x10"},
      {R"({"k":"unread"})", "<unread>"},
      {R"({"k":"unread","why":"uninitialised"})", "<uninitialised>"},
      {R"({"k":"str","v":"<redacted>","redacted":{"by":"name","digest":"0123456789abcdef"}})",
       "<redacted #01234567>"},
      {R"({"k":"num","v":"<redacted>","redacted":{"by":"name","digest":null}})", "<redacted>"},
      {R"({"k":"map","type":"M","len":3,"redacted":{"by":"name","digest":null}})",
       "M[3]=<redacted>"},
      {R"({"k":"str","v":"a <redacted>","redacted":{"by":"content","digest":null}})",
       R"("a <redacted>")"},
  };
  for (const auto& [json, shown] : examples) EXPECT_EQ(Show(json), shown);
}

TEST(ValuesTest, BriefValueKeepsItsScalarsAndLosesItsDepths) {
  const std::string long_text = R"({"k":"str","v":")" + std::string(170, 'x') + "\"}";
  const std::string inner = R"({"k":"obj","type":"In","fields":{"deep":{"k":"num","v":1}}})";
  const std::string json = R"({"k":"obj","type":"Out","fields":{"a":)" + inner + R"(,"s":)" +
                           long_text + R"(,"b":)" + inner + R"(,"n":)" + Num(7) + "}}";
  EXPECT_THAT(Show(json, query::Detail::kBrief),
              testing::MatchesRegex(R"(Out\{a=In\{deep=1\}, s="x{170}", b=In\{\.\.\.\}, n=7\})"));
  EXPECT_THAT(Show(json), HasSubstr("b=In{deep=1}"));
}

TEST(ValuesTest, TemplateArgumentsGoAndOtherBracketsStay) {
  const std::pair<const char*, const char*> examples[] = {
      {"Box<std::pair<int, char>>::map<int>", "Box::map"},
      {"f::<lambda#1><int>", "f::<lambda#1>"},
      {"run<f::<lambda#2>>::<lambda#1>", "run::<lambda#1>"},
      {"P<int>::operator->", "P::operator->"},
      {"operator<<<int>", "operator<<"},
      {"operator<<int>", "operator<"},
      {"A::operator<=>", "A::operator<=>"},
      {"my_operator<int>", "my_operator"},
      {"skip<'>'>::go", "skip::go"},
  };
  for (const auto& [name, plain] : examples)
    EXPECT_EQ(trace::WithoutTemplateArguments(name), plain);
}

TEST(ValuesTest, ControlCharactersAndBadUtf8AreSpelledOut) {
  EXPECT_EQ(text::Printable("a\x1b[0m\n\x7f é"), R"(a\x1b[0m\n\x7f é)");
  EXPECT_EQ(text::Printable("\xc2\x9b\xe2\x80\xa8"), R"(\u009b\u2028)");
  EXPECT_EQ(text::Printable("\xff\xc0\x80\xed\xa0\x80\xe2"), R"(\xff\xc0\x80\ud800\xe2)");
}

using HostileTextTest = QueryTest;

TEST_F(HostileTextTest, ShellWordsSurviveAShell) {
  for (const std::string word : {"", "a b", "it's", "$(id)`id`\\", "\x1b\n'\\\xff\xc2\x9b"}) {
    EXPECT_TRUE(text::IsPrintable(text::ShellWord(word)));
    EXPECT_EQ(Shell("printf %s " + text::ShellWord(word)).out, word);
  }
}

TEST_F(HostileTextTest, NoFieldCanStartALineOrReachTheTerminal) {
  const std::string text = "x\x1b[31m\nmatches: 999";
  const std::string quoted = nlohmann::json(text).dump();
  TraceBuilder trace = NewTrace();
  trace.Meta("argv", {"app", text}).Meta("cwd", text).Meta("ctest_test", text).BeginCase(text);
  trace.Call(text + "\xff", R"({"args":{)" + quoted + R"(:{"k":"dbg","v":)" + quoted + "}}}");
  trace.FailAssertion(text, 1).Unwind(R"({"type":)" + quoted + R"(,"msg":)" + quoted + "}", 1);
  trace.EndCase("failed").Finish();
  for (const char* command : {"runs", "info last", "tree last", "frame last f1", "grep last x",
                              "tree last --task none", "doctor", "failures last"}) {
    const Reply reply = Ask(command);
    EXPECT_THAT(reply.out + reply.err,
                AllOf(HasSubstr("\\nmatches: 999"), Not(HasSubstr("\nmatches: 999")),
                      Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))))
        << command;
  }
}

bool AreSame(const std::string& a, const std::string& b) {
  trace::Payload payload;
  EXPECT_TRUE(trace::DecodePayloadInto(R"({"args":{"a":)" + a + R"(,"b":)" + b + "}}", payload));
  return query::IsSameValue(payload.bindings.at(0), payload.bindings.at(1));
}

TEST(ValueEqualityTest, HowAValueWasReachedDoesNotCount) {
  EXPECT_TRUE(AreSame(R"({"k":"num","v":0})", R"({"k":"num","v":0,"held":true,"ptr":64})"));
  EXPECT_TRUE(AreSame(R"({"k":"str","v":"ab"})", R"({"k":"str","v":"ab","len":2})"));
  EXPECT_TRUE(AreSame(R"({"k":"seq","type":"V","len":0,"sample":[]})",
                      R"({"k":"seq","type":"V","len":0,"sample":[],"oid":64})"));
}

TEST(ValueEqualityTest, AnyPartOfTheContentCounts) {
  EXPECT_FALSE(AreSame(R"({"k":"obj","type":"P","oid":1})", R"({"k":"obj","type":"P","oid":2})"));
  EXPECT_FALSE(AreSame(R"({"k":"obj","type":"P","fields":{"x":{"k":"bool","v":true}}})",
                       R"({"k":"obj","type":"P","fields":{"x":{"k":"bool","v":false}}})"));
  EXPECT_FALSE(AreSame(R"({"k":"str","v":"a","trunc":true,"len":9})",
                       R"({"k":"str","v":"a","trunc":true,"len":8})"));
  // These pairs are shown alike.
  EXPECT_FALSE(AreSame(R"({"k":"num","v":1,"type":"A","enum":"kOn"})",
                       R"({"k":"num","v":2,"type":"B","enum":"kOn"})"));
  EXPECT_FALSE(AreSame(R"({"k":"num","v":5})", R"({"k":"dbg","v":"5"})"));
}

}  // namespace
}  // namespace sensorium::test
