#include "query/model/state/statements.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/json_reader.h"

namespace sensorium::query {
namespace {

void ReadDetail(const JsonNode& detail, SourceStatement& statement) {
  statement.reads = detail["reads"].Texts();
  if (detail["may_change"].IsArray()) statement.may_change = detail["may_change"].Texts();
  statement.lends = detail["lends"].Texts();
  statement.reason = detail["reason"].text;
  for (const JsonNode& node : detail["calls"]) {
    SourceStatement::Call& call = statement.calls.emplace_back();
    call.callee = node["callee"].text;
    call.line = node["line"].Int().value_or(0);
    for (const JsonNode& argument : node["args"]) {
      call.arguments.push_back({std::string(argument.key), argument.Texts()});
    }
  }
  for (const JsonNode& node : detail["writes"]) {
    SourceStatement::Write& write = statement.writes.emplace_back();
    write.place = node["place"].text;
    write.reads = node["reads"].Texts();
    for (const JsonNode& index : node["calls"]) {
      const auto call = static_cast<size_t>(index.Int().value_or(0));
      if (call < statement.calls.size()) write.calls.push_back(call);
    }
  }
  if (detail["indirect"].IsTrue()) statement.side_effects = SideEffects::kPointerWrite;
  if (detail["shared"].IsTrue()) statement.side_effects = SideEffects::kShared;
  if (!statement.calls.empty()) statement.side_effects = SideEffects::kCalls;
}

}  // namespace

Statements::Statements(Recording& recording) : recording_(recording) {
  for (const trace::FocusCount& count : recording.meta().focus_counts)
    focused_.insert(count.code_id);

  JsonReader json;
  for (const trace::StatementRow& row : recording.reader().All<trace::StatementRow>()) {
    SourceStatement& statement = statements_[row.id];
    statement.code_id = row.code_id;
    statement.line = row.line;
    statement.kind = row.kind;
    focused_.insert(statement.code_id);
    if (const JsonNode& detail = json.Parse(row.detail); detail.IsPresent()) {
      ReadDetail(detail, statement);
    } else {
      recording.reader().database().ReportDamage(absl::StrCat("bad JSON in statement ", row.id));
    }
  }
}

const SourceStatement* Statements::Find(std::optional<int64_t> site) const {
  const auto found = site ? statements_.find(*site) : statements_.end();
  return found == statements_.end() ? nullptr : &found->second;
}

LineGaps Statements::GapsOf(const std::optional<std::set<int64_t>>& code_ids,
                            const std::optional<std::string>& task) const {
  const auto is_asked = [&](int64_t code_id) { return !code_ids || code_ids->contains(code_id); };
  LineGaps gaps;
  for (const trace::FocusCount& count : recording_.meta().focus_counts) {
    if (is_asked(count.code_id)) gaps.unstored_rows += count.statements - count.stored;
  }
  if (gaps.unstored_rows > 0) {
    gaps.remedy = recording_.language().RerecordCommand(recording_.meta(),
                                                        {.stored_calls = gaps.unstored_rows});
  }
  for (const auto& [id, statement] : statements_) {
    if (statement.reason.empty() || !is_asked(statement.code_id)) continue;
    gaps.skipped.push_back(
        {recording_.reader().CodeOf(statement.code_id).qualname, statement.line, statement.reason});
  }
  if (!recording_.reader().has_cpp_tables() || std::ranges::any_of(focused_, is_asked)) {
    gaps.window = recording_.meta().window;
    if (task != recording_.meta().focus_case) gaps.only_case = recording_.meta().focus_case;
  }
  return gaps;
}

}  // namespace sensorium::query
