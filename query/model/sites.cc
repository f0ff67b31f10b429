#include "query/model/sites.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/words.h"
#include "query/model/language/dialect.h"
#include "rt/abi/focus_spec.h"

namespace sensorium::query {
namespace {

using CodeTest = std::function<bool(const trace::Code&)>;

bool IsOrHolds(std::string_view name, std::string_view qualname) {
  if (name.empty() || !qualname.starts_with(name)) return false;
  qualname.remove_prefix(name.size());
  return qualname.empty() || qualname.starts_with('.') || qualname.starts_with("::");
}

bool IsOrHoldsAtAnyDepth(std::string_view name, std::string_view qualname) {
  for (size_t at = qualname.find("::"); at != std::string_view::npos; at = qualname.find("::")) {
    qualname.remove_prefix(at + 2);
    if (IsOrHolds(name, qualname)) return true;
  }
  return false;
}

bool NamesFile(const trace::RunMeta& meta, const std::string& name, const std::string& file) {
  const std::filesystem::path relative = lang::PathFromRoot(meta, file);
  std::string module = (relative.stem() == "__init__" ? relative.parent_path()
                                                      : relative.parent_path() / relative.stem());
  std::ranges::replace(module, '/', '.');
  return !name.empty() && (name == file || name == relative || name == relative.filename() ||
                           name == relative.stem() || name == module);
}

std::set<int64_t> Select(Recording& recording, const CodeTest& test) {
  std::set<int64_t> ids;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    if (test(code)) ids.insert(id);
  }
  return ids;
}

// As for --focus, a C++ name that selects nothing as it stands may lack its leading namespaces.
std::set<int64_t> SelectNamed(Recording& recording, const std::string& name,
                              const CodeTest& among) {
  const lang::Language& language = recording.language();
  const auto select = [&](bool (*fits)(std::string_view, std::string_view)) {
    return Select(recording, [&](const trace::Code& code) {
      return (fits(name, code.qualname) || fits(name, language.FamilyName(code.qualname))) &&
             among(code);
    });
  };
  std::set<int64_t> ids = select(IsOrHolds);
  return ids.empty() && lang::DialectOf(language).HasPlaces() ? select(IsOrHoldsAtAnyDepth) : ids;
}

std::set<int64_t> SelectInAnyLanguage(Recording& recording, const std::string& spec) {
  const std::vector<size_t> colons = LoneColons(spec);
  const std::string file = spec.substr(0, colons.empty() ? spec.size() : colons.front());
  const CodeTest in_file = [&](const trace::Code& code) {
    return NamesFile(recording.meta(), file, code.file);
  };
  if (!colons.empty()) {
    const std::string name = spec.substr(colons.front() + 1);
    return name.empty() ? Select(recording, in_file) : SelectNamed(recording, name, in_file);
  }
  std::set<int64_t> ids = SelectNamed(recording, spec, [](const trace::Code&) { return true; });
  // In C and C++, `main` means the function far more often than all of main.c.
  if (ids.empty() || !lang::DialectOf(recording.language()).HasPlaces()) {
    ids.merge(Select(recording, in_file));
  }
  return ids;
}

}  // namespace

std::vector<size_t> LoneColons(std::string_view text) {
  std::vector<size_t> colons;
  for (size_t at = text.find(':'); at != std::string_view::npos; at = text.find(':', at + 1)) {
    if (text.substr(at).starts_with("::")) {
      ++at;
    } else {
      colons.push_back(at);
    }
  }
  return colons;
}

std::set<int64_t> SelectAsFocus(Recording& recording, const std::string& spec) {
  if (!lang::DialectOf(recording.language()).HasPlaces()) return {};
  bool names_functions = true;
  std::set<int64_t> named;
  std::set<int64_t> all;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    if (!abi::FocusSelects(spec.c_str(), code.file.c_str(), code.qualname.c_str())) continue;
    all.insert(id);
    if (abi::WindowSelects(spec.c_str(), code.file.c_str(), code.qualname.c_str())) {
      named.insert(id);
    } else if (code.qualname.find("::<lambda") == std::string::npos) {
      names_functions = false;
    }
  }
  return names_functions && !named.empty() ? named : all;
}

std::set<int64_t> SelectSites(Recording& recording, const std::string& spec) {
  const std::set<int64_t> ids = SelectInAnyLanguage(recording, spec);
  return ids.empty() ? SelectAsFocus(recording, spec) : ids;
}

std::vector<std::string> ListSites(Recording& recording, const std::string& spec, bool with_files) {
  std::vector<std::string> words = text::Words(spec);
  std::set<std::pair<int64_t, std::string>> ranked;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    std::string site = recording.language().FamilyName(code.qualname);
    if (with_files) site = absl::StrCat(lang::PathFromRoot(recording.meta(), code.file), ":", site);
    const std::string squeezed = text::Squeezed(site);
    const int64_t shared = std::ranges::count_if(words, [&](const std::string& word) {
      return absl::StrContains(squeezed, text::Squeezed(word));
    });
    ranked.emplace(-shared, std::move(site));
  }
  return Mapped(ranked, [](const auto& site) { return site.second; });
}

}  // namespace sensorium::query
