#include "query/mcp/actions/gates.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/format/answer_text.h"
#include "query/governance/grants.h"
#include "query/trace/store/content_digest.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::governance {
namespace {

using mcp::Call;
using mcp::Job;
using mcp::MemberOf;
using mcp::Outcome;
using mcp::Step;

// A person cannot be expected to read more, and must not approve what they have not read.
constexpr size_t kLongestQuestion = 8192;

std::string AuthorityOf(const Action& action) { return "action:" + action.id; }

// The options that `record` adds to the command.
std::string OptionsText(const Call& call) {
  std::string text;
  for (const char* name : {"focus", "include", "exclude", "window"}) {
    const Json& value = MemberOf(call.arguments, name);
    if (!value.is_null()) absl::StrAppend(&text, "\n", name, ": ", DumpAsciiJson(value));
  }
  return text;
}

Step AskAbout(const Call& call, const Arguments& command, const std::string& directory) {
  const std::string message =
      absl::StrCat("May the agent run and record this command?\n\n", text::ShellCommand(command),
                   "\n\nin ", text::ShellWord(directory), OptionsText(call));
  if (message.size() > kLongestQuestion) {
    return Outcome::Refused("consent", absl::StrCat("a command that a person is to approve may "
                                                    "have at most ",
                                                    kLongestQuestion, " bytes"));
  }
  const Json decision = {
      {"type", "string"},
      {"title", "Decision"},
      {"enum", {"once", "always_exact", "always_prefix", "deny"}},
      {"enumNames",
       {"Once", "Always this exact command", "Always commands that start like this", "Deny"}}};
  const Json prefix_words = {
      {"type", "integer"},
      {"title", "Words in the prefix"},
      {"description", "For always_prefix: how many words must stay the same; all, if left out"},
      {"minimum", 1},
      {"maximum", command.size()}};
  return mcp::Question{message,
                       {{"type", "object"},
                        {"properties", {{"decision", decision}, {"prefix_words", prefix_words}}},
                        {"required", {"decision"}}}};
}

}  // namespace

mcp::Tool Gates::ActionsTool() const {
  const auto list = [this](const Call&) -> Step {
    query::AnswerText page;
    for (const Action& action : actions_) {
      const std::optional<std::string> obstacle = action.Obstacle();
      const mcp::Limits limits = LimitsOf(action);
      page.Line(action.id, ": ", action.description);
      page.Line("  available: ", obstacle ? "no, " + *obstacle : "yes");
      page.Line("  runs: ", text::ShellCommand(action.argv));
      page.Line("  in ", action.directory, ", for at most ", limits.seconds, " s and ",
                limits.body_bytes, " bytes of output");
      for (const auto& [name, slot] : action.slots) {
        page.Line("  parameter ", name, ": ", slot.Describe(), slot.description.empty() ? "" : "; ",
                  slot.description);
      }
    }
    mcp::CappedText body(settings_.query_limits.body_bytes);
    body.Append(std::move(page).Text());
    const mcp::CappedText::Shown shown = body.Show({});
    Outcome outcome =
        Outcome::Done(absl::StrCat(actions_.size(), " action(s); run one with act"), shown.text);
    outcome.bytes_held_back = shown.bytes_held_back;
    return outcome;
  };
  return {
      "actions",
      "List the commands that the operator allows, their parameters, and whether each can run now",
      {},
      query::Effect::kReads,
      list,
      [](const Call&) { return true; }};
}

mcp::Tool Gates::ActTool() {
  const auto act = [this](const Call& call) -> Step {
    const std::string id = call.arguments.at("id");
    const auto action = std::ranges::find(actions_, id, &Action::id);
    if (action == actions_.end()) {
      return Outcome::Refused("catalog", "no action has the id '" + id + "'; `actions` lists them");
    }
    const absl::StatusOr<Arguments> command =
        action->Fill(call.arguments.value("parameters", Json::object()));
    if (!command.ok())
      return Outcome::Refused("parameters", std::string(command.status().message()));
    return AsAction(*action, mcp::RecordingJob(*command, {}, action->directory, settings_));
  };
  return {"act",
          "Run and record one of the commands that `actions` lists",
          {{"id", {{"type", "string"}, {"description", "The action's id"}}, true},
           {"parameters",
            {{"type", "object"}, {"description", "A value for each of the action's parameters"}}}},
          query::Effect::kExecutes,
          act};
}

mcp::Tool Gates::BehindConsent(mcp::Tool record) {
  record.description += ". A person is asked first, unless they or the operator allowed it before";
  record.handle = [this, plan = record.handle](const Call& call) -> Step {
    Job job = std::get<Job>(plan(call));
    const Arguments command = call.arguments.at("command");
    const auto action = std::ranges::find_if(actions_, [&](const Action& each) {
      return each.directory == job.directory && each.Matches(command);
    });
    return action != actions_.end() ? AsAction(*action, std::move(job))
                                    : WithConsent(call, std::move(job));
  };
  return record;
}

mcp::Tool Gates::ForActionsOnly(mcp::Tool rerun) {
  rerun.description += ". Only for a run that `act` recorded";
  // Any other field, such as another build tree, would change what runs outside the protection.
  static const Arguments kHarmless = {"run", "focus", "window", "task",  "seconds", "budget",
                                      "at",  "nth",   "flip",   "force", "skip",    "return"};
  std::erase_if(rerun.fields, [](const mcp::Field& field) {
    return std::ranges::count(kHarmless, field.name) == 0;
  });
  rerun.handle = [this, name = rerun.name, plan = rerun.handle](Call call) -> Step {
    const trace::Store& store = settings_.store;
    const auto resolved = trace::ResolveRun(store, call.arguments.value("run", "last"));
    if (!resolved.ok()) return Outcome::Refused(name, std::string(resolved.status().message()));
    const std::string& run = resolved->run.id;
    const RunReceipt receipt = own_runs_.contains(run)
                                   ? own_runs_.at(run)
                                   : FindRunReceipt(store, run).value_or(RunReceipt());
    const auto action = std::ranges::find(actions_, receipt.allowed_by, AuthorityOf);
    if (action == actions_.end() || resolved->run.path != store.TracePath(run)) {
      return Outcome::Refused(name, "no action of this catalog recorded " + resolved->reference);
    }
    // The command to rerun is read from the trace.
    if (trace::ContentDigest(resolved->run.path).value_or("") != receipt.digest) {
      return Outcome::Refused(name, run + " has changed since its action recorded it");
    }
    call.arguments["run"] = run;
    return AsAction(*action, std::get<Job>(plan(call)));
  };
  return rerun;
}

mcp::Limits Gates::LimitsOf(const Action& action) const {
  mcp::Limits limits = settings_.run_limits;
  if (action.timeout_seconds && *action.timeout_seconds <= limits.seconds) {
    limits.seconds = *action.timeout_seconds;
    limits.timeout_setting = "timeout_seconds of the action " + action.id;
  }
  limits.body_bytes =
      std::min<size_t>(limits.body_bytes, action.max_output_bytes.value_or(INT64_MAX));
  return limits;
}

Step Gates::AsAction(const Action& action, Job job) {
  if (const std::optional<std::string> obstacle = action.Obstacle()) {
    return Outcome::Refused("availability", absl::StrCat(action.id, " cannot run: ", *obstacle));
  }
  job.limits = LimitsOf(action);
  job.authority = AuthorityOf(action);
  job.on_end = [this](const Outcome& outcome) {
    for (const auto& [run, digest] : outcome.runs) own_runs_[run] = {0, digest, outcome.authority};
  };
  return job;
}

Step Gates::WithConsent(const Call& call, Job job) const {
  Arguments command = call.arguments.at("command");
  if (!call.answer) {
    const std::optional<Grant> grant = FindGrant(settings_.store, command, job.directory);
    if (!grant) return AskAbout(call, command, job.directory);
    job.authority = "grant:" + grant->id;
    return job;
  }
  const Json& decision = MemberOf(*call.answer, "decision");
  if (decision == "once") {
    job.authority = "once";
    return job;
  }
  const bool is_prefix = decision == "always_prefix";
  if (!is_prefix && decision != "always_exact") {
    return Outcome::Refused("consent", "the person did not allow this command");
  }
  if (const Json& words = MemberOf(*call.answer, "prefix_words"); is_prefix && !words.is_null()) {
    if (!words.is_number_integer() || words < 1 || words > command.size()) {
      return Outcome::Refused("consent",
                              absl::StrCat("prefix_words must be from 1 to ", command.size()));
    }
    command.resize(words.get<size_t>());
  }
  const absl::StatusOr<Grant> grant = AddGrant(settings_.store, command, job.directory, is_prefix);
  if (!grant.ok()) {
    return Outcome::Refused("consent",
                            absl::StrCat("the grant was not kept: ", grant.status().message()));
  }
  job.authority = "grant:" + grant->id;
  return job;
}

}  // namespace sensorium::governance
