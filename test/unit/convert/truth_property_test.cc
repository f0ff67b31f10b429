// What `watch`, `flow`, `grep` and `why` say of a generated program, against what its twin printed.
// Any answer may be undecided, but exit 0 and exit 1 must be right, and so must each value shown.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "test/unit/convert/twin_programs.h"
#include "test/unit/driver/workspace.h"

namespace sensorium::test {
namespace {

using nlohmann::json;
using sensorium::Arguments;

constexpr int kYes = 0;
constexpr int kNo = 1;
constexpr int kUndecided = 3;
constexpr int kSamples = 3;

using Values = std::map<std::string, std::string>;  // By expression.
using History = std::map<int64_t, Values>;          // Of a call, by line.
using Calls = std::map<int64_t, History>;           // Of a function, by `base`.

std::map<std::string, Calls> ParseTruth(const std::string& printed) {
  std::map<std::string, Calls> truth;
  for (const absl::string_view line : absl::StrSplit(printed, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> parts = absl::StrSplit(line, '\t');
    const std::vector<std::string> head = absl::StrSplit(parts[0], ' ');
    Values& values = truth[head[0]][std::stoll(head[1])][std::stoll(head[2])];
    for (size_t index = 1; index < parts.size(); ++index)
      values.insert(std::pair<std::string, std::string>(absl::StrSplit(parts[index], ':')));
  }
  return truth;
}

struct Setting {
  const char* name;
  unsigned seed;
  bool is_focused;
};

void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.name; }

class TruthPropertyTest : public driver::WorkspaceTest,
                          public testing::WithParamInterface<Setting> {
 protected:
  struct Answer {
    int status;
    json body;
  };

  // A point at which the twin printed.
  struct Site {
    int64_t event_id;
    const History* call;
    int64_t line;

    const Values& values() const { return call->at(line); }
  };

  void SetUp() override {
    const std::string other_seed = sensorium::GetEnvironment("SENSORIUM_TEST_SEED");
    seed_ = other_seed.empty() ? GetParam().seed : std::stoul(other_seed);
    random_.seed(seed_);
    program_ = WriteTwinPrograms(seed_, 7);
    lines_ = absl::StrSplit("\n" + program_.source, '\n');
    Write("main.cc", program_.source);
    Write("twin.cc", program_.twin);
    WriteProject("CXX",
                 "add_compile_options(-w -fopenmp-simd)\nadd_executable(app main.cc)\n"
                 "add_executable(twin twin.cc)");
    Configure();
    const driver::Outcome twin = Shell("cmake --build . --target twin >&2 && ./twin");
    ASSERT_EQ(twin.status, 0) << twin.err;
    truth_ = ParseTruth(twin.out);
  }

  void RecordAndAsk(Arguments options) {
    SCOPED_TRACE(absl::StrCat("seed ", seed_, ", ", absl::StrJoin(options, " ")));
    has_cases_ = std::ranges::count(options, "--test-fn") > 0;
    for (const RandomFunction& function : program_.functions) {
      if (GetParam().is_focused) options.insert(options.begin(), {"--focus", function.name});
    }
    RunApp(options);
    for (const RandomFunction& function : program_.functions) {
      function_ = &function;
      FindSites();
      for (const std::string& place : function.places) AskAboutPlace(place);
      for (const std::string& condition : function.conditions) Watch(condition, condition, "1");
      for (const std::string& text : function.texts) AskAboutText(text);
    }
  }

  // So that the test cannot pass on undecided answers alone.
  void ExpectSomeOf(const std::string& command, int status) {
    EXPECT_GT((tally_[{command, status}]), 0) << command << " never exited " << status;
  }

 private:
  Answer Ask(const std::string& command, Arguments arguments) {
    arguments.insert(arguments.begin(), {driver_.parent_path() / "sensorium", command, "last"});
    question_ = absl::StrJoin(arguments.begin() + 1, arguments.end(), " ");
    arguments.push_back("--json");
    const driver::Outcome outcome = Run(arguments);
    EXPECT_THAT(outcome.status, testing::AnyOf(kYes, kNo, kUndecided)) << question_ << outcome.out;
    ++tally_[{command, outcome.status}];
    return {outcome.status, json::parse(outcome.out).value("answer", json::object())};
  }

  const Calls& calls() const { return truth_.at(function_->name); }

  // The twin's line for an event of a call.
  static int64_t LineOf(const json& event, const History& call) {
    if (event.at("kind") == "LINE") return event.at("line");
    return event.at("kind") == "CALL" ? 0 : call.rbegin()->first;
  }

  // One call ends before the next begins. The twin prints after a condition only if it was false.
  void FindSites() {
    sites_.clear();
    const History* call = nullptr;
    const Answer rows = Ask("grep", {"", "--fn", function_->name, "--limit", "9999"});
    for (const json& event : rows.body.at("events")) {
      if (event.at("kind") == "CALL") call = &calls().at(event.at("arguments").at(0).at("value"));
      if (!event.value("condition", false))
        sites_[event.at("id")] = {event.at("id"), call, LineOf(event, *call)};
    }
  }

  // The values that an expression has where `watch`, `flow` and `grep` are meant to see it.
  std::vector<std::string> ValuesOf(const std::string& expression) const {
    std::vector<std::string> all;
    for (const auto& [base, call] : calls()) {
      for (const auto& [line, values] : call) {
        const bool is_seen = line == 0 || (GetParam().is_focused && line != call.rbegin()->first);
        if (is_seen && values.contains(expression)) all.push_back(values.at(expression));
      }
    }
    return all;
  }

  template <typename Items>
  const auto& Sample(const Items& items) {
    return *std::next(items.begin(), static_cast<std::ptrdiff_t>(random_() % items.size()));
  }

  void ExpectVerdict(const Answer& answer, bool is_true) {
    EXPECT_NE(answer.status, is_true ? kNo : kYes) << question_ << "\n" << answer.body.dump();
  }

  std::vector<std::pair<Site, json>> Hits(const Answer& answer) const {
    std::vector<std::pair<Site, json>> hits;
    for (const json& hit : answer.body.value("/findings/hit_sites"_json_pointer, json::array())) {
      const auto site = sites_.find(hit.at("event").at("id"));
      if (site != sites_.end()) hits.emplace_back(site->second, hit.at("state").back());
    }
    return hits;
  }

  Answer AskWatch(const std::string& predicate) {
    return Ask("watch", {"--at", function_->name, "--expr", predicate, "--limit", "9999"});
  }

  // `predicate` holds just where `expression` has `value`.
  void Watch(const std::string& predicate, const std::string& expression,
             const std::string& value) {
    const Answer answer = AskWatch(predicate);
    ExpectVerdict(answer, std::ranges::count(ValuesOf(expression), value) > 0);
    for (const auto& [site, state] : Hits(answer))
      EXPECT_EQ(site.values().at(expression), value) << question_ << " at line " << site.line;
  }

  void Search(const std::string& literal, const std::string& text, bool is_true) {
    Arguments in_case = {"--value", literal};
    if (has_cases_) in_case.insert(in_case.end(), {"--task", "test_" + function_->name});
    ExpectVerdict(Ask("flow", in_case), is_true);
    ExpectVerdict(Ask("grep", {text, "--fn", function_->name}), is_true);
  }

  void AskAboutPlace(const std::string& place) {
    for (const char* prefix : {"", "result == 7 && "}) {
      for (const auto& [site, state] : Hits(AskWatch(absl::StrCat(prefix, place, " != 0")))) {
        ASSERT_TRUE(site.values().contains(place)) << question_ << " at line " << site.line;
        EXPECT_EQ(state.at("value").dump(), site.values().at(place))
            << question_ << " at line " << site.line << Source();
      }
    }
    for (int sample = 0; sample < kSamples && !sites_.empty(); ++sample)
      Why(Sample(sites_).second, place);
    const std::vector<std::string> values = ValuesOf(place);
    const bool is_true = !values.empty() && place != "x" && random_() % 4 != 0;
    const std::string value = is_true ? Sample(values) : "999999999";
    Watch(absl::StrCat(place, " == ", value), place, value);
    Search(value, value, is_true);
  }

  void AskAboutText(const std::string& text) {
    for (int sample = 0; sample < kSamples; ++sample) {
      const std::string value = sample == 0 ? "xxx999999999" : Sample(ValuesOf(text));
      Watch(absl::StrCat(text, " == \"", value, "\""), text, value);
      Search(value, value.substr(value.size() - 9), sample != 0);
    }
  }

  // The source must be the last statement to change the place, or a later one that moved a pointer.
  void Why(const Site& site, const std::string& place) {
    if (!site.values().contains(place)) return;
    const Answer answer = Ask("why", {absl::StrCat("e", site.event_id), place, "--limit", "1"});
    EXPECT_NE(answer.status, kNo) << question_ << answer.body.dump() << Source();
    if (answer.status != kYes) return;
    const std::string& value = site.values().at(place);
    std::set<int64_t> sources;
    for (auto at = std::make_reverse_iterator(site.call->upper_bound(site.line));; ++at) {
      const auto before = std::next(at);
      const bool is_first = before == site.call->rend() || !before->second.contains(place) ||
                            before->second.at(place) != value;
      if (is_first || absl::StrContains(lines_.at(at->first), place.substr(1) + " = "))
        sources.insert(at->first);
      if (is_first) break;
    }
    const json& step = answer.body.at("steps").at(0);
    const int64_t line = LineOf(step.at("event"), *site.call);
    const std::string context = absl::StrCat(question_, " at line ", site.line, step.dump());
    if (step.contains("/value/value"_json_pointer)) {
      EXPECT_EQ(step["value"]["value"].dump(), value) << context << Source();
    }
    // Without rows, the RETURN stands for all that the call did.
    if (GetParam().is_focused || line == 0) {
      EXPECT_THAT(sources, driver::Contains(line)) << context << Source();
    }
  }

  std::string Source() const {
    const History& call = calls().begin()->second;
    std::string text;
    for (int64_t line = std::next(call.begin())->first - 1; line <= call.rbegin()->first; ++line)
      absl::StrAppend(&text, "\n", line, ": ", lines_.at(line));
    return text;
  }

  unsigned seed_ = 0;
  std::mt19937 random_;
  TwinPrograms program_;
  std::vector<std::string> lines_;
  std::map<std::string, Calls> truth_;
  bool has_cases_ = false;
  const RandomFunction* function_ = nullptr;
  std::map<int64_t, Site> sites_;  // Of that function, by event.
  std::string question_;
  std::map<std::pair<std::string, int>, int> tally_;
};

TEST_P(TruthPropertyTest, FirmAnswersAreNeverWrong) {
  RecordAndAsk({"--retain", "all", "--test-fn", "test_*"});
  RecordAndAsk({"--max-bytes", "8M", "--", "long"});
  for (const char* command : {"watch", "flow", "grep"}) {
    for (const int status : {kYes, kNo, kUndecided}) ExpectSomeOf(command, status);
  }
  ExpectSomeOf("why", kYes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, TruthPropertyTest,
                         testing::Values(Setting{"focused", 1, true},
                                         Setting{"unfocused", 2, false}));

}  // namespace
}  // namespace sensorium::test
