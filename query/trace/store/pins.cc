#include "query/trace/store/pins.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "query/base/json_writer.h"
#include "query/base/status.h"
#include "query/base/utf8.h"

namespace sensorium::trace {
namespace {

absl::StatusOr<std::set<std::string>> ReadPins(const std::filesystem::path& path) {
  std::set<std::string> pins;
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !error) return pins;
  JsonReader json;
  const JsonNode& runs =
      json.Parse(WithoutByteOrderMark(ReadRegularFile(path).value_or("")))["runs"];
  bool is_understood = runs.IsArray();
  for (const JsonNode& run : runs) {
    is_understood &= run.IsString();
    pins.emplace(run.text);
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
    json += ToJson(run);
  }
  return json + "]}\n";
}

}  // namespace

absl::Status WithPins(const Store& store,
                      const std::function<absl::Status(std::set<std::string>&)>& use) {
  // A store that does not exist has no pins to guard.
  const UniqueFd lock = LockDirectory(store.root());
  const std::filesystem::path path = store.root() / "pins.json";
  SENSORIUM_ASSIGN(const std::set<std::string> before, ReadPins(path));
  std::set<std::string> pins = before;
  SENSORIUM_TRY(use(pins));
  return pins == before ? absl::OkStatus() : ReplaceFile(path, AsJson(pins));
}

}  // namespace sensorium::trace
