#include "tools/cmake-sensorium/commands/settings_file.h"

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
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "rt/abi/type_view.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// It also bounds how deep dotted keys can nest, which the parser follows by recursion.
constexpr uintmax_t kLargestFile = uintmax_t{32} * 1024;

enum class Shape : uint8_t { kOne, kPath, kList, kDefinitions, kTypes };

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
                                     {"task", {"--case", Shape::kOne}},
                                     {"text-view", {"--type-view", Shape::kList}},
                                     {"types", {"--type-view", Shape::kTypes}}};
  for (const std::string name : {"case", "config", "max-bytes", "preset", "retain", "stop-after",
                                 "store-limit", "tier", "timeout-scale", "window"}) {
    keys.emplace(name, Key{"--" + name, Shape::kOne});
  }
  for (const std::string name : {"exclude", "focus", "include", "target", "test-fn", "type-view"}) {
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

constexpr char kTypeExample[] =
    R"(Write [types."ns::Slice"], and under it for example text = "data_" and length = "size_".)";

class TypeReader {
 public:
  TypeReader(const fs::path& file, std::string_view type) : file_(file), type_(type) {}

  absl::StatusOr<std::string> Read(const toml::node& description) {
    if (!description.is_table() || type_.empty() ||
        std::ranges::any_of(type_, absl::ascii_iscntrl)) {
      return Fault(description, "is not a table under a type's name", kTypeExample);
    }
    for (const auto& [key, value] : *description.as_table()) {
      SENSORIUM_TRY(AddKey(std::string(key.str()), value));
    }
    std::string view = absl::StrCat(type_, ":", absl::StrJoin(items_, ","));
    if (abi::ParseTypeView(view)) return view;
    return Fault(description, "has keys that are missing or do not go together",
                 absl::StrCat("Give ", abi::kTypeViewForms, "."));
  }

 private:
  absl::Status Fault(const toml::node& at, const std::string& fault,
                     const std::string& remedy) const {
    return Problem(
        absl::StrCat(file_.string(), ":", at.source().begin.line, ": the description of '",
                     absl::Utf8SafeCEscape(type_), "' ", fault),
        remedy);
  }

  absl::Status AddKey(const std::string& key, const toml::node& value) {
    if (key == "fields" && value.is_array()) {
      if (value.as_array()->empty()) items_.emplace_back("fields=");
      for (const toml::node& name : *value.as_array()) SENSORIUM_TRY(AddMember(key, name));
    } else if (key == "when" && value.is_table()) {
      for (const auto& [tag, name] : *value.as_table()) {
        SENSORIUM_TRY(AddMember("when." + std::string(tag.str()), name));
      }
    } else if (RE2::FullMatch(key, "text|elements|length|value|fields|tag")) {
      return AddMember(key, value);
    } else {
      return Fault(value, absl::StrCat("cannot have '", absl::Utf8SafeCEscape(key), "' like this"),
                   "The keys are text, elements, length, value, fields (a list), tag and when (a "
                   "table).");
    }
    return absl::OkStatus();
  }

  absl::Status AddMember(const std::string& key, const toml::node& name) {
    static const RE2 kItem(R"([\w.-]+=[\pL_$][\pL\w$]*(\.[\pL_$][\pL\w$]*)*)");
    items_.push_back(absl::StrCat(key, "=", name.value_exact<std::string>().value_or("")));
    if (RE2::FullMatch(items_.back(), kItem)) return absl::OkStatus();
    return Fault(
        name, absl::StrCat("needs a member's name for '", absl::Utf8SafeCEscape(key), "'"),
        R"(Give a data member in quotes, such as "size_" or "impl.size"; no code is run.)");
  }

  const fs::path& file_;
  const std::string type_;
  std::vector<std::string> items_;
};

// Each as --type-view takes it.
absl::StatusOr<std::vector<std::string>> TypeViewsIn(const toml::node& types,
                                                     const fs::path& file) {
  if (!types.is_table()) {
    return Problem(
        absl::StrCat(file.string(), ":", types.source().begin.line, ": types is not a table"),
        kTypeExample);
  }
  std::vector<std::string> views;
  for (const auto& [type, description] : *types.as_table()) {
    SENSORIUM_ASSIGN(std::string view, TypeReader(file, type.str()).Read(description));
    views.push_back(std::move(view));
  }
  return views;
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
    const auto earlier = std::ranges::find(settings, option, &Setting::option);
    if (earlier != settings.end() && option != "--type-view") {
      return Problem(absl::StrCat(place, ": ", name, " sets ", option, " a second time"),
                     "Keep one of the two.");
    }
    std::optional<std::vector<std::string>> values = ValuesOf(table.at(name), shape);
    if (shape == Shape::kTypes) {
      SENSORIUM_ASSIGN(values, TypeViewsIn(table.at(name), file));
    }
    if (!values) {
      return Problem(absl::StrCat(place, ": ", name, " has a value of the wrong kind"),
                     absl::StrCat("Give ", Wanted(shape), ", with no control characters."));
    }
    if (shape == Shape::kPath) values->front() = Normalized(file.parent_path() / values->front());
    if (earlier == settings.end()) {
      settings.push_back({option, *std::move(values), place});
    } else {
      earlier->values.insert(earlier->values.end(), values->begin(), values->end());
    }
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
