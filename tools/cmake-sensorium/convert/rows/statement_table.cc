#include "tools/cmake-sensorium/convert/rows/statement_table.h"

#include <algorithm>

#include "query/base/json_writer.h"
#include "tools/cmake-sensorium/convert/spool/abi_names.h"

namespace sensorium::convert {
namespace {

bool HaveSameStatements(const FunctionPlan& left, const FunctionPlan& right) {
  return std::ranges::equal(left.focus.statements, right.focus.statements,
                            [](const StatementPlan& one, const StatementPlan& other) {
                              return one.layout.line == other.layout.line &&
                                     one.detail == other.detail;
                            });
}

// A condition's text goes into its rows, where it is redacted.
std::string WithoutText(std::string_view detail) {
  JsonReader reader;
  JsonWriter json;
  const JsonNode& parsed = reader.Parse(detail);
  if (!parsed.IsObject()) return "{}";
  json.Object([&] {
    for (const JsonNode& member : parsed) {
      if (member.key != "text") json.Field(member.key, member);
    }
  });
  return json.Take();
}

}  // namespace

void StatementTable::Update(trace::Writer& writer, const Plans& plans,
                            const std::map<uint64_t, uint64_t>& completed) {
  for (auto& [code, count] : counts_) count.completed = 0;
  for (const auto& [id, statements] : completed) {
    const FunctionPlan* function = plans.function(id);
    if (function == nullptr) continue;
    Count& count = counts_[function->code->id];
    count.code = function->code;
    count.completed += statements;
    if (first_ids_.contains(function)) continue;
    const auto [same_code, is_new] = written_.try_emplace(function->code->id, function);
    const bool is_repeat = !is_new && HaveSameStatements(*function, *same_code->second);
    first_ids_.emplace(function, is_repeat ? IdOf(*same_code->second, 0) : last_id_ + 1);
    if (is_repeat) continue;
    for (const StatementPlan& statement : function->focus.statements) {
      writer.AddStatement({++last_id_, function->code->id, statement.layout.line,
                           EnumName(statement.layout.kind, "skipped"),
                           WithoutText(statement.detail)});
    }
  }
}

}  // namespace sensorium::convert
