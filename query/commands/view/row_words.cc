#include "query/commands/view/row_words.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/json_writer.h"
#include "query/format/picture/call_words.h"
#include "query/model/activation.h"
#include "query/model/origin/branch_outline.h"
#include "query/trace/redact/text_spans.h"

namespace sensorium::picture {
namespace {

using query::Activation;
using trace::Value;

// The whole values are a click away, so a row keeps its room for more of the arguments.
constexpr query::RowStyle kStyle = {.arguments = 8,
                                    .density = {.small = 48,
                                                .room = 56,
                                                .text = 80,
                                                .changes = 120,
                                                .drops_every_scope = true,
                                                .is_budgeted = true}};

constexpr size_t kBytesForWholeValues = 32 << 20;
constexpr size_t kLongestFailure = 400;

bool HasMarker(std::string_view text) {
  return text.find(trace::kRedactedMarker) != std::string_view::npos;
}

class Block {
 public:
  void BeginRow(const std::string& head, const std::string& tail) {
    rows_.push_back({Intern(head), Intern(tail)});
  }

  void Add(const std::string& role, const std::string& name, const std::string& text) {
    rows_.back().insert(rows_.back().end(), {Intern(role), Intern(name), Intern(text)});
  }

  std::string AsJson() const {
    JsonWriter json(JsonStrings::kPrintable);
    json.Object([&] {
      json.Field("strings",
                 [&] { json.List(strings_, [&](const auto* text) { json.Put(*text); }); });
      json.Field("rows", rows_);
    });
    return json.Take();
  }

 private:
  Index Intern(const std::string& text) {
    const auto [entry, is_new] = indexes_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(&entry->first);
    return entry->second;
  }

  std::unordered_map<std::string, Index> indexes_;
  std::vector<const std::string*> strings_;
  std::vector<std::vector<Index>> rows_;
};

class RowWriter {
 public:
  RowWriter(query::Recording& recording, const FrameIndex& frame_index, const CallTree& call_tree,
            const std::vector<ListedFailure>& failures, const query::Statements& statements)
      : reader_(recording.reader()),
        header_(recording.header()),
        language_(recording.language()),
        frame_index_(frame_index),
        call_tree_(call_tree),
        failures_(failures),
        statements_(statements),
        outlines_(query::ReadBranchOutlines(recording)) {}

  RowWords Write(const std::vector<bool>& is_evidence, const BlockSink& sink) && {
    // The first for each frame: `main` is on the stack at every failure of a suite.
    for (const trace::FailureFrameRow& row : reader_.FramesAtFailures()) {
      if (row.payload) snapshots_.try_emplace(row.frame_id, *row.payload);
    }
    size_t bytes = 0;
    for (size_t index = 0; index < call_tree_.rows.size(); ++index) {
      has_room_ = bytes < kBytesForWholeValues || is_evidence[index];
      words_.facts.emplace_back();
      WriteRow(call_tree_.rows[index]);
      words_.abridged_rows += (facts().flags & RowFacts::kAbridged) != 0 ? 1 : 0;
      if ((index + 1) % kRowsPerBlock == 0 || index + 1 == call_tree_.rows.size())
        bytes += sink(std::exchange(block_, {}).AsJson());
    }
    for (const auto& [call, last] : last_statements_) {
      const RowFacts& ending = words_.facts[call];
      if ((ending.flags & (RowFacts::kRaised | RowFacts::kUnended)) == 0)
        NoteJump(last, ending.last_line > 0 ? ending.last_line : INT32_MAX);
    }
    return std::move(words_);
  }

 private:
  struct Statement {
    size_t row = 0;
    std::optional<bool> outcome;
  };

  RowFacts& facts() { return words_.facts.back(); }

  void NoteJump(const Statement& statement, int64_t next_line) {
    RowFacts& before = words_.facts[statement.row];
    const auto outline = outlines_.find(before.code_id);
    if (outline == outlines_.end()) return;
    before.last_line =
        outline->second.JumpBetween(before.line, statement.outcome, next_line).value_or(0);
  }

  void FollowStatements(const Row& row, const trace::Event& event) {
    const auto last = last_statements_.extract(row.parent);
    if (event.kind != trace::EventKind::kLine) return;
    if (last && !event.payload.after_gap) NoteJump(last.mapped(), facts().line);
    last_statements_[row.parent] = {words_.facts.size() - 1, event.payload.condition};
  }

  void WriteRow(const Row& row) {
    switch (row.kind) {
      case Row::Kind::kCall:
        return WriteCall(row, frame_index_.frames()[row.subject]);
      case Row::Kind::kStatement:
      case Row::Kind::kEvent: {
        const trace::Event event = reader_.FindEvent(row.event_id).value_or(trace::Event());
        WriteEvent(event);
        return FollowStatements(row, event);
      }
      case Row::Kind::kFailure: {
        const ListedFailure& listed = failures_[row.subject];
        const bool has_text = !AssertionLines(listed.failure).empty();
        return block_.BeginRow(
            listed.headline, has_text ? query::OneLine(listed.failure.text, kLongestFailure) : "");
      }
      case Row::Kind::kOmitted:
        last_statements_.erase(row.parent);
        [[fallthrough]];
      case Row::Kind::kSection:
      case Row::Kind::kGap:
        return block_.BeginRow("", "");
    }
  }

  void WriteCall(const Row& row, const BareFrame& frame) {
    const Activation call =
        query::LoadActivation(reader_, reader_.FindFrame(frame.id).value_or(trace::Frame()));
    // A row is cut at its end, and `this` is the longest argument and says least.
    Activation shown = call;
    if (std::vector<Value>& arguments = shown.call.bindings;
        !arguments.empty() && arguments.front().name == "this")
      std::rotate(arguments.begin(), arguments.begin() + 1, arguments.end());
    query::Abridger afresh(header_);
    const query::CallWords words = query::WordsOfCall(shown, kStyle, afresh);
    block_.BeginRow(words.arguments, words.ending);
    facts() = {.code_id = frame.code_id,
               .line = call.call.indirect ? 0 : call.call.call_line.value_or(0),
               .last_line = call.line_reached.value_or(0)};
    if (const auto* returned = call.result ? statements_.Find(call.result->site) : nullptr)
      facts().last_line = returned->line;
    if (call.state == Activation::State::kUnwound) facts().flags |= RowFacts::kRaised;
    if (frame.closed_by == trace::ClosedBy::kOpen) facts().flags |= RowFacts::kUnended;

    FunctionUse& function = words_.functions[frame.code_id];
    function.Reach(call.line_reached);
    const bool is_parted = call_tree_.rows[row.parent].kind == Row::Kind::kSection;
    // A caller that is not in the page has no source there, and needs no note.
    FunctionUse unseen;
    const auto caller = frame.parent == kNone
                            ? words_.functions.end()
                            : words_.functions.find(frame_index_.frames()[frame.parent].code_id);
    FunctionUse& caller_use = caller == words_.functions.end() ? unseen : caller->second;
    caller_use.Reach(facts().line);
    caller_use.NoteAtLine(call.call.bindings, facts().line);

    AddValues("argument", call.call.bindings, function);
    if (const auto snapshot = snapshots_.find(frame.id); snapshot != snapshots_.end())
      AddValues("at a failure", reader_.ReadPayload(snapshot->second, 'f', frame.id).bindings,
                function);
    if (call.result) {
      if (call.result->result) AddValues("result", {&*call.result->result, 1}, function);
      AddValues("out", call.result->bindings, function);
      AddValues("written", call.result->deltas, function);
    }
    if (is_parted && frame.parent != kNone) {
      block_.Add("caller", "",
                 query::FrameLabel(reader_, frame_index_.frames()[frame.parent].id).value_or(""));
    } else if (const auto frameless = query::FramelessCaller(reader_, call.call)) {
      block_.Add("caller", "", *frameless);
    }
  }

  void WriteEvent(const trace::Event& event) {
    const trace::Payload& payload = event.payload;
    facts() = {.code_id = event.code_id.value_or(0), .line = event.line.value_or(0)};
    if (event.kind == trace::EventKind::kRaise) facts().flags |= RowFacts::kRaised;
    std::string words = WordsOfEvent(language_, event);
    // A statement's row is already at its line.
    const std::string line = absl::StrCat("L", facts().line);
    if (event.kind == trace::EventKind::kLine && words.starts_with(line))
      words.erase(0, words.find_first_not_of(' ', line.size()));
    block_.BeginRow(std::string(EnumName(event.kind)), words);
    if (!event.code_id) return;

    FunctionUse& function = words_.functions[*event.code_id];
    function.Reach(event.line);
    function.withholds |= payload.exception && HasMarker(payload.exception->message.value_or(""));
    function.NoteAtLine(payload.deltas, facts().line);
    AddValues("argument", payload.bindings, function);
    for (const Value& place : payload.deltas) {
      const bool is_observed = std::ranges::count(payload.observed, place.name) > 0;
      AddValues(is_observed ? "found changed" : "written", {&place, 1}, function);
    }
    AddValues("known", payload.known, function);
  }

  void AddValues(const char* role, std::span<const Value> values, FunctionUse& function) {
    for (const Value& value : values) {
      function.Note(value);
      if (!has_room_) {
        facts().flags |= RowFacts::kAbridged;
        continue;
      }
      text_.clear();
      query::AppendValue(language_, value, query::Detail::kFull, text_);
      block_.Add(role, value.name, text_);
    }
  }

  trace::Reader& reader_;
  const query::RunHeader& header_;
  const lang::Language& language_;
  const FrameIndex& frame_index_;
  const CallTree& call_tree_;
  const std::vector<ListedFailure>& failures_;
  const query::Statements& statements_;
  const std::map<int64_t, query::BranchOutline> outlines_;
  std::map<Index, Statement> last_statements_;  // By the row of their call.
  std::map<int64_t, std::string> snapshots_;    // Payloads, by frame id.
  bool has_room_ = true;
  Block block_;
  std::string text_;
  RowWords words_;
};

}  // namespace

RowWords WriteRowWords(query::Recording& recording, const FrameIndex& frame_index,
                       const CallTree& call_tree, const std::vector<ListedFailure>& failures,
                       const query::Statements& statements, const std::vector<bool>& is_evidence,
                       const BlockSink& sink) {
  return RowWriter(recording, frame_index, call_tree, failures, statements)
      .Write(is_evidence, sink);
}

}  // namespace sensorium::picture
