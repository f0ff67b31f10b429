#include "tools/cmake-sensorium/shadow/presets.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/errors.h"
#include "tools/cmake-sensorium/support/process.h"
#include "tools/cmake-sensorium/support/words.h"

namespace sensorium::driver {
namespace {

using Json = nlohmann::json;

// Bounds `inherits` and `$env{}` chains, which a mistake can make circular.
constexpr int kMaxDepth = 16;

// A field that holds one string or several.
std::vector<std::string> Strings(const Json& object, const char* key) {
  const Json field = object.value(key, Json::array());
  return field.is_string() ? std::vector<std::string>{field.get<std::string>()}
                           : field.get<std::vector<std::string>>();
}

class PresetReader {
 public:
  PresetReader(fs::path source_dir, std::string name)
      : source_dir_(std::move(source_dir)), preset_{std::move(name), {}, {}, {}} {}

  absl::StatusOr<Preset> Read() {
    ReadPresetsFile(source_dir_ / "CMakePresets.json");
    ReadPresetsFile(source_dir_ / "CMakeUserPresets.json");
    if (preset_.files.empty()) {
      return Problem(absl::StrCat(source_dir_.string(), " has no CMakePresets.json"),
                     "Use --preset in the source directory, or name the build tree with -B.");
    }
    if (!definitions_.contains(preset_.name)) return UnknownPreset();
    if (const std::string directory = Field(Json::json_pointer("/binaryDir")); !directory.empty()) {
      preset_.build_dir = Normalized(source_dir_ / Expand(directory, 0));
    }
    ReadEnvironment();
    return preset_;
  }

 private:
  struct Definition {
    Json fields;
    fs::path file;
  };

  void ReadPresetsFile(const fs::path& path) {
    const std::optional<std::string> text = ReadFile(path);
    if (!text || std::ranges::count(preset_.files, path) != 0) return;
    preset_.files.push_back(path);
    const Json document = Json::parse(*text, nullptr, true, /*ignore_comments=*/true);
    for (const Json& fields : document.value("configurePresets", Json::array())) {
      definitions_.emplace(fields.at("name").get<std::string>(), Definition{fields, path});
    }
    for (const std::string& included : Strings(document, "include")) {
      ReadPresetsFile(Normalized(path.parent_path() / Expand(included, 0)));
    }
  }

  void ReadEnvironment() {
    for (const auto& [name, definition] : definitions_) {
      const Json variables = definition.fields.value("environment", Json::object());
      for (const auto& [variable, value] : variables.items()) {
        // A null takes back an inherited value, and leaves the caller's.
        if (Owner(preset_.name, Json::json_pointer("/environment") / variable, 0) == &definition &&
            !value.is_null()) {
          preset_.environment[variable] = Expand(value.get<std::string>(), 0);
        }
      }
    }
  }

  absl::Status UnknownPreset() const {
    std::vector<std::string> names;
    for (const auto& [name, definition] : definitions_) {
      if (!definition.fields.value("hidden", false)) names.push_back(name);
    }
    return Problem(absl::StrCat("there is no configure preset named '", preset_.name, "'"),
                   absl::StrCat("The closest are: ",
                                absl::StrJoin(ClosestNames(preset_.name, names, 5), ", ")));
  }

  // The preset, or else the first that it inherits from, which sets the field.
  const Definition* Owner(const std::string& name, const Json::json_pointer& field,
                          int depth) const {
    const auto found = definitions_.find(name);
    if (found == definitions_.end() || depth > kMaxDepth) return nullptr;
    if (found->second.fields.contains(field)) return &found->second;
    for (const std::string& parent : Strings(found->second.fields, "inherits")) {
      if (const Definition* owner = Owner(parent, field, depth + 1)) return owner;
    }
    return nullptr;
  }

  std::string Field(const Json::json_pointer& field) const {
    const Definition* owner = Owner(preset_.name, field, 0);
    if (owner == nullptr || owner->fields.at(field).is_null()) return "";
    return owner->fields.at(field).get<std::string>();
  }

  std::string MacroValue(const std::string& space, const std::string& name, int depth) const {
    if (space == "env" && depth < kMaxDepth) {
      const std::string own = Field(Json::json_pointer("/environment") / name);
      if (!own.empty()) return Expand(own, depth + 1);
    }
    if (!space.empty()) return GetEnvironment(name.c_str());
    const Definition* owner = Owner(preset_.name, Json::json_pointer("/binaryDir"), 0);
    std::map<std::string, std::string> values = {
        {"sourceDir", source_dir_},
        {"sourceParentDir", source_dir_.parent_path()},
        {"sourceDirName", source_dir_.filename()},
        {"presetName", preset_.name},
        {"generator", Field(Json::json_pointer("/generator"))},
        {"hostSystemName", "Linux"},
        {"fileDir", owner == nullptr ? source_dir_ : owner->file.parent_path()},
        {"dollar", "$"},
        {"pathListSep", ":"}};
    return values[name];
  }

  std::string Expand(const std::string& text, int depth) const {
    static const RE2 kNextMacro(R"((?s)(.*?)\$(env|penv|)\{([^}]*)\})");
    re2::StringPiece rest(text);
    std::string expanded;
    std::string before;
    std::string space;
    std::string name;
    while (RE2::Consume(&rest, kNextMacro, &before, &space, &name)) {
      absl::StrAppend(&expanded, before, MacroValue(space, name, depth));
    }
    return expanded.append(rest.data(), rest.size());
  }

  fs::path source_dir_;
  Preset preset_;
  std::map<std::string, Definition> definitions_;
};

}  // namespace

absl::StatusOr<Preset> LoadPreset(const fs::path& source_dir, const std::string& name) {
  try {
    return PresetReader(source_dir, name).Read();
  } catch (const Json::exception& error) {
    return Problem(
        absl::StrCat("cannot read the presets in ", source_dir.string(), ": ", error.what()),
        "`cmake --list-presets` shows where the fault is.");
  }
}

}  // namespace sensorium::driver
