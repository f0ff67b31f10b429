#include "query/format/source/source_finder.h"

#include <utility>

#include "absl/strings/str_replace.h"
#include "query/base/digest.h"
#include "query/model/failed_tests.h"

namespace sensorium::picture {
namespace {

constexpr size_t kShortestDigest = 16;
constexpr uintmax_t kLargestFile = 16 << 20;

// Another checkout may differ only in how its lines end.
bool HasDigest(const std::string& contents, const std::string& digest) {
  const auto fits = [&](const std::string& text) { return Sha256Hex(text).starts_with(digest); };
  if (fits(contents)) return true;
  const std::string plain = absl::StrReplaceAll(contents, {{"\r\n", "\n"}});
  return fits(plain) || fits(absl::StrReplaceAll(plain, {{"\n", "\r\n"}}));
}

}  // namespace

const char* ProblemOf(SourceState state) {
  switch (state) {
    case SourceState::kShown:
      break;
    case SourceState::kMissing:
      return "not found";
    case SourceState::kEdited:
      return "edited since the recording";
    case SourceState::kUnhashed:
      return "the trace has no hash to check it by";
    case SourceState::kTooLarge:
      return "too large for the page";
    case SourceState::kNotWanted:
      return "left out by --no-source";
  }
  return "";
}

SourceFinder::SourceFinder(query::Recording& recording, const std::optional<std::string>& checkout)
    : recording_(recording) {
  for (const auto& [path, digest] : recording.details().source_hashes)
    digests_[query::ShortPath(recording, path)] = digest.value_or("");
  if (checkout) directories_.emplace_back(*checkout);
  for (const std::string& root : recording.meta().SourceRoots()) directories_.emplace_back(root);
  directories_.emplace_back(".");
}

FoundSource SourceFinder::Read(const std::string& path, std::string& contents) {
  const std::string& digest = digests_[path];
  const bool is_hashed = digest.size() >= kShortestDigest;
  FoundSource found = {is_hashed ? SourceState::kMissing : SourceState::kUnhashed};
  for (const fs::path& directory : directories_) {
    const fs::path file = Normalized(directory / path);
    std::error_code error;
    const uintmax_t size = fs::file_size(file, error);  // Only a regular file has one.
    if (error) continue;
    if (found.file.empty()) found.file = file;
    if (!is_hashed) break;
    if (size > kLargestFile) {
      found.state = SourceState::kTooLarge;
    } else if (std::optional<std::string> read = ReadFile(file)) {
      contents = *std::move(read);
      if (HasDigest(contents, digest)) return {SourceState::kShown, file};
      found.state = SourceState::kEdited;
    }
  }
  return found;
}

const FoundSource& SourceFinder::Locate(const std::string& path) {
  const auto [known, is_new] = located_.try_emplace(path);
  std::string contents;
  if (is_new) known->second = Read(path, contents);
  return known->second;
}

std::string SourceFinder::RecordedNameOf(const fs::path& file) {
  const fs::path wanted = Resolved(file);
  std::string tried;
  for (const auto& [id, code] : recording_.reader().AllCode()) {
    if (std::exchange(tried, code.file) == code.file ||
        fs::path(code.file).filename() != file.filename())
      continue;
    for (const fs::path& directory : directories_) {
      if (Resolved(directory / query::ShortPath(recording_, code.file)) == wanted) return code.file;
    }
  }
  return "";
}

}  // namespace sensorium::picture
