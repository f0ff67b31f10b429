#include "tools/cmake-sensorium/shadow/focus.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/shell_words.h"
#include "query/trace/qualname.h"
#include "re2/re2.h"
#include "rt/abi/focus_spec.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr size_t kFunctionsShown = 5;

bool AnySelects(const std::vector<std::string>& specs, const IndexedFunction& function) {
  return std::ranges::any_of(specs, [&](const std::string& spec) {
    return abi::FocusSelects(spec.c_str(), function.file.c_str(), function.qualname.c_str());
  });
}

std::vector<std::string> Components(const std::string& qualname) {
  return absl::StrSplit(trace::WithoutTemplateArguments(qualname), "::", absl::SkipEmpty());
}

}  // namespace

bool NeedsRecompiling(const UnitIndex& unit, const std::vector<std::string>& focus) {
  return std::ranges::any_of(unit.functions, [&](const IndexedFunction& function) {
    return function.has_code && AnySelects(focus, function) && !AnySelects(unit.focus, function);
  });
}

TracedFunctions::TracedFunctions(const std::vector<fs::path>& objects) {
  for (const fs::path& object : objects) {
    std::optional<UnitIndex> unit = ReadIndex(object);
    // Build tools leave behind the object of a source that is gone.
    if (!unit || !Exists(unit->source)) continue;
    for (IndexedFunction& function : unit->functions) {
      functions_.emplace(std::move(function.file), std::move(function.qualname));
    }
  }
}

absl::Status TracedFunctions::CheckFocus(const std::string& spec) const {
  for (const auto& [file, qualname] : functions_) {
    if (abi::FocusSelects(spec.c_str(), file.c_str(), qualname.c_str())) return absl::OkStatus();
  }
  return NoMatchError("--focus", spec);
}

absl::Status TracedFunctions::CheckWindow(const std::string& spec) const {
  for (const auto& [file, qualname] : functions_) {
    if (abi::WindowSelects(spec.c_str(), file.c_str(), qualname.c_str())) return absl::OkStatus();
  }
  return NoMatchError("--window", spec);
}

// A spec may leave out leading scopes and may stop at a class, so it is compared with every run of
// as many components in every name.
absl::Status TracedFunctions::NoMatchError(const char* option, const std::string& spec) const {
  static const RE2 kFilePrefix("^([^:<]+):([^:].*|)$", RE2::Latin1);
  std::string wanted_file;
  std::string wanted_name;
  if (!RE2::FullMatch(spec, kFilePrefix, &wanted_file, &wanted_name)) wanted_name = spec;
  const std::vector<std::string> wanted = Components(wanted_name);
  const bool whole_names_only = std::string_view(option) == "--window";

  std::map<std::string, std::set<std::string>> specs_by_spelling;
  for (const auto& [file, qualname] : functions_) {
    const std::string file_spec = fs::path(file).filename().string() + ":";
    if (!whole_names_only && (wanted.empty() || file_spec == spec + ":")) {
      specs_by_spelling[file_spec].insert(file_spec);
    }
    const std::vector<std::string> parts = Components(qualname);
    if (parts.empty() || wanted.empty()) continue;
    const auto width = std::min(std::ssize(wanted), std::ssize(parts));
    // An instance that does not exist is best answered with those that do.
    const bool with_arguments = absl::StrJoin(wanted, "::").size() + 2 < wanted_name.size();
    for (auto end = parts.begin() + width;; ++end) {
      const bool whole = end == parts.end();
      if (whole || !whole_names_only) {
        specs_by_spelling[absl::StrJoin(end - width, end, "::")].insert(absl::StrCat(
            wanted_file.empty() ? "" : file_spec,
            whole && with_arguments ? qualname : absl::StrJoin(parts.begin(), end, "::")));
      }
      if (whole) break;
    }
  }
  std::vector<std::string> spellings;
  spellings.reserve(specs_by_spelling.size());
  for (const auto& [spelling, specs] : specs_by_spelling) spellings.push_back(spelling);
  std::vector<std::string> closest;
  for (const std::string& spelling : ClosestNames(
           wanted.empty() ? spec : absl::StrJoin(wanted, "::"), spellings, kFunctionsShown)) {
    for (const std::string& near : specs_by_spelling[spelling]) {
      if (closest.size() < kFunctionsShown) closest.push_back(near);
    }
  }
  return Problem(absl::StrCat(option, " ", spec, " selects no traced function in what was built"),
                 closest.empty() ? "It has none at all; check --include, --exclude and --target."
                                 : "The closest are: " + absl::StrJoin(closest, ", "));
}

}  // namespace sensorium::driver
