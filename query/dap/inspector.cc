#include "query/dap/inspector.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/status.h"
#include "query/format/rows.h"
#include "query/format/state_text.h"
#include "query/model/failed_tests.h"
#include "query/model/predicate/evaluator.h"

namespace sensorium::dap {
namespace {

using query::Moment;
using trace::Value;
using Age = query::Variables::Age;

constexpr int64_t kMostFramesAtOnce = 1000;
constexpr size_t kLongestFrameName = 200;

// Follows the name of a scope, or a value.
const char* RemarkOn(Age age) {
  switch (age) {
    case Age::kPresent:
      break;
    case Age::kStartOfStatement:
      return " (as this statement began)";
    case Age::kLastStoredStatement:
      return " (after the last statement that was stored)";
    case Age::kEntry:
      return " (at entry)";
    case Age::kFailure:
      return " (at the failure)";
  }
  return "";
}

Value AsValue(const lang::Scalar& scalar) {
  using Kind = lang::Scalar::Kind;
  Value value;
  value.kind = scalar.kind == Kind::kBool     ? Value::Kind::kBool
               : scalar.kind == Kind::kNumber ? Value::Kind::kNumber
               : scalar.kind == Kind::kText   ? Value::Kind::kText
                                              : Value::Kind::kNone;
  value.truth = !scalar.number.IsZero();
  value.text = scalar.kind == Kind::kNumber ? scalar.number.Text() : scalar.text;
  return value;
}

}  // namespace

Json Inspector::Threads() {
  Json threads = Json::array();
  const int64_t own = replay_.NumberOfThread(replay_.now.frame.thread_id);
  for (int64_t number = 1; number <= std::max(own, std::ssize(replay_.thread_ids)); ++number) {
    const std::optional<Moment> moment = replay_.MomentOfThread(number);
    if (!moment) continue;
    const std::string name = replay_.recording->outline().ThreadOf(moment->frame.thread_id).name;
    threads.push_back({{"id", number}, {"name", text::Printable(name)}});
  }
  return {{"threads", threads}};
}

Json Inspector::DescribeFrame(const Moment& moment) {
  const trace::Code& code = replay_.recording->reader().CodeOf(moment.frame.code_id);
  const std::string path = query::ShortPath(*replay_.recording, code.file);
  const picture::FoundSource& found = replay_.sources.Locate(path);
  Json source = {{"name", text::Printable(fs::path(path).filename().string())}};
  if (!found.file.empty()) source["path"] = found.file.string();
  if (found.state != picture::SourceState::kShown) source["origin"] = ProblemOf(found.state);
  const bool has_line = moment.line > 0;
  return {
      {"id", moment.frame.id},
      {"name", absl::StrCat(text::Clipped(code.qualname, kLongestFrameName),
                            has_line ? "" : " (line not recorded)")},
      {"source", source},
      {"line", (has_line ? moment.line.value_or(0) : code.first_line) - 1 + numbering_.first_line},
      {"column", numbering_.first_column}};
}

absl::StatusOr<Json> Inspector::StackTrace(const Json& arguments) {
  const int64_t thread = arguments.at("threadId");
  std::optional<Moment> moment = replay_.MomentOfThread(thread);
  if (!moment) return absl::NotFoundError(absl::StrCat("thread ", thread, " is in no traced call"));
  const int64_t depth = moment->frame.depth;
  const int64_t levels = arguments.value("levels", int64_t{0});
  const int64_t start =
      std::clamp<int64_t>(arguments.value("startFrame", int64_t{0}), 0, INT32_MAX);
  const int64_t end =
      start + (levels > 0 ? std::min(levels, kMostFramesAtOnce) : kMostFramesAtOnce);
  Json frames = Json::array();
  int64_t count = 0;
  for (; moment && count < end; moment = replay_.stepper.CallerOf(*moment)) {
    if (count++ < start) continue;
    frames_.insert_or_assign(moment->frame.id, *moment);
    frames.push_back(DescribeFrame(*moment));
  }
  return Json{{"stackFrames", frames},
              {"totalFrames", moment ? std::max(depth, count) + 1 : count}};
}

absl::StatusOr<Moment> Inspector::FrameOf(const Json& arguments) {
  const int64_t id = arguments.value("frameId", replay_.now.frame.id);
  if (id == replay_.now.frame.id) return replay_.now;
  const auto found = frames_.find(id);
  if (found != frames_.end()) return found->second;
  return absl::NotFoundError(absl::StrCat("no stack at this stop has listed a frame ", id));
}

int64_t Inspector::ReferenceTo(std::vector<Entry> entries) {
  references_.push_back(std::move(entries));
  return std::ssize(references_);
}

std::vector<Inspector::Entry> Inspector::EndingOf(const query::Activation& call) const {
  const lang::Language& language = replay_.recording->language();
  std::vector<Entry> entries;
  if (call.result) {
    if (call.result->result) entries.push_back({"result", call.result->result});
    for (const Value& changed : call.result->bindings) entries.push_back({changed.name, changed});
  } else if (call.frame.unwound_by) {
    query::AppendException(language, *call.frame.unwound_by,
                           entries.emplace_back(Entry{"left by"}).words);
  }
  return entries;
}

absl::StatusOr<Json> Inspector::Scopes(const Json& arguments) {
  SENSORIUM_ASSIGN(const Moment moment, FrameOf(arguments));
  const query::Variables found = replay_.variables.At(moment);
  const auto entries_of = [](const std::vector<Value>& values) {
    std::vector<Entry> entries;
    for (const Value& value : values) {
      // Of one name, only the innermost can be seen.
      std::erase_if(entries, [&](const Entry& outer) { return outer.name == value.name; });
      entries.push_back({value.name, value});
    }
    return entries;
  };
  std::vector<Entry> own = entries_of(found.state.variables());
  if (found.call.call.bindings_unread && found.age != Age::kFailure)
    own.push_back({"(other arguments)", std::nullopt, "not recorded"});
  if (!found.has_locals) {
    const std::string command = replay_.CommandForStatements({moment.frame.code_id});
    own.push_back({"(locals)", std::nullopt,
                   command.empty() ? "not recorded" : "not recorded; run: " + command});
  }
  Json scopes = Json::array();
  const auto add = [&](const std::string& name, std::vector<Entry> entries) {
    if (entries.empty() && !scopes.empty()) return;
    scopes.push_back({{"name", text::Printable(name)},
                      {"variablesReference", ReferenceTo(std::move(entries))},
                      {"expensive", false}});
  };
  add(absl::StrCat(found.has_locals ? "Locals" : "Arguments", RemarkOn(found.age)), std::move(own));
  scopes.back()["presentationHint"] = found.has_locals ? "locals" : "arguments";
  add(absl::StrCat("Arguments", RemarkOn(Age::kFailure)), entries_of(found.arguments_at_failure));
  trace::Reader& reader = replay_.recording->reader();
  const std::optional<trace::Event> event = reader.FindEvent(moment.stop.event_id);
  if (const auto callee = event ? reader.FindFrame(event->frame_id) : std::nullopt;
      callee && moment.kind == Moment::Kind::kAfterCall) {
    const query::Activation call = query::LoadActivation(reader, *callee);
    add("Returned by " + call.qualname, EndingOf(call));
  }
  // Its names are not the variables', lest it be taken for the present.
  std::vector<Entry> ending = EndingOf(found.call);
  for (Entry& entry : ending) entry.name += " (later)";
  add("When it ends", std::move(ending));
  return Json{{"scopes", scopes}};
}

std::string Inspector::TextOf(const Value& value) const {
  if (value.kind == Value::Kind::kUnread && value.text.empty() && !value.withheld)
    return "<not recorded>";
  std::string shown;
  query::AppendValue(replay_.recording->language(), value,
                     value.IsAggregate() ? query::Detail::kBrief : query::Detail::kFull, shown);
  return text::Printable(shown);
}

std::vector<Inspector::Entry> Inspector::PartsOf(const Value& value) const {
  std::vector<Entry> parts;
  if (!value.IsAggregate() || value.withheld) return parts;
  for (size_t index = 0; index < value.parts.size(); ++index) {
    std::string name = value.parts[index].name;
    if (value.kind == Value::Kind::kSequence) name = absl::StrCat("[", index, "]");
    if (value.kind == Value::Kind::kMap && index + 1 < value.parts.size())
      name = absl::StrCat("[", TextOf(value.parts[index++]), "]");
    parts.push_back({name, value.parts[index]});
  }
  const int64_t missing = value.length.value_or(0) - std::ssize(parts);
  if (missing > 0 || value.clipped || !value.has_parts) {
    parts.push_back(
        {"...", std::nullopt,
         absl::StrCat(missing > 0 ? absl::StrCat(missing, " more ") : "", "not recorded")});
  }
  return parts;
}

absl::StatusOr<Json> Inspector::Variables(const Json& arguments) {
  const int64_t reference = arguments.at("variablesReference");
  if (reference < 1 || reference > std::ssize(references_))
    return absl::NotFoundError(absl::StrCat("this stop has no variablesReference ", reference));
  Json variables = Json::array();
  for (const Entry& entry : std::vector(references_[reference - 1])) {
    std::vector<Entry> parts = entry.value ? PartsOf(*entry.value) : std::vector<Entry>();
    Json variable = {{"name", text::Printable(entry.name)},
                     {"value", entry.value ? TextOf(*entry.value) : text::Printable(entry.words)},
                     {"variablesReference", parts.empty() ? 0 : ReferenceTo(std::move(parts))},
                     {"presentationHint", {{"attributes", Json::array({"readOnly"})}}}};
    if (entry.value && !entry.value->type.empty())
      variable["type"] = text::Printable(entry.value->type);
    variables.push_back(std::move(variable));
  }
  return Json{{"variables", variables}};
}

absl::StatusOr<Json> Inspector::Evaluate(const Json& arguments) {
  SENSORIUM_ASSIGN(const Moment moment, FrameOf(arguments));
  SENSORIUM_ASSIGN(
      const query::Predicate expression,
      query::Predicate::Parse(arguments.at("expression"), query::Predicate::Grammar::kCpp));
  const query::Variables found = replay_.variables.At(moment);
  const query::Evaluator evaluator(*replay_.recording, expression.Names());
  const query::Evaluation outcome = evaluator.Calculate(expression.root, found);
  std::optional<Value> value =
      outcome.value ? std::optional(AsValue(*outcome.value)) : std::nullopt;
  if (expression.root.kind == query::Expression::Kind::kPlace) {
    const query::Reached reached = evaluator.Reach(expression.root, found);
    if (reached.value != nullptr) value = reached.Copy();
  }
  if (!value && outcome.missing == nullptr) return absl::InvalidArgumentError(outcome.error);
  if (!value) {
    const bool is_local = outcome.absence == query::Absence::kNotInScope && !found.has_locals;
    const std::string command = replay_.CommandForStatements({moment.frame.code_id});
    return absl::NotFoundError(
        absl::StrCat(outcome.missing->spelling, " was not recorded here: ",
                     is_local ? "it is no argument" : query::WordsFor(outcome.absence).reason,
                     is_local && !command.empty() ? "; record the locals with: " + command : ""));
  }
  // A number that is passed by value is as it was, unless the function itself changes it.
  const std::set<std::string> changed =
      query::NamesMarked(*replay_.recording, moment.frame.code_id, "=");
  const bool may_be_outdated =
      std::ranges::any_of(expression.Names(), [&](const std::string& name) {
        const Value* root = found.state.Find(name, {}).value;
        return root != nullptr && (root->kind != Value::Kind::kNumber || root->pointer ||
                                   (found.age == Age::kEntry && changed.contains(name)));
      });
  const bool is_old =
      found.age == Age::kLastStoredStatement || (found.age == Age::kEntry && may_be_outdated);
  std::vector<Entry> parts = PartsOf(*value);
  return Json{{"result", absl::StrCat(TextOf(*value), is_old ? RemarkOn(found.age) : "")},
              {"variablesReference", parts.empty() ? 0 : ReferenceTo(std::move(parts))}};
}

}  // namespace sensorium::dap
