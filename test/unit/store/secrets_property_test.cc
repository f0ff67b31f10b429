// Plants secrets and looks for them in the store, the page and the export.
//
// A secret is recognised by one route and copied by several others, before or after that, in the
// same process or in another. The program takes its steps from a file, so one build serves every
// seed. Each plan is also run with the rule off, to show that its secrets would have been stored.
#include <re2/re2.h>
#include <zlib.h>

#include <algorithm>
#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "test/unit/driver/workspace.h"

namespace sensorium::driver {
namespace {

constexpr char kPlantingProgram[] = R"(#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>
#include <fstream>
#include <map>
using S = std::string;
struct Account { S owner; S m_apiKey; };
struct Holder { int kind; S text; };
struct Lookup { S m_invalidKey; };

void login(const S& password) {}
void wide_login(const std::wstring& passphrase) {}
void unlock(long pin_secret) {}
void connect_as(const Account& account) {}
void authorise(const Holder& credentials) {}
void send(const std::map<S, S>& headers) {}
void lex(const S& token) {}
void fill(S& secret, const char* from) { secret = from; }
S get_secret(const char* from) { return from; }
void focused_local(const char* from) { S db_password = from; }
void focused_compare(const S& password) { if (password == "@COMPARED@") return; }

S echo(const S& text) { return text; }
void count(long number) {}
void hold(const Holder* holder, const std::vector<S>& list, const std::map<S, int>& index) {}
void bytes(const std::vector<unsigned char>& data) {}
void raise_about(const S& text) { throw std::runtime_error("cannot use " + text); }
void focused_index(const S& text) { std::map<S, int> seen; seen[text] = 1; S copy = text; }
void describe(const Lookup& lookup) {}
S literal() { return "@LITERAL@"; }  // It is @LITERAL@.
void start(const char* program, const char* word) {
  const pid_t child = fork();
  if (child == 0) _exit(execlp(program, program, word, nullptr));
  waitpid(child, nullptr, 0);
}

const char* role = "parent";
TEST(Plan, Runs) {
  std::ifstream plan("plan");
  for (S who, step, s; plan >> who >> step >> s;) {
    if (who != role) continue;
    if (step == "parameter") login(s);
    if (step == "wide") wide_login({s.begin(), s.end()});
    if (step == "number") unlock(std::stol(s));
    if (step == "field") connect_as({"guest", s});
    if (step == "inside") authorise({1, s});
    if (step == "entry") send({{"Authorization", s}});
    if (step == "token") lex(s);
    if (step == "out") { S into; fill(into, s.c_str()); }
    if (step == "result") get_secret(s.c_str());
    if (step == "local") focused_local(s.c_str());
    if (step == "url") echo("amqp://:" + s + "@queue.invalid/");
    if (step == "connection") echo("Server=db;Uid=me;Pwd=" + s + ";");
    if (step == "printed") printf("host=db password=%s port=5\n", s.c_str());
    if (step == "json") fprintf(stderr, "{\"client_secret\": \"%s\"}\n", s.c_str());
    if (step == "asserted") { const S password = s; EXPECT_EQ(password, "other"); }
    if (step == "option") start("true", ("--api-key=" + s).c_str());

    if (step == "argument" || step == "shape") echo(s);
    if (step == "embedded") echo("<" + s + "> and " + s);
    if (step == "clipped") echo(S(189, '.') + s);
    if (step == "rest") echo(s.substr(1));
    if (step == "parsed") count(std::stol(s));
    if (step == "held") { Holder holder = {2, s}; hold(&holder, {"a", s}, {{s, 1}}); }
    if (step == "bytes") bytes({s.begin(), s.end()});
    if (step == "thrown") try { raise_about(s); } catch (const std::exception&) {}
    if (step == "index") focused_index(s);
    if (step == "failure") EXPECT_EQ(s, "other") << "for " << s;
    if (step == "child") start("true", s.c_str());
    if (step == "split") {
      fflush(stdout);
      write(1, s.data(), 5);
      usleep(2000);
      write(2, "-\n", 2);
      usleep(2000);
      dprintf(1, "%s\n", s.c_str() + 5);
    }
  }
  login(literal());
  focused_compare("x");
  lex("continue");
  describe({"colour"});
}
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (S(argv[1]) == "child") role = argv[1]; else start(argv[0], "child");
  return RUN_ALL_TESTS();
}
)";

constexpr const char* kRecognitions[] = {
    "parameter", "wide",   "number",  "field",         "inside",    "entry",   "token",    "out",
    "result",    "local",  "url",     "connection",    "printed",   "json",    "asserted", "option",
    "shape",     "by-env", "env-url", "by-assignment", "by-option", "argv-url"};
constexpr const char* kCopies[] = {"argument", "embedded", "clipped", "rest",  "held", "bytes",
                                   "thrown",   "index",    "failure", "child", "split"};

// Less than this may stay where a capture is clipped.
constexpr size_t kShortestLeak = 10;

class PlantingPlan {
 public:
  explicit PlantingPlan(unsigned seed) : random_(seed) {
    for (const std::string route : kRecognitions) Plant(route);
    std::ranges::shuffle(steps_, random_);
  }

  std::string Steps() const {
    std::string text;
    for (const std::string& step : steps_) text += step;
    return text;
  }

  std::map<std::string, std::string> secrets;  // By the route that gives each away.
  Arguments variables;
  Arguments arguments = {"parent"};

 private:
  std::string Draw(std::string_view alphabet, size_t size) {
    std::string text;
    while (text.size() < size) text += alphabet[random_() % alphabet.size()];
    return text;
  }

  std::string SecretFor(const std::string& route) {
    constexpr char kLetters[] = "abcdefghijklmnopqrstuvwxyz";
    if (route == "number") return Draw("123456789", 12);
    if (route == "shape") return "glpat-" + Draw(kLetters, 24);
    std::string secret = Draw(kLetters, 12 + (random_() % 20));
    for (size_t at = 1; route == "token" && at < secret.size(); at += 2)
      secret[at] = Draw("0123456789", 1)[0];
    if (route == "parameter" || route == "by-env") secret.insert(3, Draw("\"\\%+'", 2));
    return secret;
  }

  void AddStep(const std::string& step, const std::string& secret) {
    steps_.push_back(
        absl::StrCat(random_() % 2 == 0 ? "parent " : "child ", step, " ", secret, "\n"));
  }

  void Plant(const std::string& route) {
    const std::string secret = secrets[route] = SecretFor(route);
    const std::string url = "https://me:" + secret + "@shop.invalid/";
    if (route == "by-env") variables.push_back("SHOP_TOKEN=" + secret);
    if (route == "env-url") variables.push_back("UPSTREAM=" + url);
    if (route == "by-assignment") arguments.push_back("--password=" + secret);
    if (route == "by-option") arguments.insert(arguments.end(), {"--token", secret});
    if (route == "argv-url") arguments.push_back(url);
    AddStep(route, secret);
    if (route == "number") AddStep("parsed", secret);
    for (const char* copy : kCopies) {
      if (random_() % 3 == 0) AddStep(copy, secret);
    }
  }

  std::mt19937 random_;
  std::vector<std::string> steps_;
};

// The page with its data unpacked.
std::string UnpackedPage(const std::string& page) {
  static const RE2 kBlock(">([A-Za-z0-9+/=]{8,})</script>");
  std::string all = page;
  re2::StringPiece rest = page;
  for (std::string digits, packed; RE2::FindAndConsume(&rest, kBlock, &digits);) {
    EXPECT_TRUE(absl::Base64Unescape(digits, &packed));
    std::string block(4 << 20, '\0');
    uLongf size = block.size();
    EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(block.data()), &size,
                         reinterpret_cast<const Bytef*>(packed.data()), packed.size()),
              Z_OK);
    all.append(block, 0, size);
  }
  return all;
}

// The text around the first part of the secret that is found, or nothing.
std::string LeakIn(const std::string& text, const std::string& secret) {
  std::vector<std::string> parts = {""};
  for (const char byte : secret.substr(0, 6))  // As a sequence's sample spells it.
    absl::StrAppend(&parts[0], R"({"k":"num","v":)", static_cast<int>(byte), "},");
  for (size_t at = 0; at + kShortestLeak <= secret.size(); ++at)
    parts.push_back(secret.substr(at, kShortestLeak));
  for (const std::string& part : parts) {
    if (const size_t at = text.find(part); at != std::string::npos)
      return text.substr(at - std::min<size_t>(at, 100), 200);
  }
  return "";
}

class SecretsPropertyTest : public WorkspaceTest {
 protected:
  struct Results {
    std::string store;
    std::string pages;
    std::string exports;
  };

  Results Record(const PlantingPlan& plan, const std::string& setting) const {
    RemoveAll(store_).IgnoreError();
    Write("build/plan", plan.Steps());
    Arguments command = {"env", setting};
    command.insert(command.end(), plan.variables.begin(), plan.variables.end());
    command.insert(command.end(), {driver_, "run", "app", "--focus=focused_local",
                                   "--focus=focused_compare", "--focus=focused_index", "--"});
    command.insert(command.end(), plan.arguments.begin(), plan.arguments.end());
    const Outcome ran = Run(command);
    EXPECT_LE(ran.status, 1) << ran.err;

    Results results;
    for (const fs::path& trace : ListDirectory(store_ / "traces")) {
      const std::string run = trace.stem();
      const Outcome drawn = Shell(absl::StrCat(
          "sensorium view ", run, " -o page && sensorium export ", run, " --perfetto export"));
      EXPECT_EQ(drawn.status, 0) << drawn.err;
      results.pages += UnpackedPage(ReadFile(build_ / "page").value_or(""));
      results.exports += ReadFile(build_ / "export").value_or("");
    }
    for (const auto& entry : fs::recursive_directory_iterator(store_)) {
      if (entry.is_regular_file()) results.store += ReadFile(entry).value_or("");
    }
    return results;
  }
};

TEST_F(SecretsPropertyTest, ThePageMasksWhatOnlyAnotherProcessWithheld) {
  Write("main.c", R"(
    #include <stdio.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void login(const char* password) {}
    const char* greeting(void) {
      /* It was
         qwhzvxkmpdlrt once. */
      return "plain words" + 0 * sizeof "<qwhzvxkmpdlrt>";
    }
    int main(int argc, char** argv) {
      char word[20];
      if (argc > 1) login(fgets(word, sizeof word, fopen("word", "r")));
      if (argc > 1) return 0;
      if (fork() == 0) execl(argv[0], argv[0], "child", NULL);
      return wait(NULL) < 0 || !greeting();
    })");
  WriteProject("C", "add_executable(app main.c)");
  Configure();
  Write("build/word", "qwhzvxkmpdlrt");
  ASSERT_EQ(Shell("cmake-sensorium run app").status, 0);
  const auto traces = ListDirectory(store_ / "traces");
  ASSERT_EQ(traces.size(), 2);
  std::string pages;
  for (const fs::path& trace : traces) {
    EXPECT_EQ(Shell("sensorium view -o page " + trace.stem().string()).status, 0);
    pages += UnpackedPage(ReadFile(build_ / "page").value_or(""));
  }
  EXPECT_THAT(pages, HasSubstr("greeting(void)"));
  EXPECT_EQ(LeakIn(pages, "qwhzvxkmpdlrt"), "");
}

TEST_F(SecretsPropertyTest, NoneIsInTheStoreThePageOrTheExport) {
  const std::map<std::string, std::string> in_source = {{"@LITERAL@", "qwhzvxkmpdlrt"},
                                                        {"@COMPARED@", "zpqmwnxbcvlkj"}};
  Write("main.cc", absl::StrReplaceAll(kPlantingProgram, in_source));
  WriteProject("CXX",
               "find_package(GTest REQUIRED)\nadd_executable(app main.cc)\n"
               "target_link_libraries(app GTest::gtest)\ntarget_compile_options(app PRIVATE -w)");
  Configure();
  for (unsigned seed = 1; seed <= 5; ++seed) {
    PlantingPlan plan(seed);
    plan.secrets.insert(in_source.begin(), in_source.end());
    const Results plain = Record(plan, "SENSORIUM_NO_REDACT=1");
    ASSERT_FALSE(HasFailure());
    const Results redacted = Record(plan, "SENSORIUM_NO_REDACT=0");
    for (const auto& [route, secret] : plan.secrets) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", ", route, ": ", secret));
      EXPECT_NE(LeakIn(plain.store + plain.pages, secret), "");
      EXPECT_EQ(LeakIn(redacted.store, secret), "");
      EXPECT_EQ(LeakIn(redacted.pages, secret), "");
      EXPECT_EQ(LeakIn(redacted.exports, secret), "");
    }
    for (const std::string* text : {&redacted.store, &redacted.pages, &redacted.exports}) {
      for (const char* ordinary : {"continue", "colour", "guest"})
        EXPECT_NE(text->find(ordinary), std::string::npos) << ordinary;
    }
  }
}

}  // namespace
}  // namespace sensorium::driver
