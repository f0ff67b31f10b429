#include <fstream>

#include "query/trace/redaction.h"
#include "test/unit/query/query_fixture.h"

namespace sensorium::test {
namespace {

namespace fs = std::filesystem;
using trace::NameJudgement;
using trace::RedactionKey;
using trace::Redactor;

Redactor With(const trace::Environment& knobs = {}) {
  return {trace::RedactionSettings::From(knobs), RedactionKey(RedactionKey::Bytes{})};
}

TEST(RedactionTest, NamesAreJudgedByWholeWords) {
  const Redactor redactor = With();
  for (const char* name :
       {"db_password", "HTTPAuth", "v2Secret", "DB_PWD", "pgPassword", "auth_token"}) {
    EXPECT_EQ(redactor.JudgeName(name), NameJudgement::kWithholdAll) << name;
  }
  for (const char* name : {"token", "user_key", "XMLSignature", "private_", "secondPass"}) {
    EXPECT_EQ(redactor.JudgeName(name), NameJudgement::kWithholdText) << name;
  }
  for (const char* name : {"key", "key_", "pwd", "keyboard", "author", "tokens", "compass", ""}) {
    EXPECT_EQ(redactor.JudgeName(name), NameJudgement::kKeep) << name;
  }
}

TEST(RedactionTest, ResultIsJudgedByTheFunctionsOwnName) {
  EXPECT_EQ(With().JudgeResult("Vault::secret<std::string>"), NameJudgement::kWithholdAll);
  EXPECT_EQ(With().JudgeResult("Secret::size<ns::Password>"), NameJudgement::kKeep);
}

TEST(RedactionTest, PlaceIsJudgedByItsLastNameAndByWhatWithholdsItsOwner) {
  for (const char* place : {"*password", "creds.user", R"(m["a]\"secret"].size)"}) {
    EXPECT_EQ(With().JudgePlace(place), NameJudgement::kWithholdAll) << place;
  }
  for (const char* place : {"this->token", "cookie[3]", R"(m["token"])"}) {
    EXPECT_EQ(With().JudgePlace(place), NameJudgement::kWithholdText) << place;
  }
  for (const char* place : {"token.text", "auth::total", "api.key", "v[Kind::Secret]", "m[\"\\"}) {
    EXPECT_EQ(With().JudgePlace(place), NameJudgement::kKeep) << place;
  }
}

TEST(RedactionTest, KnobsAddAllowAndSwitchOff) {
  const Redactor tuned = With({{"SENSORIUM_REDACT_NAMES", "pin_code, ,Salt"},
                               {"SENSORIUM_REDACT_ALLOW", "salt,Password"},
                               {"SENSORIUM_NO_REDACT", "0"}});
  EXPECT_EQ(tuned.JudgeName("pinCode"), NameJudgement::kWithholdAll);
  EXPECT_EQ(tuned.JudgeName("salt"), NameJudgement::kKeep);
  EXPECT_EQ(tuned.JudgeName("password"), NameJudgement::kKeep);
  EXPECT_EQ(tuned.JudgeName("_"), NameJudgement::kKeep);

  const Redactor off = With({{"SENSORIUM_NO_REDACT", "1"}});
  EXPECT_EQ(off.JudgeName("password"), NameJudgement::kKeep);
  EXPECT_EQ(off.RedactContent("ftp://me:pw@host"), std::nullopt);
  EXPECT_EQ(off.Stamp({}, 0).dump(), R"({"mode":"off","rule":"v1"})");
}

TEST(RedactionTest, EveryKnownShapeIsReplacedAndItsShortFormIsNot) {
  const auto filler = [](size_t size) { return std::string(size, '0'); };
  const std::pair<std::string, size_t> shapes[] = {
      {"sk-ant-", 20},
      {"sk-", 20},
      {"rk_live_", 16},
      {"sk_test_", 16},
      {"ghp_", 20},
      {"gho_", 20},
      {"ghu_", 20},
      {"ghs_", 20},
      {"ghr_", 20},
      {"github_pat_", 20},
      {"glpat-", 20},
      {"xoxb-", 10},
      {"AKIA", 16},
      {"ASIA", 16},
      {"AIza", 35},
      {"hf_", 20},
      {"npm_", 20},
      {"pypi-", 20},
      {"dop_v1_", 20},
      {"shpat_", 20},
      {"SG." + filler(16) + ".", 16},
      {"eyJ" + filler(8) + ".eyJ" + filler(8) + ".", 8}};
  for (const auto& [prefix, size] : shapes) {
    EXPECT_EQ(With().RedactContent("\xff " + prefix + filler(size) + " x"), "\xff <redacted> x")
        << prefix;
    EXPECT_EQ(With().RedactContent(prefix + filler(7)), std::nullopt) << prefix;
  }
  EXPECT_EQ(With().RedactContent("task-" + filler(20)), std::nullopt);
}

TEST(RedactionTest, SomeShapesLoseOnlyTheirSecretPart) {
  const std::string begin =
      "-----BEGIN EC PRIVATE"
      " KEY-----";
  const std::string end =
      "-----END EC PRIVATE"
      " KEY-----";
  const Redactor redactor = With();
  EXPECT_EQ(redactor.RedactContent("a://u:p@h b://v:q@h"), "a://u:<redacted>@h b://v:<redacted>@h");
  EXPECT_EQ(redactor.RedactContent("bEaReR  0123456789abcdef!"), "bEaReR  <redacted>!");
  EXPECT_EQ(redactor.RedactContent(begin + "\nAA\n" + end + begin + "BB"),
            begin + "<redacted>" + end + begin + "<redacted>");
  EXPECT_EQ(redactor.RedactContent("a://u:<redacted>@h"), std::nullopt);
}

TEST(RedactionTest, EnvironmentIsHashedAfterRedacting) {
  const Redactor redactor = With();
  const trace::RedactedEnvironment environment =
      redactor.RedactEnvironment({{"A", "1"}, {"CI_TOKEN", ""}, {"SENSORIUM_REDACT_KEY", "00"}});
  EXPECT_EQ(environment.values, (trace::Environment{{"A", "1"}, {"CI_TOKEN", "<redacted>"}}));
  EXPECT_EQ(environment.hash, redactor.RedactEnvironment({{"A", "1"}, {"CI_TOKEN", "x"}}).hash);
  EXPECT_NE(environment.hash, redactor.RedactEnvironment({{"A", "2"}, {"CI_TOKEN", ""}}).hash);
  // SHA-256 of 32 zero bytes, and the HMAC of nothing under that key.
  EXPECT_EQ(redactor.Stamp(environment, 3), nlohmann::json::parse(R"({
      "rule": "v1", "mode": "on", "keyed": true, "key_id": "66687aad", "by": "converter",
      "env": {"CI_TOKEN": "b613679a0814d9ec"}, "names": [], "allow": [], "values": 3})"));
}

using RedactionKeyTest = QueryTest;

TEST_F(RedactionKeyTest, IsMadeOnceAndABadOneIsLeftAlone) {
  const fs::path path = RedactionKey::PathIn(store_.root());
  const std::optional<std::string> digest = Redactor::ForStore(store_.root(), {}).Digest("x");
  EXPECT_TRUE(digest.has_value());
  EXPECT_EQ(Redactor::ForStore(store_.root(), {}).Digest("x"), digest);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  std::ofstream(path) << "short";
  const Redactor unkeyed = Redactor::ForStore(store_.root(), {});
  EXPECT_EQ(unkeyed.Digest("x"), std::nullopt);
  EXPECT_EQ(unkeyed.JudgeName("password"), NameJudgement::kWithholdAll);
  EXPECT_EQ(ReadFile(path), "short");
}

}  // namespace
}  // namespace sensorium::test
