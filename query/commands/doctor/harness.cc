#include "query/commands/doctor/harness.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "query/base/words.h"

namespace sensorium::query {
namespace {

using Sign = Suspect::Sign;

constexpr size_t kFailureLinesTraced = 200;
constexpr size_t kLinesSearchedBack = 3;
constexpr size_t kShortestCore = 4;
constexpr int64_t kMostCallsOfAReport = 200;
constexpr int64_t kReportsRead = 8;
constexpr int kCallersSearched = 64;

// What is left of each name without the start and the end that all of them share.
std::vector<std::string> CoresOf(const std::vector<TestFunction>& tests) {
  std::vector<std::string> cores;
  cores.reserve(tests.size());
  for (const TestFunction& test : tests) cores.push_back(text::Squeezed(test.name));
  for (int side = 0; side < 2 && cores.size() > 1; ++side) {
    std::ptrdiff_t shared = std::ssize(cores.front());
    for (const std::string& core : cores) {
      shared = std::min(shared, std::ranges::mismatch(core, cores.front()).in1 - core.begin());
    }
    for (std::string& core : cores) std::ranges::reverse(core.erase(0, shared));
  }
  return cores;
}

class SignReader {
 public:
  SignReader(Recording& recording, const ProgramOutput& output)
      : recording_(recording),
        reader_(recording.reader()),
        output_(output),
        tests_(FindTestFunctions(recording)),
        cores_(CoresOf(tests_.functions)) {
    for (const auto& [id, code] : reader_.AllCode()) {
      if (absl::StrContains(code.qualname, "<lambda") && !Named(code.qualname)) continue;
      starts_[std::filesystem::path(code.file).filename()][code.first_line] = code.qualname;
    }
  }

  HarnessSigns Read() && {
    const std::vector<size_t> lines = output_.FailureLines();
    for (const size_t index : lines) signs_.failure_lines.push_back(output_.lines()[index].text);
    std::optional<size_t> current;
    for (size_t i = 0; i < std::min(lines.size(), kFailureLinesTraced); ++i) {
      const bool continues = i > 0 && lines[i - 1] + 1 == lines[i];
      const std::optional<size_t> suspect = Trace(lines[i], continues && current);
      if (suspect || !continues) current = suspect;
      if (current) signs_.suspects[*current].output.push_back(signs_.failure_lines[i]);
    }
    if (signs_.suspects.empty()) ReadReports();
    for (size_t i = 0; signs_.suspects.empty() && i < std::min(lines.size(), kFailureLinesTraced);
         ++i) {
      TraceByPosition(output_.lines()[lines[i]]);
    }
    signs_.globs = tests_.globs;
    return std::move(signs_);
  }

 private:
  const TestFunction* Named(const std::string& name) const {
    const auto test = std::ranges::find(tests_.functions, name, &TestFunction::name);
    return test == tests_.functions.end() ? nullptr : &*test;
  }

  // Returns its index.
  size_t PointAt(const TestFunction& test, Sign sign) {
    std::vector<Suspect>& all = signs_.suspects;
    const auto known = std::ranges::find_if(all, [&](const Suspect& suspect) {
      return suspect.test.name == test.name && suspect.test.task_id == test.task_id;
    });
    if (known != all.end()) return known - all.begin();
    all.push_back({test, sign});
    return all.size() - 1;
  }

  std::optional<size_t> Trace(size_t index, bool is_detail) {
    const std::string& line = output_.lines()[index].text;
    for (const NamedLine& named : LinesNamedIn(line)) {
      const TestFunction* test = TestAt(named);
      if (test == nullptr) continue;
      const size_t suspect = PointAt(*test, Sign::kSourceLine);
      trace::OptionalInt& last_line = signs_.suspects[suspect].last_line;
      last_line = std::max(last_line.value_or(0), named.line);
      return suspect;
    }
    if (const TestFunction* test = TestNamedIn(line)) return PointAt(*test, Sign::kName);
    // A harness may announce a test before it runs. What follows the tests is a summary.
    if (is_detail || index + 1 == output_.lines().size()) return std::nullopt;
    for (size_t back = 1; back <= std::min(index, kLinesSearchedBack); ++back) {
      const std::string& before = output_.lines()[index - back].text;
      if (const TestFunction* test = TestNamedIn(before)) {
        return SaysPassed(before) ? std::nullopt : std::optional(PointAt(*test, Sign::kPosition));
      }
    }
    return std::nullopt;
  }

  const TestFunction* TestAt(const NamedLine& named) const {
    const auto file = starts_.find(named.file_name);
    if (file == starts_.end()) return nullptr;
    const auto after = file->second.upper_bound(named.line);
    return after == file->second.begin() ? nullptr : Named(std::prev(after)->second);
  }

  // A harness often prints a name in another form: `Sum/negative` for `TestSumNegative::run`.
  const TestFunction* TestNamedIn(const std::string& line) const {
    const std::string squeezed = text::Squeezed(line);
    std::set<std::string> words;
    for (const std::string& word : text::Words(line)) words.insert(text::Squeezed(word));
    const TestFunction* best = nullptr;
    size_t longest = 1;
    for (size_t i = 0; i < cores_.size(); ++i) {
      const std::string& core = cores_[i];
      if (text::HasWord(line, tests_.functions[i].name)) return &tests_.functions[i];
      if (core.size() > longest && (words.contains(core) || (core.size() > kShortestCore &&
                                                             absl::StrContains(squeezed, core)))) {
        best = &tests_.functions[i];
        longest = core.size();
      }
    }
    return best;
  }

  // Output that was read after the last case ended may have sat in a buffer, and says nothing.
  void TraceByPosition(const OutputLine& line) {
    const trace::Segment* segment =
        recording_.outline().SegmentAt(recording_.MainThread(), line.after_event_id);
    if (segment == nullptr || !segment->task_id) return;
    const auto test = std::ranges::find(tests_.functions, segment->task_id, &TestFunction::task_id);
    if (test != tests_.functions.end() && line.after_event_id < tests_end_) {
      signs_.suspects[PointAt(*test, Sign::kPosition)].output.push_back(line.text);
    }
  }

  // The function with "fail" in its name and arguments of its own that was called first.
  trace::OptionalInt ReportingFunction() {
    std::map<int64_t, int64_t> calls;
    for (trace::Statement row = reader_.database().Prepare("SELECT code_id, calls FROM cpp_counts");
         row.Step();) {
      calls[row.Int(0)] += row.Int(1);
    }
    std::map<int64_t, int64_t> by_first_frame;
    for (const auto& [code_id, count] : calls) {
      const std::string& qualname = reader_.CodeOf(code_id).qualname;
      const std::string family = recording_.language().FamilyName(qualname);
      if (count > kMostCallsOfAReport || Named(qualname) != nullptr ||
          !absl::StrContains(text::Squeezed(family.substr(family.rfind(':') + 1)), "fail")) {
        continue;
      }
      trace::Statement& first =
          reader_.Cached("SELECT min(id) FROM frames WHERE code_id = ?").With(code_id);
      const std::optional<trace::Frame> frame =
          first.Step() ? reader_.FindFrame(first.Int(0)) : std::nullopt;
      if (frame && std::ranges::count(LoadActivation(reader_, *frame).call.bindings,
                                      trace::Value::Kind::kText, &trace::Value::kind) > 0) {
        by_first_frame[frame->id] = code_id;
      }
    }
    return by_first_frame.empty() ? trace::OptionalInt() : by_first_frame.begin()->second;
  }

  void ReadReports() {
    const trace::OptionalInt code_id = ReportingFunction();
    trace::Statement rows =
        reader_.database().Prepare("SELECT id FROM frames WHERE code_id = ? ORDER BY id LIMIT ?");
    for (rows.With(code_id, kReportsRead); rows.Step();) {
      const std::optional<trace::Frame> frame = reader_.FindFrame(rows.Int(0));
      if (!frame) continue;
      Activation report = LoadActivation(reader_, *frame);
      const std::optional<trace::Frame> check = reader_.FindFrame(frame->parent_id.value_or(0));
      const TestFunction* test = TestAround(*frame);
      if (check && check->parent_id && !report.call.indirect &&
          Named(reader_.CodeOf(check->code_id).qualname) == nullptr) {
        report = LoadActivation(reader_, *check);
      }
      if (test != nullptr)
        signs_.suspects[PointAt(*test, Sign::kReport)].last_event_id =
            report.frame.call_event_id - 1;
      signs_.reports.push_back(std::move(report));
    }
  }

  const TestFunction* TestAround(const trace::Frame& inner) {
    const trace::Segment* segment =
        recording_.outline().SegmentAt(inner.thread_id, inner.call_event_id);
    std::optional<trace::Frame> frame = inner;
    for (int step = 0; frame && step < kCallersSearched; ++step) {
      for (const TestFunction& test : tests_.functions) {
        if (test.task_id ? segment != nullptr && segment->task_id == test.task_id
                         : test.frame_id == frame->id)
          return &test;
      }
      frame = reader_.FindFrame(frame->parent_id.value_or(0));
    }
    return nullptr;
  }

  int64_t EndOfCases() {
    int64_t end = 0;
    for (const trace::Segment& segment : recording_.outline().segments()) {
      if (segment.task_id) end = std::max(end, segment.last_event_id.value_or(0));
    }
    return end;
  }

  Recording& recording_;
  trace::Reader& reader_;
  const ProgramOutput& output_;
  TestFunctions tests_;
  std::vector<std::string> cores_;
  int64_t tests_end_ = EndOfCases();
  std::map<std::string, std::map<int64_t, std::string>>
      starts_;  // Functions by file name and line.
  HarnessSigns signs_;
};

}  // namespace

HarnessSigns ReadHarnessSigns(Recording& recording, const ProgramOutput& output) {
  return SignReader(recording, output).Read();
}

}  // namespace sensorium::query
