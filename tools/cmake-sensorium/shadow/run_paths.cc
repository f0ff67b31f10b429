#include "tools/cmake-sensorium/shadow/run_paths.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "rt/abi/view.h"
#include "rt/view/redirect.h"

namespace sensorium::driver {
namespace {

Arguments LinkerWords(const Arguments& link) {
  Arguments words;
  for (size_t i = 1; i < link.size(); ++i) {
    if (link[i - 1] == "-Xlinker") {
      words.push_back(link[i]);
    } else if (link[i].starts_with("-Wl,")) {
      for (const absl::string_view word : absl::StrSplit(absl::string_view(link[i]).substr(4), ','))
        words.emplace_back(word);
    }
  }
  return words;
}

Arguments RunPathOf(const Arguments& link) {
  Arguments directories;
  std::string previous;
  for (const std::string& word : LinkerWords(link)) {
    const bool follows = previous == "-rpath" || previous == "--rpath";
    if (follows || word.starts_with("-rpath=") || word.starts_with("--rpath=")) {
      const Arguments list =
          absl::StrSplit(follows ? word : word.substr(word.find('=') + 1), ':', absl::SkipEmpty());
      directories.insert(directories.end(), list.begin(), list.end());
    }
    previous = word;
  }
  return directories;
}

// Nothing if the build's writes there are real.
std::optional<std::string> TwinOf(const std::string& path) {
  view::Place place;
  if (!place.Find(view::DirectoryLink(AT_FDCWD).text(), path.c_str(), true) ||
      !place.met_private() || view::RuleFor(place.path()) == abi::kSharedRule) {
    return std::nullopt;
  }
  return view::CurrentSettings()->layer + (abi::kLayerFiles + Resolved(path).string());
}

}  // namespace

Arguments WithLayerOnRunPath(Arguments link, const fs::path& output) {
  if (view::CurrentSettings() == nullptr) return link;
  const std::string origin = Normalized(output).parent_path();
  Arguments added;
  for (const std::string& entry : RunPathOf(link)) {
    const std::string directory =
        absl::StrReplaceAll(entry, {{"$ORIGIN", origin}, {"${ORIGIN}", origin}});
    if (!directory.starts_with('/')) continue;
    if (const std::optional<std::string> in_layer = TwinOf(directory))
      added.push_back("--for-linker=-rpath=" + *in_layer);
    // From a program in the layer, $ORIGIN leads to none of the user's libraries.
    if (directory != entry && TwinOf(origin))
      added.push_back("--for-linker=-rpath=" + Normalized(directory).string());
  }
  link.insert(link.begin() + 1, added.begin(), added.end());
  return link;
}

}  // namespace sensorium::driver
