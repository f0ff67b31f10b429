// What `watch`, `flow`, `grep`, `why` and `history` say of a generated program, against what its
// twin printed. Any answer may be undecided, but exit 0 and exit 1 must be right, and so must each
// value shown.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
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
constexpr int64_t kNumbersOfACall = 1000;

using Values = std::map<std::string, std::string>;  // By expression.
using CallValues = std::map<int64_t, Values>;       // Of a call, by line.
using Calls = std::map<int64_t, CallValues>;        // Of a function, by `base`.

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
    const CallValues* call;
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
    is_all_focused_ = GetParam().is_focused && has_cases_;
    if (is_all_focused_) options.insert(options.begin(), {"--focus", "*"});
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
  static int64_t LineOf(const json& event, const CallValues& call) {
    if (event.at("kind") == "LINE") return event.at("line");
    return event.at("kind") == "CALL" ? 0 : call.rbegin()->first;
  }

  // One call ends before the next begins. The twin prints after a condition only if it was false.
  void FindSites() {
    sites_.clear();
    const CallValues* call = nullptr;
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
    if (place == "deep.top" || place == "deep.a.b.low" || place == "high->first") History(place);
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

  // No number is written twice, so a value tells which line made it: the one with `base + N`.
  int64_t LineThatMade(int64_t value) const {
    const RE2 spelling(absl::StrCat(R"(base \+ )", value % kNumbersOfACall, R"(\b)"));
    auto line = lines_.begin() + std::next(calls().begin()->second.begin())->first;
    while (line != lines_.end() && !RE2::PartialMatch(*line, spelling)) ++line;
    return line - lines_.begin();
  }

  static std::optional<int64_t> NumberIn(const json& step, const char* key) {
    const json number = step.value(json::json_pointer(absl::StrCat("/", key, "/value")), json());
    return number.is_number_integer() ? std::optional(number.get<int64_t>()) : std::nullopt;
  }

  // The lines after which the place had a new value, or a pointer on the way to it had moved.
  std::set<int64_t> LinesThatGave(const Site& site, const std::string& place) const {
    const std::string& value = site.values().at(place);
    std::set<int64_t> lines = {LineThatMade(std::stoll(value))};
    for (auto at = std::make_reverse_iterator(site.call->upper_bound(site.line));; ++at) {
      const auto before = std::next(at);
      const bool is_first = before == site.call->rend() || !before->second.contains(place) ||
                            before->second.at(place) != value;
      if (is_first || absl::StrContains(lines_.at(at->first), place.substr(1) + " = "))
        lines.insert(at->first);
      if (is_first) return lines;
    }
  }

  // Whatever a step shows of a place is what the twin had there.
  void ExpectAsInTwin(const json& step, const std::string& context) {
    const auto site = sites_.find(step.value("/event/id"_json_pointer, int64_t{0}));
    const std::optional<int64_t> number = NumberIn(step, "value");
    if (site == sites_.end() || !number) return;
    const std::string place = step.at("place");
    for (const std::string& spelling : {place, "*" + place}) {
      if (!site->second.values().contains(spelling)) continue;
      EXPECT_EQ(absl::StrCat(*number), site->second.values().at(spelling)) << context;
      ++tally_[{"step", kYes}];
    }
  }

  // On the way of the value itself there is only that value, and the `base` that it was made from.
  // The line that made it has it, and so have the helpers that were given it.
  void ExpectOnTheWay(const json& step, int64_t value, const std::string& context) {
    const std::optional<int64_t> number = NumberIn(step, "value");
    if (!number || *number < kNumbersOfACall || *number == value - value % kNumbersOfACall) return;
    EXPECT_EQ(*number, value) << context;
    const std::string function = step.value("/event/function"_json_pointer, "");
    const bool is_helper = function == "put" || function == "store" || function == "pass";
    if (step.contains("line") &&
        (step.at("kind") == "argument" || (step.at("kind") == "written" && !is_helper))) {
      EXPECT_EQ(step.at("line"), LineThatMade(value)) << context;
    }
  }

  void Why(const Site& site, const std::string& place) {
    if (!site.values().contains(place)) return;
    const Answer answer = Ask("why", {absl::StrCat("e", site.event_id), place});
    EXPECT_NE(answer.status, kNo) << question_ << answer.body.dump() << Source();
    if (answer.status != kYes) return;
    const int64_t value = std::stoll(site.values().at(place));
    std::vector<bool> is_of_value;  // By level.
    for (const json& step : answer.body.at("steps")) {
      const std::string context =
          absl::StrCat(question_, " at line ", site.line, step.dump(), Source());
      const size_t level = step.at("level");
      is_of_value.resize(level);
      is_of_value.push_back(step.at("role") == "value" && (level == 0 || is_of_value.back()));
      const auto own = sites_.find(step.value("/event/id"_json_pointer, int64_t{0}));
      if (level > 0) {
        ExpectAsInTwin(step, context);
        if (is_of_value.back()) ExpectOnTheWay(step, value, context);
        continue;
      }
      EXPECT_EQ(NumberIn(step, "value").value_or(value), value) << context;
      if (own == sites_.end() || own->second.call != site.call) {
        ExpectOnTheWay(step, value, context);
      } else if (GetParam().is_focused || own->second.line == 0) {
        // Without rows, the RETURN stands for all that the call did.
        EXPECT_THAT(LinesThatGave(site, place), driver::Contains(own->second.line)) << context;
        // What a pointer now leads to was not made by the statement that moved the pointer.
        is_of_value.back() = own->second.line == LineThatMade(value);
      }
    }
  }

  // Each change that it lists in a call is one that the twin had, and with rows it lists them all.
  void History(const std::string& place) {
    if (sites_.empty()) return;
    const Site& entry = sites_.begin()->second;
    std::vector<int64_t> truth;
    for (const auto& [line, values] : *entry.call) {
      if (const int64_t value = std::stoll(values.at(place));
          truth.empty() || truth.back() != value)
        truth.push_back(value);
    }
    const Answer answer = Ask("history", {absl::StrCat("e", entry.event_id, ":", place), "--after",
                                          absl::StrCat("e", entry.event_id), "--limit", "9999"});
    if (truth.size() > 1) ExpectVerdict(answer, true);
    auto known = truth.begin();
    size_t count = 0;
    for (const json& change : answer.body.at("changes")) {
      const int64_t after = NumberIn(change, "new").value_or(0);
      if (after / kNumbersOfACall != truth.front() / kNumbersOfACall) break;  // A later call's.
      const std::string context = question_ + change.dump() + Source();
      EXPECT_EQ(NumberIn(change, "old"), *known) << context;
      known = std::find(known + 1, truth.end(), after);
      ASSERT_NE(known, truth.end()) << context;
      if (change.at("kind") == "written" && change.at("function") == function_->name) {
        EXPECT_EQ(change.at("line"), LineThatMade(after)) << context;
      }
      ++count;
    }
    if (is_all_focused_) {
      EXPECT_EQ(count + 1, truth.size()) << question_ << answer.body.dump() << Source();
    }
  }

  std::string Source() const {
    const CallValues& call = calls().begin()->second;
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
  bool is_all_focused_ = false;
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
  ExpectSomeOf("history", kYes);
  if (GetParam().is_focused) ExpectSomeOf("step", kYes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, TruthPropertyTest,
                         testing::Values(Setting{"focused", 1, true},
                                         Setting{"unfocused", 2, false}));

}  // namespace
}  // namespace sensorium::test
