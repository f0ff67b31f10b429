#include "query/mcp/command_tools.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "query/base/files.h"
#include "query/base/programs.h"
#include "query/trace/redact/text_spans.h"
#include "query/trace/store/content_digest.h"
#include "query/trace/trace_file.h"

namespace sensorium::mcp {
namespace {

// The commands that every implementation of the trace format has come first, in this order.
constexpr std::array<std::string_view, 9> kFirstTools = {
    "runs", "info", "tree", "frame", "grep", "exceptions", "flow", "watch", "diff"};
constexpr std::array<const char*, 8> kNarrowingFields = {"depth",   "limit",  "after", "around",
                                                         "context", "misses", "fn",    "kind"};

std::string FieldName(const query::Parameter& parameter) {
  const std::string& name = parameter.name.size() == 2 && parameter.alias.starts_with("--")
                                ? parameter.alias
                                : parameter.name;
  return absl::StrReplaceAll(name.substr(name.find_first_not_of('-')), {{"-", "_"}});
}

Field FieldOf(const query::Parameter& parameter) {
  Field field{FieldName(parameter), {{"type", "string"}, {"description", parameter.help}}};
  Json& schema = field.schema;
  if (!parameter.choices.empty()) schema["enum"] = parameter.choices;
  if (std::holds_alternative<bool*>(parameter.target)) {
    schema.update({{"type", "boolean"}, {"default", false}});
  } else if (const auto* count = std::get_if<int64_t*>(&parameter.target)) {
    schema.update({{"type", "integer"}, {"default", **count}});
  } else if (std::holds_alternative<std::optional<int64_t>*>(parameter.target)) {
    schema["type"] = "integer";
  } else if (std::holds_alternative<Arguments*>(parameter.target)) {
    schema.update({{"type", "array"}, {"items", {{"type", "string"}}}});
    field.required = parameter.required;
    if (field.required) schema["minItems"] = 1;
  } else if (field.name == "run") {
    schema["default"] = "last";
  } else {
    field.required = std::holds_alternative<std::string*>(parameter.target);
  }
  return field;
}

Arguments WordsOf(const Json& value) {
  if (value.is_array()) return value.get<Arguments>();
  if (value.is_string()) return {value.get<std::string>()};
  return value.is_number() ? Arguments{absl::StrCat(value.get<int64_t>())} : Arguments();
}

void AppendFlag(const std::string& flag, const Json& value, Arguments& argv) {
  if (value == true) argv.push_back(flag);
  for (const std::string& word : WordsOf(value)) {
    if (word.starts_with('-') && flag.starts_with("--")) {
      argv.push_back(absl::StrCat(flag, "=", word));
    } else {
      argv.insert(argv.end(), {flag, word});
    }
  }
}

Arguments CommandLine(const query::Signature& signature, const Json& arguments) {
  Arguments flags;
  Arguments positionals;
  for (const query::Parameter& parameter : signature.parameters) {
    const Json& value = MemberOf(arguments, FieldName(parameter));
    if (parameter.name.starts_with('-')) {
      AppendFlag(parameter.name, value, flags);
    } else if (!value.is_null()) {
      std::ranges::move(WordsOf(value), std::back_inserter(positionals));
    } else if (parameter.name == "run" && std::holds_alternative<std::string*>(parameter.target)) {
      positionals.emplace_back("last");
    }
  }
  if (std::ranges::any_of(positionals, [](const auto& word) { return word.starts_with('-'); })) {
    flags.emplace_back("--");
    std::swap(flags, positionals);
  }
  Arguments argv = {OwnPath(), signature.name};
  for (const Arguments* part : {&positionals, &flags})
    argv.insert(argv.end(), part->begin(), part->end());
  return argv;
}

// Finds the traces of the newest invocation, since now, that `is_ours`. The child's output is not
// asked, since the program can write there too.
std::function<RunDigests()> NewRunsFinder(const Settings& settings,
                                          std::function<bool(const trace::RunMeta&)> is_ours) {
  const auto list = [store = settings.store] {
    return store.ListRuns().value_or(std::vector<trace::StoredRun>());
  };
  std::set<std::string> known;
  for (const trace::StoredRun& run : list()) known.insert(run.id);
  return [list, known = std::move(known), is_ours = std::move(is_ours)] {
    std::map<std::string, std::vector<trace::StoredRun>> by_invocation;
    std::string newest;
    for (const trace::StoredRun& run : list()) {
      if (known.contains(run.id)) continue;
      const auto reader = trace::TraceFile::Open(run.path);
      if (!reader.ok() || !is_ours((*reader)->meta())) continue;
      newest = (*reader)->meta().invocation.value_or("");
      by_invocation[newest].push_back(run);
    }
    RunDigests runs;
    for (const trace::StoredRun& run : by_invocation[newest])
      runs[run.id] = trace::ContentDigest(run.path).value_or("unreadable");
    return runs;
  };
}

Tool CommandTool(query::Signature signature, const Settings& settings) {
  std::erase_if(signature.parameters, [](const auto& each) { return each.command_line_only; });
  Tool tool;
  tool.name = signature.name;
  tool.description = absl::StrCat(
      signature.summary, ". On the command line: ", absl::StrJoin(signature.examples, "; "));
  tool.effect = signature.effect;
  for (const query::Parameter& each : signature.parameters) tool.fields.push_back(FieldOf(each));
  Arguments narrowing;
  for (const char* name : kNarrowingFields) {
    if (std::ranges::count(tool.fields, name, &Field::name) > 0) narrowing.emplace_back(name);
  }
  tool.handle = [signature, narrowing, settings](const Call& call) -> Step {
    Job job{.argv = CommandLine(signature, call.arguments),
            .limits = settings.query_limits,
            .narrowing = narrowing};
    if (signature.effect == query::Effect::kExecutes) {
      job.kind = Job::Kind::kRerun;
      job.limits = settings.run_limits;
      job.find_runs = NewRunsFinder(
          settings, [](const trace::RunMeta& meta) { return meta.refocus_of.has_value(); });
    }
    return job;
  };
  return tool;
}

Field ListField(const std::string& name, const std::string& description) {
  return {name, {{"type", "array"}, {"items", {{"type", "string"}}}, {"description", description}}};
}

}  // namespace

std::vector<Tool> CommandTools(const std::vector<query::Signature>& signatures,
                               query::Effect effect, const Settings& settings) {
  OwnPath();  // Before anything can rebuild it.
  std::multimap<ptrdiff_t, const query::Signature*> by_rank;
  for (const query::Signature& signature : signatures) {
    if (signature.effect != effect) continue;
    by_rank.emplace(std::ranges::find(kFirstTools, signature.name) - kFirstTools.begin(),
                    &signature);
  }
  std::vector<Tool> tools;
  for (const auto& [rank, signature] : by_rank) tools.push_back(CommandTool(*signature, settings));
  return tools;
}

Tool RecordTool(const Settings& settings) {
  Field command = ListField(
      "command",
      R"(An argv, never a shell string: ["cmake-sensorium", "test", "-B", "build"] for a project's )"
      R"(tests, or ["cmake-sensorium", "run", "-B", "build", "TARGET"] for one program. A ctest )"
      "command or the path of a target in its build tree works too. Any other command is recorded "
      "only if it starts programs built with probes");
  command.required = true;
  command.schema["minItems"] = 1;
  const auto handle = [settings](const Call& call) -> Step {
    Arguments options;
    for (const char* name : {"focus", "include", "exclude", "window"}) {
      AppendFlag(absl::StrCat("--", name), MemberOf(call.arguments, name), options);
    }
    const fs::path directory = Normalized(".") / call.arguments.value("cwd", "");
    return RecordingJob(call.arguments.at("command"), options, Resolved(directory), settings);
  };
  return {
      "record",
      "Build a CMake project with probes, run its tests or one of its programs, and record that",
      {command,
       ListField("focus", "Also record each statement of fn, ns::Class, ns or file.cpp:fn"),
       ListField("include", "Also trace the files that match these globs"),
       ListField("exclude", "Do not trace the files that match these globs"),
       {"window",
        {{"type", "string"}, {"description", "Record statements only while this function runs"}}},
       {"cwd",
        {{"type", "string"}, {"description", "Where to run; by default, where the server does"}}}},
      query::Effect::kExecutes,
      handle};
}

Job RecordingJob(const Arguments& command, const Arguments& options, const std::string& directory,
                 const Settings& settings) {
  Arguments argv = DriverArguments(command, directory);
  argv.insert(argv.begin() + (argv.empty() ? 0 : 1), options.begin(), options.end());
  argv.insert(argv.begin(), "cmake-sensorium");
  const auto is_ours = [argv, directory](const trace::RunMeta& meta) {
    return std::ranges::equal(meta.driver_command, argv, trace::MayBeRedactionOf) &&
           meta.driver_cwd == directory;
  };
  argv.front() = DriverPath();
  return {.kind = Job::Kind::kRecording,
          .argv = argv,
          .directory = directory,
          .limits = settings.run_limits,
          .find_runs = NewRunsFinder(settings, is_ours)};
}

}  // namespace sensorium::mcp
