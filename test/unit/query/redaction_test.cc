#include <fstream>

#include "absl/strings/str_replace.h"
#include "query/trace/redact/redaction.h"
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
  for (const char* name : {"m_apiKey", "access_token", "private_key", "dbPass", "session_cookie"}) {
    EXPECT_EQ(redactor.JudgeName(name), NameJudgement::kWithholdText) << name;
  }
  for (const char* name : {"token", "m_invalidKey", "XMLSignature", "private_", "secondPass"}) {
    EXPECT_EQ(redactor.JudgeName(name), NameJudgement::kWithholdCredential) << name;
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
    EXPECT_EQ(With().JudgePlace(place), NameJudgement::kWithholdCredential) << place;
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
  EXPECT_EQ(RowsOf(off.Stamp({}, 0))[0].second, R"({"mode":"off","rule":"v2"})");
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
  EXPECT_EQ(redactor.RedactContent("+ db --password hunter2 -v"), "+ db --password <redacted> -v");
  EXPECT_EQ(redactor.RedactContent("bEaReR  0123456789abcdef!"), "bEaReR  <redacted>!");
  EXPECT_EQ(redactor.RedactContent(begin + "\nAA\n" + end + begin + "BB"),
            begin + "<redacted>" + end + begin + "<redacted>");
  EXPECT_EQ(redactor.RedactContent("a://u:<redacted>@h"), std::nullopt);
}

TEST(RedactionTest, AnEverydayWordWithholdsOnlyWhatLooksLikeACredential) {
  for (const char* text :
       {"9f86d081884c7d659a2feaa0c55ad015", "dGhpcyBpcyBhIHRlc3Q=", "Tr0ub4dor!3",
        "123e4567-e89b-12d3-a456-426614174000", "id=x7Kq2mP9vL4sW8"}) {
    EXPECT_TRUE(trace::WithholdsText(NameJudgement::kWithholdCredential, text)) << text;
  }
  for (const char* text : {"", "while", "colour", "getElementsByTagName", "3.14159265358979",
                           "utf8_to_utf16", "int32_t", "2024-01-02T03:04:05Z", "void f(int, char*)",
                           "tag:yaml.org,2002:str", "src/x86_64/sha256.c", "0x7fffffff"}) {
    EXPECT_FALSE(trace::WithholdsText(NameJudgement::kWithholdCredential, text)) << text;
  }
}

TEST(RedactionTest, AValueBesideASecretsNameIsReplacedAndItsLookAlikeIsNot) {
  for (const std::string text :
       {"host=db password=@ port=5", "Server=db;Pwd=@;Uid=me", "Server=db;Pwd={@};",
        "/a?token=@&b=1", "redis://:@@host", "me:@@tcp(db)/shop", R"({"api_key": "@"})",
        "db.password: @\n", "PGPASSWORD=@ psql", "AccountKey=@;", "password = '@'", "Password: @",
        "secret := @", "key=1,password=@,user=me", "Cookie: sid=@", "<password>@</password>",
        "Authorization: Token @", "Assertion `!strcmp(c->password, \"@\")' failed"}) {
    const size_t at = text.find('@');
    EXPECT_EQ(With().RedactContent(std::string(text).replace(at, 1, "swordfish")),
              std::string(text).replace(at, 1, "<redacted>"));
  }
  for (const char* text : {"password_length=12", "token=while", "key=colour", "password: required",
                           "use_auth=true", "password=%s", "--password is required", "PWD=/home/me",
                           "Secret::Open", "http://host:80/a@b", "password=", "password == wanted",
                           "if (password == wanted) return;", "password => wanted"}) {
    EXPECT_EQ(With().RedactContent(text), std::nullopt) << text;
  }
}

TEST(RedactionTest, AFailedCheckOfASecretHasItsValuesReplacedInEachFrameworksWords) {
  for (const std::string text :
       {"check wanted == NAME has failed [@ != @]",
        R"(Assertion 'NAME == "@"' failed: NAME == "@", "@" == "@")",
        "Compared values are not the same\n   Actual   (NAME): \"@\"\n   Expected (other): \"@\"",
        "Not equal\n   Left   (NAME): \"@\"\n   Right  (other): \"@\"",
        "Not equal\n   Computed (NAME): \"@\"\n   Baseline (other): \"@\"",
        R"('NAME == "@"' returned FALSE. ())"}) {
    const auto with = [&](const char* name, const char* value) {
      return absl::StrReplaceAll(text, {{"NAME", name}, {"@", value}});
    };
    EXPECT_EQ(With().RedactContent(with("password", "swordfish")), with("password", "<redacted>"));
    EXPECT_EQ(With().RedactContent(with("fish", "swordfish")), std::nullopt) << text;
  }
}

TEST(RedactionTest, CopiesAreFoundUnlessTheSecretIsShortOrAPath) {
  Redactor redactor = With();
  for (const char* text : {"open \"sesame\" now", "short", "/run/user/agent.sock"})
    redactor.Remember(text);
  for (const char* number : {"480913", "300000", "4294967295"}) redactor.RememberNumber(number);
  redactor.Remember(std::string(16, '\0'));
  redactor.SpreadRemembered();
  EXPECT_EQ(redactor.RedactContent(std::string(32, '\0')), std::nullopt);
  EXPECT_EQ(redactor.RedactContent(R"(a open "sesame" now, open \"sesame\" now, open "sesame)"),
            "a <redacted>, <redacted>, <redacted>");
  EXPECT_EQ(redactor.RedactContent("q=open%20%22sesame%22%20now 480913"),
            "q=<redacted> <redacted>");
  EXPECT_EQ(redactor.RedactContent("short /run/user/agent.sock 300000 4294967295"), std::nullopt);
}

TEST(RedactionTest, ALongSecretIsFoundWhenItIsWrapped) {
  Redactor redactor = With();
  redactor.Remember("x7Kq2mP9vL4sW8dR3nB6yT1hJ5cF0gZ2aE9uI4oM7kX3qN8w");
  redactor.SpreadRemembered();
  EXPECT_EQ(redactor.RedactContent("'x7Kq2mP9vL4sW8dR3nB6yT1hJ5-\n  cF0gZ2aE9uI4oM7kX3qN8w' =="),
            "'<redacted>-\n  <redacted>' ==");
}

TEST(RedactionTest, AShapeIsFoundAcrossWrites) {
  std::string writes[] = {"a db://me:hun", "ter", "2@host\n", "b\n"};
  EXPECT_EQ(With().RedactStream({&writes[0], &writes[1], &writes[2], &writes[3]}), 3);
  EXPECT_THAT(writes, testing::ElementsAre("a db://me:<redacted>", "", "@host\n", "b\n"));
}

TEST(RedactionTest, ACommandLosesTheValuesOfSecretOptions) {
  EXPECT_THAT(With().RedactCommand({"app", "--token", "abc", "--no-auth", "input", "-DAPI_KEY=abc",
                                    "--key-file=/etc/key", "curl -s --password 'a b' x"}),
              testing::ElementsAre("app", "--token", "<redacted>", "--no-auth", "input",
                                   "-DAPI_KEY=<redacted>", "--key-file=/etc/key",
                                   "curl -s --password '<redacted>' x"));
}

TEST(RedactionTest, EnvironmentIsHashedAfterRedacting) {
  const Redactor redactor = With();
  const trace::RedactedEnvironment environment =
      redactor.RedactEnvironment({{"A", "1"}, {"CI_TOKEN", ""}, {"SENSORIUM_REDACT_KEY", "00"}});
  EXPECT_EQ(environment.values, (trace::Environment{{"A", "1"}, {"CI_TOKEN", "<redacted>"}}));
  EXPECT_EQ(environment.hash, redactor.RedactEnvironment({{"A", "1"}, {"CI_TOKEN", "x"}}).hash);
  EXPECT_NE(environment.hash, redactor.RedactEnvironment({{"A", "2"}, {"CI_TOKEN", ""}}).hash);
  // SHA-256 of 32 zero bytes, and the HMAC of nothing under that key.
  EXPECT_EQ(nlohmann::json::parse(RowsOf(redactor.Stamp(environment, 3))[0].second),
            nlohmann::json::parse(R"({
      "rule": "v2", "mode": "on", "keyed": true, "key_id": "66687aad", "by": "converter",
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
