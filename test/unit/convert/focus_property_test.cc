// The state that LINE rows add up to, folded as docs/trace-format.md says, against what the program
// itself printed.
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/trace/sqlite.h"
#include "test/unit/convert/random_functions.h"
#include "test/unit/driver/workspace.h"

namespace sensorium::convert {
namespace {

using json = nlohmann::ordered_json;

class State {
 public:
  void Apply(const json& payload) {
    for (const std::string name : payload.value("unbound", json::array()))
      bindings_[name].pop_back();
    for (const std::string name : payload.value("shadows", json::array()))
      bindings_[name].emplace_back();
    for (const char* key : {"args", "known", "deltas"}) {
      const json values = payload.value(key, json::object());
      for (const auto& [place, value] : values.items()) At(place) = value;
    }
  }

  json& At(const std::string& place) {
    const size_t start = place.starts_with('*') ? 1 : 0;
    const size_t end = place.find_first_of("[.");
    std::vector<json>& stack = bindings_[place.substr(start, end)];
    json& root = stack.empty() ? stack.emplace_back() : stack.back();
    if (end == std::string::npos) return root;
    return place[end] == '.' ? root["fields"][place.substr(end + 1)]
                             : root["sample"][std::stoul(place.substr(end + 1))];
  }

 private:
  std::map<std::string, std::vector<json>> bindings_;
};

struct Setting {
  const char* file;
  const char* language;
  const char* flags;
  unsigned seed;
};

void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.file; }

class FocusPropertyTest : public driver::WorkspaceTest,
                          public testing::WithParamInterface<Setting> {};

TEST_P(FocusPropertyTest, FoldedRowsEqualWhatTheProgramPrinted) {
  const auto [file, language, flags, seed] = GetParam();
  const std::string program = test::RandomProgram(seed, 25);
  const std::vector<std::string> source = absl::StrSplit(program, '\n');
  Write(file, program);
  WriteProject(language, absl::StrCat("add_executable(app ", file,
                                      ")\ntarget_compile_options(app PRIVATE -w ", flags, ")"));
  Configure();
  const std::string plain = Shell("cmake --build . >&2 && ./app").out;
  ASSERT_EQ(RunApp({"--focus", "*"}), plain);
  const std::vector<std::string> printed = absl::StrSplit(plain, '\n', absl::SkipEmpty());
  ASSERT_GT(printed.size(), 300U);

  trace::Database trace(sensorium::ListDirectory(store_ / "traces").at(0),
                        trace::Database::Mode::kRead);
  trace::Statement rows = trace.Prepare(
      "SELECT kind, line, coalesce(body, payload) FROM events "
      "JOIN code_objects ON code_objects.id = code_id LEFT JOIN strings ON payload = '#' || "
      "strings.id "
      "WHERE kind IN ('CALL', 'LINE') AND qualname GLOB 'f*' ORDER BY events.id");
  State state;
  size_t checked = 0;
  while (rows.Step()) {
    if (rows.Text(0) == "CALL") state = {};
    state.Apply(json::parse(rows.Text(2)));
    if (!absl::StartsWith(source.at(rows.Int(1) - 1), "printf")) continue;
    const std::vector<std::string> words = absl::StrSplit(printed.at(checked++), ' ');
    std::string folded = absl::StrCat(rows.Int(1));
    for (size_t index = 1; index < words.size(); ++index) {
      const std::string place = words[index].substr(0, words[index].find('='));
      absl::StrAppend(&folded, " ", place, "=", state.At(place)["v"].dump());
    }
    ASSERT_EQ(folded, printed[checked - 1]) << "seed " << seed;
  }
  EXPECT_EQ(checked, printed.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, FocusPropertyTest,
                         testing::Values(Setting{"main.c", "C", "-O0", 1},
                                         Setting{"main.cc", "CXX", "-O1", 2}));

}  // namespace
}  // namespace sensorium::convert
