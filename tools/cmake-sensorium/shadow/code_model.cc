#include "tools/cmake-sensorium/shadow/code_model.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/json_value.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr char kClient[] = "client-sensorium";
constexpr char kTargetsQuery[] = "codemodel-v2";
constexpr char kInputsQuery[] = "cmakeFiles-v1";

fs::path ApiDirectory(const fs::path& tree) { return tree / ".cmake/api/v1"; }

// The file API leaves out arrays that are empty.
const Json& Items(const Json& object, const char* key) {
  static const Json kNone = Json::array();
  return object.contains(key) ? object.at(key) : kNone;
}

class ReplyReader {
 public:
  explicit ReplyReader(fs::path tree) : tree_(std::move(tree)) {}

  CodeModel Read(const std::string& configuration) {
    fs::path index;
    for (const fs::path& file : ListDirectory(ApiDirectory(tree_) / "reply")) {
      if (file.filename().string().starts_with("index-")) index = file;
    }
    const Json replies = Json::parse(ReadFile(index).value_or("")).at("reply").at(kClient);
    const Json targets = Follow(replies.at(kTargetsQuery));
    source_dir_ = targets.at("paths").at("source").get<std::string>();
    const Json& configurations = targets.at("configurations");
    for (const Json& candidate : configurations) {
      const std::string name = candidate.at("name");
      model_.configurations.push_back(name);
      if (configurations.size() > 1 && !absl::EqualsIgnoreCase(name, configuration)) continue;
      for (const Json& target : Items(candidate, "targets")) AddTarget(Follow(target));
    }
    const Json files = Follow(replies.at(kInputsQuery));
    for (const Json& input : Items(files, "inputs")) model_.inputs.push_back(SourcePath(input));
    AddRuleOutputs();
    return std::move(model_);
  }

 private:
  Json Follow(const Json& reference) const {
    const std::string name = reference.at("jsonFile");
    return Json::parse(ReadFile(ApiDirectory(tree_) / "reply" / name).value_or(""));
  }

  void AddFlags(const Json& step, const char* key) {
    const std::string language = step.value("language", "");
    if (language != "C" && language != "CXX") return;
    for (const Json& fragment : Items(step, key)) {
      model_.flags.emplace(language == "C" ? Language::kC : Language::kCxx,
                           fragment.at("fragment").get<std::string>());
    }
  }

  void AddTarget(const Json& description) {
    Target& target = model_.targets.emplace_back();
    target.name = description.at("name");
    target.is_executable = description.at("type") == "EXECUTABLE";
    if (description.contains("link") || description.contains("archive")) {
      const std::string file = description.at("artifacts").at(0).at("path");
      target.linked_file = Normalized(tree_ / file);
      model_.output_directories.insert(target.linked_file.parent_path());
    }
    if (description.contains("link")) AddFlags(description.at("link"), "commandFragments");
    for (const Json& group : Items(description, "compileGroups")) {
      AddFlags(group, "compileCommandFragments");
    }
    for (const Json& source : Items(description, "sources")) {
      if (source.value("isGenerated", false)) AddGenerated(SourcePath(source));
    }
  }

  void AddGenerated(const fs::path& file) {
    model_.generated_files.insert(file);
    model_.output_directories.insert(file.parent_path());
  }

  // The file API has only those that are a target's sources. For Make, CMake lists them all.
  void AddRuleOutputs() {
    static const RE2 kRule("(?m)^[0-9a-f]{32} (.+)$", RE2::Latin1);
    const std::string rules = ReadFile(tree_ / "CMakeFiles/CMakeRuleHashes.txt").value_or("");
    re2::StringPiece rest(rules);
    for (std::string output; RE2::FindAndConsume(&rest, kRule, &output);)
      AddGenerated(Normalized(tree_ / output));
  }

  fs::path SourcePath(const Json& file) const {
    return Normalized(source_dir_ / file.at("path").get<std::string>());
  }

  fs::path tree_;
  fs::path source_dir_;
  CodeModel model_;
};

}  // namespace

absl::Status RequestCodeModel(const fs::path& tree) {
  const fs::path queries = ApiDirectory(tree) / "query" / kClient;
  SENSORIUM_TRY(CreateDirectories(queries));
  SENSORIUM_TRY(UpdateFile(queries / kTargetsQuery, ""));
  return UpdateFile(queries / kInputsQuery, "");
}

absl::StatusOr<CodeModel> ReadCodeModel(const fs::path& tree, const std::string& configuration) {
  try {
    return ReplyReader(tree).Read(configuration);
  } catch (const Json::exception& error) {
    return Problem(
        absl::StrCat("cannot read CMake's description of ", tree.string(), ": ", error.what()),
        "Run `cmake-sensorium clean` and try again.");
  }
}

}  // namespace sensorium::driver
