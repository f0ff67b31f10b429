#include "query/commands/doctor/test_functions.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostNamesSpelledOut = 8;
constexpr int64_t kCalleesThatCount = 4;

struct Function {
  std::string name;
  int64_t calls = 0;
  trace::OptionalInt frame_id = {};  // This and the rest: only if it was called once.
  trace::OptionalInt caller_code_id = {};
  int64_t callees = 0;
  bool has_arguments = false;  // `this` among them.
};

bool IsHump(const std::string& name, size_t at) {
  return absl::ascii_islower(name[at - 1]) &&
         (absl::ascii_isupper(name[at]) || absl::ascii_isdigit(name[at]));
}

// `test_*` for `test_sum`, `test*` for `testSum`, `<lambda#*` for `<lambda#2>`.
std::string ByFirstWord(const std::string& name) {
  for (size_t at = 1; at < name.size(); ++at) {
    if (name[at - 1] == '#' || (name[at - 1] == '_' && at > 1) || IsHump(name, at))
      return name.substr(0, at) + "*";
  }
  return "";
}

std::string ByLastWord(const std::string& name) {
  for (size_t at = name.size(); at-- > 1;) {
    if (name[at] == '_' || IsHump(name, at)) return "*" + name.substr(at);
  }
  return "";
}

std::set<std::string> GlobsFor(const std::string& qualname) {
  const size_t split = qualname.rfind("::");
  const std::string scope = split == std::string::npos ? "" : qualname.substr(0, split + 2);
  const std::string last = qualname.substr(scope.size());
  std::set<std::string> globs;
  const bool is_special =
      last.starts_with('~') || last.starts_with("operator") || scope.ends_with(last + "::");
  if (is_special || qualname.find_first_of("*?[") != std::string::npos) return globs;
  for (const std::string& part : {ByFirstWord(last), ByLastWord(last)}) {
    if (!part.empty()) globs.insert(scope + part);
  }
  if (!scope.empty() && !last.starts_with('<')) {
    globs.insert({"*::" + last, scope + "*"});
    if (const std::string start = ByFirstWord(scope); !start.empty())
      globs.insert(start + "::" + last);
  }
  return globs;
}

bool SoundsLikeTest(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return std::ranges::any_of(
      std::initializer_list<const char*>{"test", "case", "spec_", "check", "verify", "should"},
      [&](const char* word) { return absl::StrContains(lower, word); });
}

std::vector<Function> ReadFunctions(trace::Reader& reader) {
  std::vector<Function> functions;
  trace::Statement frame = reader.database().Prepare(
      "SELECT f.id, (SELECT code_id FROM frames WHERE id = f.parent_id),"
      " (SELECT count(*) FROM (SELECT 1 FROM frames WHERE parent_id = f.id LIMIT ?2)) +"
      " ifnull((SELECT calls FROM cpp_gaps WHERE frame_id = f.id), 0), call_event_id"
      " FROM frames f WHERE code_id = ?1");
  for (trace::Statement row = reader.database().Prepare("SELECT code_id, calls FROM cpp_counts");
       row.Step();) {
    Function function = {reader.CodeOf(row.Int(0)).qualname, row.Int(1)};
    if (function.calls == 1 && frame.With(row.Int(0), kCalleesThatCount).Step()) {
      function.frame_id = frame.Int(0);
      function.caller_code_id = frame.OptionalInt(1);
      function.callees = std::min(frame.Int(2), kCalleesThatCount);
      const std::optional<trace::Event> call = reader.FindEvent(frame.Int(3));
      function.has_arguments =
          call && (!call->payload.bindings.empty() || call->payload.bindings_unread);
    }
    if (function.name != "main") functions.push_back(std::move(function));
  }
  return functions;
}

// 0 if these cannot be the tests.
int64_t Score(const std::string& glob, const std::vector<const Function*>& members) {
  constexpr int64_t kBonusForItsName = 4;
  int64_t score = 0;
  size_t run_once = 0;
  size_t self_contained = 0;
  std::set<trace::OptionalInt> callers;
  for (const Function* member : members) {
    if (member->calls != 1) continue;
    ++run_once;
    if (!member->has_arguments) ++self_contained;
    score += 1 + member->callees;
    callers.insert(member->caller_code_id);
  }
  // A helper that the glob also matches does no harm inside a test, but many of them cast doubt.
  if (3 * run_once < 2 * members.size()) return 0;
  // Ordinary code checks and verifies too, but it is given something to work on.
  const bool says_test = absl::StrContains(absl::AsciiStrToLower(glob), "test");
  if (says_test || (SoundsLikeTest(glob) && self_contained > 1)) return score * kBonusForItsName;
  return run_once > 1 && self_contained == members.size() && callers.size() == 1 ? score : 0;
}

// Tests with nothing in common but the caller that runs them one after another.
std::vector<const Function*> LargestBrood(const std::vector<Function>& functions) {
  std::map<int64_t, std::vector<const Function*>> by_caller;
  for (const Function& function : functions) {
    if (function.caller_code_id && function.callees > 0 && !function.has_arguments)
      by_caller[*function.caller_code_id].push_back(&function);
  }
  std::vector<const Function*> largest;
  for (const auto& [caller, brood] : by_caller) {
    if (brood.size() > std::max<size_t>(largest.size(), 1)) largest = brood;
  }
  return largest;
}

TestFunctions Guess(trace::Reader& reader) {
  const std::vector<Function> functions = ReadFunctions(reader);
  std::map<std::string, std::vector<const Function*>> families;
  for (const Function& function : functions) {
    for (const std::string& glob : GlobsFor(function.name)) families[glob].push_back(&function);
  }
  TestFunctions found;
  std::vector<const Function*> members;
  std::pair<int64_t, size_t> best = {0, SIZE_MAX};
  for (const auto& [glob, family] : families) {
    if (const std::pair merit(Score(glob, family), glob.size()); merit > best) {
      best = merit;
      found.globs = {glob};
      members = family;
    }
  }
  if (members.empty() || !SoundsLikeTest(found.globs.front())) {
    const std::vector<const Function*> brood = LargestBrood(functions);
    if (brood.size() > members.size() && brood.size() <= kMostNamesSpelledOut) {
      members = brood;
      found.globs.clear();
      for (const Function* member : members) found.globs.push_back(member->name);
    }
  }
  for (const Function* member : members) {
    if (member->calls == 1) found.functions.push_back({member->name, member->frame_id});
  }
  return found;
}

}  // namespace

TestFunctions FindTestFunctions(Recording& recording) {
  if (recording.outline().tasks().empty()) return Guess(recording.reader());
  TestFunctions found;
  for (const auto& [id, task] : recording.outline().tasks()) {
    if (task.verdict == "unknown") found.functions.push_back({task.name, std::nullopt, id});
  }
  return found;
}

}  // namespace sensorium::query
