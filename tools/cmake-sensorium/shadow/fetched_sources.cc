#include "tools/cmake-sensorium/shadow/fetched_sources.h"

#include <string_view>
#include <system_error>

#include "absl/strings/ascii.h"
#include "query/base/status.h"
#include "re2/re2.h"

namespace sensorium::driver {
namespace {

constexpr std::string_view kVariablePrefix = "FETCHCONTENT_SOURCE_DIR_";

// A declaration may choose its own SOURCE_DIR, which only the download's stamp files tell.
fs::path DownloadedTo(const Project& project, const fs::path& base, const std::string& name) {
  // A declaration that downloads nothing, and so names the project's own code, has none of these.
  static const RE2 kDownloadStamp(R"(.*-(git|hg|svn|cvs|url)info\.txt)");
  static const RE2 kSourceDir("(?m)^source_dir=(.+)$", RE2::Latin1);
  const std::string step = name + "-populate";
  for (const fs::path& stamps :
       {base / (name + "-subbuild") / (step + "-prefix") / "src" / (step + "-stamp"),
        project.build_dir / "CMakeFiles/fc-stamp" / name}) {
    for (const fs::path& file : ListDirectory(stamps)) {
      std::string directory;
      if (RE2::FullMatch(file.filename().string(), kDownloadStamp) &&
          RE2::PartialMatch(ReadFile(file).value_or(""), kSourceDir, &directory)) {
        return Normalized(directory);
      }
    }
  }
  return base / (name + "-src");
}

}  // namespace

std::map<std::string, fs::path> FetchedSources(const Project& project) {
  std::map<std::string, fs::path> fetched;
  const fs::path base = CacheValue(project.cache, "FETCHCONTENT_BASE_DIR");
  for (const auto& [variable, entry] : project.cache) {
    if (base.empty() || !variable.starts_with(kVariablePrefix) || !entry.value.empty()) continue;
    const fs::path directory =
        DownloadedTo(project, base, absl::AsciiStrToLower(variable.substr(kVariablePrefix.size())));
    if (!ListDirectory(directory).empty()) fetched[variable] = directory;
  }
  return fetched;
}

absl::Status LinkFetchedSources(const Project& project) {
  for (const auto& [variable, directory] : FetchedSources(project)) {
    if (!IsWithin(directory, project.build_dir)) continue;
    const fs::path link = project.shadow_dir / directory.lexically_relative(project.build_dir);
    if (Exists(link)) continue;
    SENSORIUM_TRY(RemoveAll(link));  // It may lead nowhere.
    SENSORIUM_TRY(CreateDirectories(link.parent_path()));
    std::error_code error;
    fs::create_directory_symlink(directory, link, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot make the link " + link.string());
  }
  return absl::OkStatus();
}

}  // namespace sensorium::driver
