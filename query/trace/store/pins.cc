#include "query/trace/store/pins.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "query/base/json_tape.h"
#include "query/trace/meta.h"

namespace sensorium::trace {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::StatusOr<std::set<std::string>> ReadPins(const std::filesystem::path& path) {
  std::set<std::string> pins;
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !error) return pins;
  std::string text = ReadWholeFile(path).value_or("");
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  const Meta runs = Meta::Parse(text)["runs"];
  bool is_understood = runs.IsArray();
  for (const Meta& run : runs.Elements()) {
    is_understood &= run.Text().has_value();
    pins.insert(run.Describe());
  }
  if (is_understood) return pins;
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot read ", path.string(),
      R"( as {"runs": ["<run id>", ...]}, so nothing was changed; mend or delete it)"));
}

std::string AsJson(const std::set<std::string>& pins) {
  std::string json = R"({"runs": [)";
  for (const std::string& run : pins) {
    if (!json.ends_with('[')) json += ", ";
    AppendJsonString(run, json);
  }
  return json + "]}\n";
}

}  // namespace

absl::Status WithPins(const Store& store,
                      const std::function<absl::Status(std::set<std::string>&)>& use) {
  // A store that does not exist has no pins to guard.
  const int lock = open(store.root().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock >= 0) flock(lock, LOCK_EX);
  const absl::Cleanup unlock = [lock] {
    if (lock >= 0) close(lock);
  };
  const std::filesystem::path path = store.root() / "pins.json";
  const absl::StatusOr<std::set<std::string>> before = ReadPins(path);
  if (!before.ok()) return before.status();
  std::set<std::string> pins = *before;
  if (absl::Status status = use(pins); !status.ok() || pins == *before) return status;
  return ReplacePrivateFile(path, AsJson(pins));
}

}  // namespace sensorium::trace
