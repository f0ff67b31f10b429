// Reads the file that `--actions` names. docs/governed-execution.md gives its format.

#include <algorithm>
#include <set>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/files.h"
#include "query/mcp/actions/action.h"
#include "query/mcp/command_tools.h"
#include "query/mcp/protocol.h"
#include "query/mcp/tool.h"

namespace sensorium::governance {
namespace {

constexpr uintmax_t kMostCatalogBytes = 1 << 20;
constexpr char kName[] = "[A-Za-z_][A-Za-z0-9_.-]{0,63}";

struct CatalogFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One object of the catalog. What does not fit is thrown as a CatalogFault that says where.
class Entry {
 public:
  Entry(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
    if (!object.is_object()) throw CatalogFault(place_ + " must be an object");
  }

  const std::string& place() const { return place_; }
  bool Has(const std::string& field) const { return object_.contains(field); }
  const Json& operator[](const std::string& field) const { return mcp::MemberOf(object_, field); }

  void Require(bool holds, const std::string& field, const std::string& complaint) const {
    if (!holds) throw CatalogFault(absl::StrCat(place_, ", field ", field, ": ", complaint));
  }

  // A misspelt limit must not pass for no limit.
  void AllowOnly(const Arguments& fields) const {
    for (const auto& [field, value] : object_.items()) {
      Require(std::ranges::count(fields, field) > 0, field,
              "is not one of " + absl::StrJoin(fields, ", "));
    }
  }

  std::string Text(const std::string& field, const std::string& pattern = "[^\\x00]+",
                   const std::string& wanted = "a string, not empty and without NUL") const {
    const Json& value = (*this)[field];
    Require(value.is_string() && RE2::FullMatch(value.get<std::string>(), pattern), field,
            "must be " + wanted);
    return value;
  }

  Arguments List(const std::string& field) const {
    const Json& list = (*this)[field];
    Require(list.is_array() && !list.empty() && std::all_of(list.begin(), list.end(), mcp::IsWord),
            field, "must be an array of strings, with at least one");
    return list;
  }

  int64_t Integer(const std::string& field, int64_t least) const {
    const Json& value = (*this)[field];
    Require(mcp::IsInteger(value) && value.get<int64_t>() >= least, field,
            absl::StrCat("must be an integer, at least ", least));
    return value;
  }

 private:
  const Json& object_;
  std::string place_;
};

Slot ReadSlot(const Entry& entry) {
  Slot slot;
  if (entry.Has("description")) slot.description = entry.Text("description");
  const std::string type = entry.Text("type", "enum|integer|string", "enum, integer or string");
  if (type == "enum") {
    entry.AllowOnly({"type", "description", "values"});
    slot.values = entry.List("values");
    entry.Require(std::ranges::all_of(slot.values, IsPlainWord), "values",
                  "each must be printable, and not empty or start with -, + or @");
  } else if (type == "integer") {
    entry.AllowOnly({"type", "description", "minimum", "maximum"});
    slot.least = entry.Integer("minimum", 0);  // A negative number reads as a flag.
    slot.most = entry.Integer("maximum", slot.least);
  } else {
    entry.AllowOnly({"type", "description", "pattern"});
    slot.pattern = std::make_shared<RE2>(entry.Text("pattern"), RE2::Quiet);
    entry.Require(slot.pattern->ok(), "pattern", "is not an RE2 pattern: " + slot.pattern->error());
  }
  return slot;
}

// Whether the word at `index` is the text that `sh -c` runs.
bool IsShellText(const Arguments& argv, size_t index) {
  bool follows_shell = false;
  bool follows_option = false;
  for (size_t before = 0; before < index; ++before) {
    const std::string& word = argv[before];
    if (follows_option && !word.starts_with('-')) follows_shell = follows_option = false;
    follows_option |= follows_shell && RE2::FullMatch(word, "-[a-z]*c[a-z]*");
    follows_shell |= RE2::FullMatch(word, "(.*/)?(ba|da|z|k|a|c|tc|fi)?sh");
  }
  return follows_option;
}

void CheckSlotsInArgv(const Entry& entry, const Action& action) {
  const Arguments& argv = action.argv;
  for (size_t index = 0; index < argv.size(); ++index) {
    const std::string& word = argv[index];
    if (action.SlotAt(word) == nullptr) {
      entry.Require(!RE2::FullMatch(word, absl::StrCat("\\{", kName, "\\}")), "argv",
                    word + " is not among the parameters");
      continue;
    }
    const bool is_subcommand = index == 1 && fs::path(argv[0]).filename() == "cmake-sensorium";
    entry.Require(!is_subcommand && word != mcp::ForeignProgram(argv, action.directory), "argv",
                  word + " would let the caller choose what runs");
    entry.Require(!IsShellText(argv, index), "argv",
                  word + " would be shell text; pass it after the script, and read it as \"$1\"");
  }
  for (const auto& [name, slot] : action.slots) {
    const std::string mark = "{" + name + "}";
    for (const std::string& word : argv) {
      entry.Require(word == mark || !absl::StrContains(word, mark), "argv",
                    absl::StrCat(mark, " must be a word by itself, and not part of ", word));
    }
    entry.Require(std::ranges::count(argv, mark) == 1, "argv", "must have " + mark + " once");
  }
}

Action ReadAction(const Json& object, size_t number, const fs::path& base) {
  const Json& id = mcp::MemberOf(object, "id");
  const Entry entry(object, absl::StrCat("action ", number,
                                         id.is_string() ? " (" + id.get<std::string>() + ")" : ""));
  entry.AllowOnly({"id", "description", "argv", "parameters", "cwd", "timeout_seconds",
                   "max_output_bytes", "sha256"});
  Action action;
  action.id = entry.Text("id", kName, "a name of letters, digits, _, . and -");
  action.description = entry.Text("description");
  action.argv = entry.List("argv");
  action.directory = Resolved(entry.Has("cwd") ? base / entry.Text("cwd") : base);
  if (entry.Has("timeout_seconds")) {
    const Json& seconds = entry["timeout_seconds"];
    entry.Require(seconds.is_number() && seconds > 0, "timeout_seconds",
                  "must be a positive number");
    action.timeout_seconds = seconds.get<double>();
  }
  if (entry.Has("max_output_bytes")) {
    action.max_output_bytes = entry.Integer("max_output_bytes", mcp::kLeastBodyBytes);
  }
  if (entry.Has("sha256")) {
    action.sha256 =
        absl::AsciiStrToLower(entry.Text("sha256", "[[:xdigit:]]{64}", "64 hex digits"));
  }
  entry.Require(!entry.Has("parameters") || entry["parameters"].is_object(), "parameters",
                "must be an object");
  for (const auto& [name, slot] : entry["parameters"].items()) {
    entry.Require(RE2::FullMatch(name, kName), "parameters", "'" + name + "' is not a name");
    action.slots[name] = ReadSlot({slot, absl::StrCat(entry.place(), ", parameter ", name)});
  }
  CheckSlotsInArgv(entry, action);
  return action;
}

// A field that is given twice would silently lose one of its values.
Json ParseStrictly(const std::string& text) {
  std::vector<std::set<std::string>> open_objects;
  int actions = 0;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > mcp::kMostNesting) throw CatalogFault("it is nested too deeply");
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
      if (open_objects.size() == 2) ++actions;
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key &&
               !open_objects.back().insert(parsed.get<std::string>()).second) {
      throw CatalogFault(
          absl::StrCat(open_objects.size() > 1 ? absl::StrCat("action ", actions) : "the catalog",
                       ", field ", parsed.get<std::string>(), ": is given twice"));
    }
    return true;
  });
}

std::vector<Action> ReadActions(const fs::path& file) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(file, error);
  if (error) throw CatalogFault(error.message());
  if (bytes > kMostCatalogBytes) {
    throw CatalogFault(absl::StrCat("a catalog may have at most ", kMostCatalogBytes, " bytes"));
  }
  const std::optional<std::string> text = ReadFile(file);
  if (!text) throw CatalogFault("it cannot be read");
  const Json document = ParseStrictly(*text);
  const Entry catalog(document, "the catalog");
  catalog.AllowOnly({"actions"});
  catalog.Require(catalog["actions"].is_array(), "actions", "must be an array");
  std::vector<Action> actions;
  for (const Json& object : catalog["actions"]) {
    Action action = ReadAction(object, actions.size() + 1, Normalized(file).parent_path());
    if (std::ranges::count(actions, action.id, &Action::id) > 0) {
      throw CatalogFault(absl::StrCat("action ", actions.size() + 1, " (", action.id,
                                      "), field id: an earlier action has it too"));
    }
    actions.push_back(std::move(action));
  }
  return actions;
}

}  // namespace

absl::StatusOr<std::vector<Action>> ReadActionCatalog(const fs::path& file) {
  std::string fault;
  try {
    return ReadActions(file);
  } catch (const CatalogFault& error) {
    fault = error.what();
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    fault = "not JSON in UTF-8:" + message.substr(message.find(']') + 1);
  }
  return absl::InvalidArgumentError(absl::StrCat("--actions ", file.string(), ": ", fault));
}

}  // namespace sensorium::governance
