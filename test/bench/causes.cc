// Where `doctor` and `explain` rank the function at fault, over the programs of the corpus that
// name one.

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"
#include "re2/re2.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"
#include "test/runner/project.h"

namespace sensorium::bench {
namespace {

struct Ranks {
  // Returns it as text. Without an answer, as after a failure that did not recur, it has none.
  std::string Add(const std::string& json, const std::string& cause) {
    const nlohmann::json answer =
        nlohmann::json::parse(json).value("answer", nlohmann::json::object());
    for (int rank = 1; const auto& suspect : answer.value("suspects", nlohmann::json::array())) {
      if (suspect.at("function") == cause) {
        first += rank == 1 ? 1 : 0;
        among_five += rank <= 5 ? 1 : 0;
        return absl::StrCat(rank);
      }
      ++rank;
    }
    return "-";
  }

  int first = 0;
  int among_five = 0;
};

// Its exit status is part of the answer.
std::string Ask(const Scratch& scratch, const char* command) {
  return scratch.Run({"sh", "-c", R"("$0" "$1" --json --budget 1000000; true)", kQuery, command});
}

}  // namespace

void MeasureCauses() {
  Ranks doctor;
  Ranks explain;
  int count = 0;
  std::cout << "the rank of the function at fault: doctor, explain, and explain's seconds\n";
  for (const fs::path& program : ListDirectory(SENSORIUM_CORPUS)) {
    const std::string source = ReadFile(program).value_or("");
    std::string cause;
    if (!RE2::PartialMatch(source, R"((?m)^// Cause: (\S+)$)", &cause)) continue;
    const Scratch scratch;
    const absl::Status written = test::WriteProject(
        program, test::ParseScript(source).value_or(test::Script()), scratch / "project");
    if (!written.ok()) throw std::runtime_error(written.ToString());
    scratch.Run(
        {"cmake", "-G", "Ninja", "-S", "project", "-B", "build", kUseClangForC, kUseClangForCxx});
    std::string command = "test -B build --stop-after 5";
    if (std::string arguments; RE2::PartialMatch(source, "(?m)^// record: -- (.*)$", &arguments))
      command = "run -B build app -- " + arguments;
    // A flaky test may need several runs to fail, and a hang a limit.
    scratch.Run({"sh", "-c",
                 R"(for try in $(seq 40); do "$0" $1 >/dev/null 2>&1 || exit 0; done; false)",
                 kDriver, command});
    const std::string alone = doctor.Add(Ask(scratch, "doctor"), cause);
    std::string json;
    const double seconds = Time([&] { json = Ask(scratch, "explain"); });
    Report(program.filename(),
           absl::StrFormat("%3s %3s %6.1f", alone, explain.Add(json, cause), seconds));
    ++count;
  }
  for (const auto& [name, ranks] : {std::pair("doctor", doctor), {"explain", explain}}) {
    Report(name, absl::StrCat("first in ", ranks.first, " of ", count, ", among five in ",
                              ranks.among_five));
  }
}

}  // namespace sensorium::bench
