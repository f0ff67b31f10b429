#include "query/governance/grants.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "query/base/digest.h"
#include "query/base/files.h"
#include "query/base/json_value.h"
#include "query/base/quantity.h"
#include "query/base/status.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::governance {
namespace {

constexpr size_t kIdDigits = 12;

fs::path GrantsDirectory(const trace::Store& store) { return store.root() / "consents"; }

std::string DigestOf(std::span<const std::string> words, const std::string& directory,
                     bool is_prefix) {
  std::string text = absl::StrCat(is_prefix ? "prefix " : "exact ", directory);
  for (const std::string& word : words) text.append(1, '\0').append(word);
  return Sha256Hex(text);
}

std::optional<Grant> ReadGrant(const fs::path& path) {
  try {
    const Json stored = Json::parse(ReadFile(path).value_or(""));
    return Grant{path.stem(),          stored.at("prefix"), stored.at("cwd"),
                 stored.at("command"), stored.at("digest"), stored.at("utc")};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

absl::StatusOr<Grant> AddGrant(const trace::Store& store, const std::vector<std::string>& command,
                               const std::string& directory, bool is_prefix) {
  const std::string digest = DigestOf(command, directory, is_prefix);
  Grant grant{digest.substr(0, kIdDigits),    is_prefix, directory,
              trace::RedactedForLog(command), digest,    UtcNow()};
  const Json stored = {{"prefix", is_prefix},
                       {"cwd", directory},
                       {"command", grant.command},
                       {"digest", digest},
                       {"utc", grant.granted_utc}};
  SENSORIUM_TRY(CreateDirectories(GrantsDirectory(store), kPrivateDirectory));
  SENSORIUM_TRY(
      ReplaceFile(GrantsDirectory(store) / (grant.id + ".json"), DumpAsciiJson(stored) + "\n"));
  return grant;
}

std::vector<Grant> ListGrants(const trace::Store& store) {
  std::vector<Grant> grants;
  for (const fs::path& path : ListDirectory(GrantsDirectory(store))) {
    if (path.extension() != ".json") continue;
    if (std::optional<Grant> grant = ReadGrant(path)) grants.push_back(*std::move(grant));
  }
  std::ranges::sort(grants, {}, &Grant::granted_utc);
  return grants;
}

std::optional<Grant> FindGrant(const trace::Store& store, const std::vector<std::string>& command,
                               const std::string& directory) {
  for (const Grant& grant : ListGrants(store)) {
    const size_t words = grant.is_prefix ? grant.command.size() : command.size();
    if (words <= command.size() &&
        DigestOf(std::span(command).first(words), directory, grant.is_prefix) == grant.digest) {
      return grant;
    }
  }
  return std::nullopt;
}

absl::StatusOr<Grant> RevokeGrant(const trace::Store& store, const std::string& id) {
  const std::vector<Grant> grants = ListGrants(store);
  const auto grant = std::ranges::find(grants, id, &Grant::id);
  if (grant == grants.end()) {
    return absl::NotFoundError(
        absl::StrCat("no grant has the id '", id, "'; `sensorium consent list` gives the ids"));
  }
  SENSORIUM_TRY(RemoveAll(GrantsDirectory(store) / (id + ".json")));
  return *grant;
}

}  // namespace sensorium::governance
