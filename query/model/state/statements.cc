#include "query/model/state/statements.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "query/base/json_tape.h"

namespace sensorium::query {
namespace {

using trace::JsonNode;

std::vector<std::string> TextsOf(const JsonNode& list) {
  std::vector<std::string> texts;
  list.ForEachChild([&](const JsonNode& element) { texts.emplace_back(element.text); });
  return texts;
}

int64_t IntOf(const JsonNode& node) {
  int64_t number = 0;
  std::from_chars(node.text.begin(), node.text.end(), number);
  return number;
}

SourceStatement::Write ReadWrite(const JsonNode& node) {
  SourceStatement::Write write;
  node.ForEachChild([&](const JsonNode& member) {
    if (member.key == "place") write.place = member.text;
    if (member.key == "reads") write.reads = TextsOf(member);
    if (member.key != "calls") return;
    member.ForEachChild([&](const JsonNode& index) { write.calls.push_back(IntOf(index)); });
  });
  return write;
}

SourceStatement::Call ReadCall(const JsonNode& node) {
  SourceStatement::Call call;
  node.ForEachChild([&](const JsonNode& member) {
    if (member.key == "callee") call.callee = member.text;
    if (member.key == "line") call.line = IntOf(member);
    if (member.key != "args") return;
    member.ForEachChild([&](const JsonNode& argument) {
      call.arguments.push_back({std::string(argument.key), TextsOf(argument)});
    });
  });
  return call;
}

void ReadDetail(const JsonNode& detail, SourceStatement& statement) {
  detail.ForEachChild([&](const JsonNode& member) {
    if (member.key == "reads") statement.reads = TextsOf(member);
    if (member.key == "indirect" && member.IsTrue())
      statement.side_effects = SideEffects::kPointerWrite;
    if (member.key == "shared" && member.IsTrue()) statement.side_effects = SideEffects::kShared;
    if (member.key == "may_change") statement.may_change = TextsOf(member);
    if (member.key == "reason") statement.reason = member.text;
    member.ForEachChild([&](const JsonNode& element) {
      if (member.key == "writes") statement.writes.push_back(ReadWrite(element));
      if (member.key == "calls") statement.calls.push_back(ReadCall(element));
    });
  });
  if (!statement.calls.empty()) statement.side_effects = SideEffects::kCalls;
  for (SourceStatement::Write& write : statement.writes) {
    std::erase_if(write.calls, [&](size_t call) { return call >= statement.calls.size(); });
  }
}

}  // namespace

Statements::Statements(Recording& recording) : recording_(recording) {
  for (const trace::Meta& count : recording.meta()["focus_counts"].Elements()) {
    focused_.insert(count["code_id"].Int().value_or(0));
  }
  trace::Database& database = recording.reader().database();
  if (!database.QueryInt("SELECT 1 FROM sqlite_master WHERE name = 'cpp_statements'")) return;
  trace::JsonTape tape;
  for (trace::Statement row =
           database.Prepare("SELECT id, code_id, line, kind, detail FROM cpp_statements");
       row.Step();) {
    SourceStatement& statement = statements_[row.Int(0)];
    statement.code_id = row.Int(1);
    statement.line = row.Int(2);
    statement.kind = row.Text(3);
    focused_.insert(statement.code_id);
    if (const JsonNode* detail = tape.Parse(row.Text(4))) {
      ReadDetail(*detail, statement);
    } else {
      database.ReportDamage(absl::StrCat("bad JSON in statement ", row.Int(0)));
    }
  }
}

const SourceStatement* Statements::Find(std::optional<int64_t> site) const {
  const auto found = site ? statements_.find(*site) : statements_.end();
  return found == statements_.end() ? nullptr : &found->second;
}

LineGaps Statements::GapsOf(const std::optional<std::set<int64_t>>& code_ids) const {
  const auto is_asked = [&](int64_t code_id) { return !code_ids || code_ids->contains(code_id); };
  LineGaps gaps;
  for (const trace::Meta& count : recording_.meta()["focus_counts"].Elements()) {
    if (!is_asked(count["code_id"].Int().value_or(0))) continue;
    gaps.unstored_rows += count["statements"].Int().value_or(0) - count["stored"].Int().value_or(0);
  }
  if (gaps.unstored_rows > 0) {
    gaps.remedy = recording_.language().RerecordCommand(recording_.meta(),
                                                        {.stored_calls = gaps.unstored_rows});
  }
  for (const auto& [id, statement] : statements_) {
    if (statement.kind != "skipped" || !is_asked(statement.code_id)) continue;
    gaps.skipped.push_back(
        {recording_.reader().CodeOf(statement.code_id).qualname, statement.line, statement.reason});
  }
  if (!recording_.reader().has_cpp_tables() || std::ranges::any_of(focused_, is_asked)) {
    gaps.window = recording_.meta()["window"].Text();
  }
  return gaps;
}

}  // namespace sensorium::query
