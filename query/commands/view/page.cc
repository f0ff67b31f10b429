// A run as one HTML page. page/model.js describes the data from the reader's side.

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <ranges>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/escape.h"
#include "query/base/json_writer.h"
#include "query/commands/view/call_tree.h"
#include "query/commands/view/findings.h"
#include "query/commands/view/html.h"
#include "query/commands/view/row_words.h"
#include "query/commands/view/view.h"
#include "query/format/answer_text.h"
#include "query/format/picture/call_words.h"
#include "query/format/picture/timeline.h"
#include "query/format/state_text.h"
#include "query/model/activation.h"
#include "query/model/failed_tests.h"
#include "query/model/program_output.h"
#include "query/model/state/statements.h"

namespace sensorium::picture {
namespace {

using Kind = Row::Kind;

constexpr size_t kOutputLines = 5000;
constexpr size_t kLongestLine = 1000;
constexpr size_t kAssertionLines = 200;

class PageWriter {
 public:
  PageWriter(const trace::Store& store, query::Recording& recording,
             const query::ViewRequest& request)
      : store_(store),
        recording_(recording),
        request_(request),
        frame_index_(recording),
        timeline_(Timeline::Of(frame_index_)),
        statements_(recording),
        failures_(ListFailures(recording)),
        findings_(Findings::Of(store, recording, failures_)),
        call_tree_(CallTree::Of(recording, frame_index_, failures_)) {}

  query::PageTally Write(const Sink& sink) && {
    const Thinning thinning = Thin(call_tree_, frame_index_, CitedRows(), request_.limit);
    frame_rows_ = call_tree_.RowsOf(Kind::kCall, frame_index_.frames().size());
    if (const std::optional<size_t> first = findings_.first) {
      tally_.opens_at =
          absl::StrCat(failures_[*first].test.value_or(""), ": ", failures_[*first].headline);
    }
    HtmlWriter html(
        absl::StrCat(tally_.opens_at ? "FAILED " + *tally_.opens_at : Program(), " - Sensorium"),
        findings_.first ? findings_.of_failure.at(*findings_.first).doctor : findings_.doctor,
        sink);

    int64_t blocks = 0;
    words_ = WriteRowWords(recording_, frame_index_, call_tree_, failures_, statements_,
                           thinning.is_evidence, [&](const std::string& block) {
                             return html.AddBlock(absl::StrCat("rows-", blocks++), block);
                           });
    tally_.rows = std::ssize(call_tree_.rows) -
                  std::ranges::count(call_tree_.rows, Kind::kOmitted, &Row::kind);
    tally_.rows_left_out = thinning.rows_left_out;
    tally_.abridged_rows = words_.abridged_rows;

    ReadSources();
    for (int64_t index = 0; const SourceFile& file : sources_.files) {
      json_.Put(file.lines);
      html.AddBlock(absl::StrCat("source-", index++), json_.Take());
    }
    json_.Object([&] { PutOutput(); });
    html.AddBlock("output", json_.Take());
    json_.Object([&] {
      PutRun();
      PutFunctions();
      PutSections();
      PutFailures();
      json_.Field("rows", [&] { json_.Object([&] { PutRows(); }); });
      json_.Field("slices", [&] { json_.Object([&] { PutSlices(); }); });
    });
    html.AddBlock("run", json_.Take());
    html.Finish();
    tally_.sources = std::move(sources_.files);
    return std::move(tally_);
  }

 private:
  std::string Program() const {
    std::vector<std::string> argv = recording_.meta().argv;
    if (!argv.empty()) argv[0] = std::filesystem::path(argv[0]).filename();
    return text::Clipped(text::ShellCommand(argv), kLongestLine);
  }

  std::vector<Index> CitedRows() const {
    const std::vector<Index> rows = call_tree_.RowsOf(Kind::kCall, frame_index_.frames().size());
    std::vector<Index> cited;
    for (const auto& [failure, finding] : findings_.of_failure) {
      for (const int64_t id : finding.cited) {
        if (const Index frame = frame_index_.FindFrame(id); frame != kNone)
          cited.push_back(rows[frame]);
      }
    }
    return cited;
  }

  Index RowOfFrame(trace::OptionalInt id) const {
    const Index frame = frame_index_.FindFrame(id);
    return frame == kNone ? kNone : frame_rows_[frame];
  }

  void ReadSources() {
    for (const auto& [id, statement] : statements_.all()) {
      if (words_.functions.contains(statement.code_id))
        words_.functions[statement.code_id].Reach(statement.line);
    }
    SourceOptions options = {!request_.no_source, request_.source, {}};
    for (const ListedFailure& listed : failures_) {
      if (const auto& file = listed.failure.file; file && listed.failure.line > 0)
        options.lines.emplace(*file, listed.failure.line.value_or(0));
    }
    for (const Finding& finding : findings_.of_failure | std::views::values) {
      for (const MarkedLine& suspect : finding.suspects)
        options.lines.emplace(suspect.file, suspect.line);
    }
    sources_ = Sources::Read(store_, recording_, words_.functions, options);
    for (Index index = 0; const SourceFile& file : sources_.files)
      file_indexes_[file.path] = index++;
  }

  Index FileIndex(const std::optional<std::string>& path) const {
    const auto found = file_indexes_.find(path.value_or(""));
    return found == file_indexes_.end() ? kNone : found->second;
  }

  void PutOutput() {
    const query::ProgramOutput output(recording_);
    const std::span lines(output.lines());
    const size_t shown = std::min(lines.size(), kOutputLines);
    json_.Field("wasRecorded", !recording_.meta().Lacks(trace::Capability::kOutput));
    json_.Field("leftOut", lines.size() - shown);
    json_.Field("lines", [&] {
      json_.List(lines.last(shown), [&](const query::OutputLine& line) {
        json_.Put(text::Clipped(line.text, kLongestLine));
      });
    });
  }

  void PutRun() {
    const query::RunHeader& run = recording_.header();
    json_.Field("id", run.id);
    json_.Field("reference", text::ShellWord(run.reference));
    json_.Field("program", Program());
    json_.Field("exit", query::ExitText(recording_.meta()));
    json_.Field("caveats", Caveats(recording_));
    json_.Field("verdict", findings_.verdict);
    json_.Field("isInDoubt", findings_.is_in_doubt);
    json_.Field("doctor", findings_.doctor);
    json_.Field("info", findings_.info);
    json_.Field("canRefocus", run.language->CanBeRerun());
    json_.Field("focusCase", recording_.meta().focus_case);
    json_.Field("rowsPerBlock", kRowsPerBlock);
    json_.Field("rowsLeftOut", tally_.rows_left_out);
    json_.Field("abridgedRows", tally_.abridged_rows);
    json_.Field("endNs", timeline_.end_ns);
    json_.Field("endEvent", recording_.reader().EventCount());
    json_.Field("threads", [&] {
      json_.List(frame_index_.threads(),
                 [&](int64_t id) { json_.Put(ThreadName(recording_, id)); });
    });
    json_.Objects("files", sources_.files, [&](const SourceFile& file) {
      json_.Field("path", file.path);
      json_.Field("problem", ProblemOf(file.state));
    });
  }

  void PutFunctions() {
    json_.Objects("functions", std::views::keys(words_.functions), [&](int64_t id) {
      const trace::Code& code = recording_.reader().CodeOf(id);
      json_.Field("id", id);
      json_.Field("name", code.qualname);
      json_.Field("file", FileIndex(query::ShortPath(recording_, code.file)));
      json_.Field("line", code.first_line);
      json_.Field("firstLine", sources_.extents[id].first);
      json_.Field("lastLine", sources_.extents[id].last);
      json_.Field("focusSpec",
                  text::ShellWord(recording_.language().FocusSpec(recording_.meta(), code)));
      json_.Field("isFocused", statements_.IsFocused(id));
      query::AnswerText gaps;
      if (statements_.IsFocused(id))
        query::WriteLineGaps(statements_.GapsOf(std::set{id}, recording_.meta().focus_case), gaps);
      json_.Field("lineGaps", std::vector<std::string>(
                                  absl::StrSplit(std::move(gaps).Text(), '\n', absl::SkipEmpty())));
    });
  }

  void PutSections() {
    json_.Objects("sections", call_tree_.sections, [&](const CallTreeSection& section) {
      const trace::Task* task = section.task;
      json_.Field("calls", section.calls);
      json_.Field("thread", frame_index_.FindThread(section.thread_id));
      if (task == nullptr) {
        const bool is_outside =
            section.thread_id == recording_.MainThread() && !recording_.outline().tasks().empty();
        json_.Field("name", is_outside ? "outside any task"
                                       : "thread " + ThreadName(recording_, section.thread_id));
        json_.Field(
            "startedBy",
            query::FrameLabel(recording_.reader(),
                              recording_.outline().ThreadOf(section.thread_id).starter_frame_id));
        return;
      }
      json_.Field("name", task->name);
      json_.Field("task", absl::StrCat("t", task->id));
      json_.Field("taskWord", text::ShellWord(task->name));
      json_.Field("verdict", query::TaskVerdict(*task));
      const auto span = timeline_.tasks.find(task->id);
      if (span == timeline_.tasks.end()) return;
      const auto& [first_event_id, last_event_id, start_ns, end_ns] = span->second;
      json_.Field("events", std::array{first_event_id, last_event_id});
      if (start_ns) json_.Field("time", std::array{*start_ns, end_ns});
    });
  }

  void PutFailures() {
    const std::vector<Index> rows = call_tree_.RowsOf(Kind::kFailure, failures_.size());
    json_.Field("firstFailure", findings_.first);
    json_.Objects("failures", std::views::iota(size_t{0}, failures_.size()), [&](size_t index) {
      const ListedFailure& listed = failures_[index];
      std::vector<std::string> lines = AssertionLines(listed.failure);
      if (lines.size() > kAssertionLines) {
        lines[kAssertionLines] =
            absl::StrCat("... ", lines.size() - kAssertionLines, " more lines");
        lines.resize(kAssertionLines + 1);
      }
      json_.Field("row", rows[index]);
      json_.Field("test", listed.test);
      json_.Field("headline", listed.headline);
      json_.Field("text", lines);
      json_.Field("file", FileIndex(listed.failure.file));
      json_.Field("line", listed.failure.line.value_or(0));
      json_.Field("thread", frame_index_.FindThread(listed.failure.thread_id));
      json_.Field("afterNs", TimeBefore(frame_index_, listed.failure));
      const auto finding = findings_.of_failure.find(index);
      if (finding != findings_.of_failure.end())
        json_.Field("finding", [&] { json_.Object([&] { PutFinding(finding->second); }); });
    });
  }

  void PutMarkedLine(const MarkedLine& marked) {
    json_.Field("call", RowOfFrame(marked.frame_id));
    json_.Field("event", marked.event_id);
    json_.Field("file", FileIndex(marked.file));
    json_.Field("line", marked.line);
    json_.Field("words", marked.words);
  }

  void PutFinding(const Finding& finding) {
    json_.Field("doctor", finding.doctor);
    json_.Field("clues",
                [&] { json_.List(finding.clues, [&](int64_t id) { json_.Put(RowOfFrame(id)); }); });
    json_.Objects("suspects", finding.suspects,
                  [&](const MarkedLine& each) { PutMarkedLine(each); });
    if (const std::optional<MarkedLine>& thrown = finding.thrown)
      json_.Field("thrown", [&] { json_.Object([&] { PutMarkedLine(*thrown); }); });
    json_.Field("testRow", RowOfFrame(finding.test_frame));
    json_.Field("threads", finding.threads);
    json_.Field("output", finding.output);
  }

  // Each number as its difference from the one before, which is small and so packs well.
  void PutColumn(const char* name, const auto& items, const auto& number_of) {
    int64_t previous = 0;
    json_.Field(name, [&] {
      json_.List(items, [&](const auto& item) {
        const auto number = static_cast<int64_t>(std::invoke(number_of, item));
        json_.Put(static_cast<uint64_t>(number) - std::exchange(previous, number));
      });
    });
  }

  void PutRows() {
    PutColumn("kind", call_tree_.rows, &Row::kind);
    PutColumn("level", call_tree_.rows, &Row::level);
    PutColumn("event", call_tree_.rows, &Row::event_id);
    int64_t frame_id = 0;  // Repeating the last costs nothing where no number is needed.
    PutColumn("subject", call_tree_.rows, [&](const Row& row) {
      if (row.kind == Kind::kCall) frame_id = frame_index_.frames()[row.subject].id;
      const bool has_own =
          row.kind != Kind::kCall && row.kind != Kind::kStatement && row.kind != Kind::kEvent;
      return has_own ? row.subject : frame_id;
    });
    PutColumn("code", words_.facts, &RowFacts::code_id);
    PutColumn("line", words_.facts, &RowFacts::line);
    PutColumn("lastLine", words_.facts, &RowFacts::last_line);
    PutColumn("flags", words_.facts, &RowFacts::flags);
  }

  void PutSlices() {
    std::vector<Slice> slices;
    std::ranges::copy_if(timeline_.slices, std::back_inserter(slices),
                         [&](const Slice& slice) { return frame_rows_[slice.frame] != kNone; });
    const auto first = [&](const Slice& slice) { return frame_index_.events()[slice.first_event]; };
    PutColumn("row", slices, [&](const Slice& slice) { return frame_rows_[slice.frame]; });
    PutColumn("thread", slices, [&](const Slice& slice) { return first(slice).thread; });
    PutColumn("depth", slices, &Slice::depth);
    PutColumn("end", slices, &Slice::end);
    PutColumn("firstEvent", slices, [&](const Slice& slice) { return first(slice).id; });
    PutColumn("lastEvent", slices,
              [&](const Slice& slice) { return frame_index_.events()[slice.last_event].id; });
    PutColumn("startNs", slices,
              [&](const Slice& slice) { return first(slice).is_timed ? first(slice).ns : -1; });
    PutColumn("endNs", slices, &Slice::end_ns);
  }

  const trace::Store& store_;
  query::Recording& recording_;
  const query::ViewRequest& request_;
  const FrameIndex frame_index_;
  const Timeline timeline_;
  const query::Statements statements_;
  const std::vector<ListedFailure> failures_;
  const Findings findings_;
  CallTree call_tree_;
  std::vector<Index> frame_rows_;
  RowWords words_;
  Sources sources_;
  std::map<std::string, Index> file_indexes_;
  JsonWriter json_{JsonStrings::kPrintable};
  query::PageTally tally_;
};

}  // namespace

}  // namespace sensorium::picture

namespace sensorium::query {

PageTally WritePage(const trace::Store& store, Recording& recording, const ViewRequest& request,
                    const picture::Sink& sink) {
  return picture::PageWriter(store, recording, request).Write(sink);
}

}  // namespace sensorium::query
