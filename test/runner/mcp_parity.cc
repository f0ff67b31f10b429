#include "test/runner/mcp_parity.h"

#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "query/base/shell_words.h"

namespace sensorium::test {
namespace {

using nlohmann::json;
using Shell = std::function<Outcome(const std::string&)>;
using Words = std::vector<std::string>;

json Request(const std::string& method, json params) {
  params["_meta"] = {{"io.modelcontextprotocol/protocolVersion", "2026-07-28"},
                     {"io.modelcontextprotocol/clientCapabilities", json::object()}};
  return {{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}};
}

// The server's input stays open until it has answered.
json ResultOf(const json& request, const Shell& shell) {
  const Outcome outcome = shell(
      absl::StrCat("coproc sensorium mcp --max-output 99999999\nprintf '%s\\n' ",
                   sensorium::QuoteWord(request.dump()),
                   R"( >&${COPROC[1]}; head -n 1 <&${COPROC[0]}; exec {COPROC[1]}>&-; wait)"));
  return json::parse(outcome.out).at("result");
}

// As an agent would read a command line: by the names that --help gives its arguments.
json FieldsOf(const Words& argv, const json& properties, const Shell& shell) {
  std::string usage;
  RE2::PartialMatch(shell("sensorium " + argv[0] + " --help").out, R"(Usage: .*\[OPTIONS\](.*))",
                    &usage);
  const Words positionals = absl::StrSplit(usage, absl::ByAnyChar(" []."), absl::SkipEmpty());
  json fields = json::object();
  size_t position = 0;
  bool takes_flags = true;
  for (size_t index = 1; index < argv.size(); ++index) {
    const bool is_flag = takes_flags && argv[index].starts_with("--");
    if (is_flag && argv[index] == "--") {
      takes_flags = false;
      continue;
    }
    const Words flag = absl::StrSplit(argv[index], absl::MaxSplits('=', 1));
    std::string name = is_flag ? flag.front().substr(2) : positionals.at(position++);
    name = name == "case" ? "task" : absl::StrReplaceAll(name, {{"-", "_"}});
    const std::string type = properties.at(name).at("type");
    if (type == "boolean") {
      fields[name] = true;
      continue;
    }
    const std::string word =
        is_flag && flag.size() == 2 ? flag[1] : argv.at(is_flag ? ++index : index);
    if (type == "array") fields[name].push_back(word);
    if (type == "integer") fields[name] = std::stoll(word);
    if (type == "string") fields[name] = word;
  }
  return fields;
}

}  // namespace

std::vector<std::string> McpDisagreements(const std::filesystem::path& store, const Shell& shell) {
  std::set<Words> questions;
  std::ifstream log(store / "invocations.jsonl");
  for (std::string line; std::getline(log, line);)
    questions.insert(json::parse(line).at("argv").get<Words>());

  std::vector<std::string> faults;
  int compared = 0;
  const json tools = ResultOf(Request("tools/list", {}), shell).at("tools");
  for (const json& tool : tools) {
    for (const Words& argv : questions) {
      if (tool.at("name") != argv[0] || std::ranges::count(argv, "--json") > 0) continue;
      ++compared;
      const json fields = FieldsOf(argv, tool.at("inputSchema").at("properties"), shell);
      const std::string text =
          ResultOf(Request("tools/call", {{"name", argv[0]}, {"arguments", fields}}), shell)
              .at("content")
              .at(0)
              .at("text");
      const std::string command = "sensorium " + sensorium::QuoteWords(argv);
      const Outcome direct = shell(command);
      if (!text.starts_with(absl::StrCat("exit ", direct.status, ": ")) ||
          text.substr(text.find('\n') + 1) !=
              direct.out + (direct.err.empty() ? "" : "--- stderr ---\n" + direct.err)) {
        faults.push_back(absl::StrCat("`", command, "` answers\n", direct.out, direct.err,
                                      "and through MCP\n", text));
      }
    }
  }
  if (compared == 0) faults.emplace_back("no question was put through MCP");
  return faults;
}

}  // namespace sensorium::test
