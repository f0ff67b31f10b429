#include "tools/cmake-sensorium/settings_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/cmake-sensorium/support/errors.h"
#include "tools/cmake-sensorium/support/words.h"

namespace sensorium::driver {
namespace {

// It also bounds how deep dotted keys can nest, which the parser follows by recursion.
constexpr uintmax_t kLargestFile = uintmax_t{32} * 1024;

enum class Shape : uint8_t { kOne, kPath, kList, kDefinitions };

struct Key {
  std::string option;
  Shape shape;
};

std::map<std::string, Key> Keys() {
  std::map<std::string, Key> keys = {{"B", {"-B", Shape::kPath}},
                                     {"build-dir", {"-B", Shape::kPath}},
                                     {"D", {"-D", Shape::kDefinitions}},
                                     {"define", {"-D", Shape::kDefinitions}},
                                     {"shadow", {"--shadow", Shape::kPath}},
                                     {"task", {"--case", Shape::kOne}}};
  for (const std::string name : {"case", "config", "max-bytes", "preset", "retain", "stop-after",
                                 "tier", "timeout-scale", "window"}) {
    keys.emplace(name, Key{"--" + name, Shape::kOne});
  }
  for (const std::string name : {"exclude", "focus", "include", "target", "test-fn", "text-view"}) {
    keys.emplace(name, Key{"--" + name, Shape::kList});
  }
  return keys;
}

std::optional<std::string> TextOf(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return absl::StrCat(whole->get());
  if (const auto* real = node.as_floating_point()) return absl::StrCat(real->get());
  return node.value_exact<std::string>();
}

// Nothing if the value does not have that shape, or could drive the terminal that it is shown on.
std::optional<std::vector<std::string>> ValuesOf(const toml::node& node, Shape shape) {
  std::vector<std::string> values;
  const auto add = [&values](const std::string& prefix, const std::optional<std::string>& text) {
    if (text) values.push_back(prefix + *text);
    return text && std::ranges::none_of(values.back(), absl::ascii_iscntrl);
  };
  bool fits = true;
  if (node.is_table() && shape == Shape::kDefinitions) {
    for (const auto& [name, value] : *node.as_table()) {
      const std::optional<bool> is_on = value.value_exact<bool>();
      fits &= add(std::string(name.str()) + "=", is_on ? (*is_on ? "ON" : "OFF") : TextOf(value));
    }
  } else if (node.is_array() && (shape == Shape::kList || shape == Shape::kDefinitions)) {
    for (const toml::node& element : *node.as_array()) fits &= add("", TextOf(element));
  } else {
    fits = add("", TextOf(node));
  }
  return fits ? std::optional(values) : std::nullopt;
}

const char* Wanted(Shape shape) {
  if (shape == Shape::kDefinitions) return "a table of variables, or a list of \"VAR=VALUE\"";
  return shape == Shape::kList ? "a string or a list of strings" : "one string or number";
}

absl::Status UnknownKey(const std::string& place, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, key] : Keys()) names.push_back(known);
  return Problem(absl::StrCat(place, ": there is no option '", absl::Utf8SafeCEscape(name), "'"),
                 "Keys are named like the options, with no [section]. The closest are: " +
                     absl::StrJoin(ClosestNames(name, names, 3), ", "));
}

absl::StatusOr<std::vector<Setting>> SettingsIn(const toml::table& table, const fs::path& file) {
  const std::map<std::string, Key> keys = Keys();
  std::multimap<toml::source_index, std::string> by_line;
  for (const auto& [name, node] : table) by_line.emplace(name.source().begin.line, name.str());
  std::vector<Setting> settings;
  for (const auto& [line, name] : by_line) {
    const std::string place = absl::StrCat(file.string(), ":", line);
    const auto known = keys.find(absl::StrReplaceAll(name, {{"_", "-"}}));
    if (known == keys.end()) return UnknownKey(place, name);
    const auto& [option, shape] = known->second;
    if (std::ranges::count(settings, option, &Setting::option) != 0) {
      return Problem(absl::StrCat(place, ": ", name, " sets ", option, " a second time"),
                     "Keep one of the two.");
    }
    std::optional<std::vector<std::string>> values = ValuesOf(table.at(name), shape);
    if (!values) {
      return Problem(absl::StrCat(place, ": ", name, " has a value of the wrong kind"),
                     absl::StrCat("Give ", Wanted(shape), ", with no control characters."));
    }
    if (shape == Shape::kPath) values->front() = Normalized(file.parent_path() / values->front());
    settings.push_back({option, *std::move(values), place});
  }
  return settings;
}

}  // namespace

absl::StatusOr<std::vector<Setting>> ReadSettings(const fs::path& source_dir) {
  const fs::path file = source_dir / "sensorium.toml";
  if (!Exists(file)) return std::vector<Setting>();
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  if (!error && size > kLargestFile) {
    return Problem(absl::StrCat(file.string(), " is larger than ", kLargestFile / 1024, " KB"),
                   "It should hold options only.");
  }
  const std::optional<std::string> text = error ? std::nullopt : ReadFile(file);
  if (!text)
    return Problem("cannot read " + file.string(), "Make it a readable file, or remove it.");
  try {
    return SettingsIn(toml::parse(*text), file);
  } catch (const toml::parse_error& fault) {
    return Problem(absl::StrCat(file.string(), ":", fault.source().begin.line, ": ", fault.what()),
                   "Write TOML in UTF-8, with text in quotes: exclude = [\"generated/*\"]");
  }
}

}  // namespace sensorium::driver
