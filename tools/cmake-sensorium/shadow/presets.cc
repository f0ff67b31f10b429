#include "tools/cmake-sensorium/shadow/presets.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/json_value.h"
#include "query/base/process.h"
#include "query/base/shell_words.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

using FieldPath = Json::json_pointer;

// Bounds `inherits` and `$env{}` chains, which a mistake can make circular.
constexpr int kMaxDepth = 16;
// From this version of a file on, ${fileDir} is its own directory. Before, it is that of the file
// with the preset in use.
constexpr int kOwnFileDirVersion = 12;

// A field that holds one string or several.
std::vector<std::string> Strings(const Json& object, const char* key) {
  const Json field = object.value(key, Json::array());
  return field.is_string() ? std::vector<std::string>{field.get<std::string>()}
                           : field.get<std::vector<std::string>>();
}

struct Definition {
  Json fields;
  fs::path directory;  // Of its file.
  int version;
};

// The presets of one kind.
class Definitions {
 public:
  void Add(const Json& presets, const fs::path& directory, int version) {
    for (const Json& fields : presets) {
      by_name_.emplace(fields.at("name").get<std::string>(),
                       Definition{fields, directory, version});
    }
  }

  const std::map<std::string, Definition>& by_name() const { return by_name_; }

  bool IsUsable(const std::string& name) const {
    return by_name_.contains(name) && !by_name_.at(name).fields.value("hidden", false);
  }

  // The preset, or else the first that it inherits from, which sets the field.
  const Definition* Owner(const std::string& name, const FieldPath& field, int depth = 0) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end() || depth > kMaxDepth) return nullptr;
    if (found->second.fields.contains(field)) return &found->second;
    for (const std::string& parent : Strings(found->second.fields, "inherits")) {
      if (const Definition* owner = Owner(parent, field, depth + 1)) return owner;
    }
    return nullptr;
  }

  // A null takes back an inherited value.
  template <typename T>
  T Value(const std::string& name, const FieldPath& field) const {
    const Definition* owner = Owner(name, field);
    return owner == nullptr || owner->fields.at(field).is_null() ? T()
                                                                 : owner->fields.at(field).get<T>();
  }

 private:
  std::map<std::string, Definition> by_name_;
};

class PresetReader {
 public:
  explicit PresetReader(fs::path source_dir) : source_dir_(std::move(source_dir)) {}

  absl::StatusOr<Preset> Read(const std::string& name, PresetKind preferred) {
    ReadPresetsFile(source_dir_ / "CMakePresets.json");
    ReadPresetsFile(source_dir_ / "CMakeUserPresets.json");
    if (preset_.files.empty()) {
      return Problem(absl::StrCat(source_dir_.string(), " has no CMakePresets.json"),
                     "Use --preset in the source directory, or name the build tree with -B.");
    }
    preset_.name = name;
    if (tests_.IsUsable(name) && (preferred == PresetKind::kTest || !configures_.IsUsable(name))) {
      preset_.name = tests_.Value<std::string>(name, FieldPath("/configurePreset"));
      preset_.tests = {name, tests_.Value<std::string>(name, FieldPath("/configuration")),
                       tests_.Value<double>(name, FieldPath("/execution/timeout"))};
    }
    if (!configures_.by_name().contains(preset_.name)) return UnknownPreset();
    if (const std::optional<std::string> directory = Expanded(FieldPath("/binaryDir"), 0)) {
      preset_.build_dir = Normalized(source_dir_ / *directory);
    }
    ReadEnvironment();
    return preset_;
  }

 private:
  void ReadPresetsFile(const fs::path& path) {
    const std::optional<std::string> text = ReadFile(path);
    if (!text || std::ranges::count(preset_.files, path) != 0) return;
    preset_.files.push_back(path);
    const Json document = Json::parse(*text, nullptr, true, /*ignore_comments=*/true);
    const fs::path directory = path.parent_path();
    const int version = document.value("version", 0);
    configures_.Add(document.value("configurePresets", Json::array()), directory, version);
    tests_.Add(document.value("testPresets", Json::array()), directory, version);
    for (const std::string& included : Strings(document, "include")) {
      ReadPresetsFile(Normalized(directory / Expand(included, directory, 0)));
    }
  }

  void ReadEnvironment() {
    for (const auto& [name, definition] : configures_.by_name()) {
      const Json variables = definition.fields.value("environment", Json::object());
      for (const auto& variable : variables.items()) {
        if (auto value = Expanded(FieldPath("/environment") / variable.key(), 0))
          preset_.environment[variable.key()] = std::move(value);
      }
    }
  }

  absl::Status UnknownPreset() const {
    std::set<std::string> names;
    for (const Definitions* kind : {&configures_, &tests_}) {
      for (const auto& [name, definition] : kind->by_name()) {
        if (kind->IsUsable(name)) names.insert(name);
      }
    }
    return Problem(
        absl::StrCat("there is no configure or test preset named '", preset_.name, "'"),
        "The closest are: " +
            absl::StrJoin(ClosestNames(preset_.name, {names.begin(), names.end()}, 5), ", "));
  }

  // A field of the configure preset, if it has a value.
  std::optional<std::string> Expanded(const FieldPath& field, int depth) const {
    const Definition* owner = configures_.Owner(preset_.name, field);
    if (owner == nullptr || owner->fields.at(field).is_null()) return std::nullopt;
    const Definition& place =
        owner->version >= kOwnFileDirVersion ? *owner : configures_.by_name().at(preset_.name);
    return Expand(owner->fields.at(field).get<std::string>(), place.directory, depth);
  }

  std::string MacroValue(const std::string& space, const std::string& name,
                         const fs::path& file_dir, int depth) const {
    if (space == "env" && depth < kMaxDepth) {
      if (auto own = Expanded(FieldPath("/environment") / name, depth + 1)) return *std::move(own);
    }
    if (!space.empty()) return GetEnvironment(name.c_str());
    std::map<std::string, std::string> values = {
        {"sourceDir", source_dir_},
        {"sourceParentDir", source_dir_.parent_path()},
        {"sourceDirName", source_dir_.filename()},
        {"presetName", preset_.name},
        {"generator", configures_.Value<std::string>(preset_.name, FieldPath("/generator"))},
        {"hostSystemName", "Linux"},
        {"fileDir", file_dir},
        {"dollar", "$"},
        {"pathListSep", ":"}};
    return values[name];
  }

  std::string Expand(const std::string& text, const fs::path& file_dir, int depth) const {
    static const RE2 kNextMacro(R"((?s)(.*?)\$(env|penv|)\{([^}]*)\})");
    re2::StringPiece rest(text);
    std::string expanded;
    std::string before;
    std::string space;
    std::string name;
    while (RE2::Consume(&rest, kNextMacro, &before, &space, &name)) {
      absl::StrAppend(&expanded, before, MacroValue(space, name, file_dir, depth));
    }
    return expanded.append(rest.data(), rest.size());
  }

  fs::path source_dir_;
  Preset preset_;
  Definitions configures_;
  Definitions tests_;
};

}  // namespace

absl::StatusOr<Preset> LoadPreset(const fs::path& source_dir, const std::string& name,
                                  PresetKind preferred) {
  try {
    return PresetReader(source_dir).Read(name, preferred);
  } catch (const Json::exception& error) {
    return Problem(
        absl::StrCat("cannot read the presets in ", source_dir.string(), ": ", error.what()),
        "`cmake --list-presets` shows where the fault is.");
  }
}

}  // namespace sensorium::driver
