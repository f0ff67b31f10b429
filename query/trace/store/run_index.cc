#include "query/trace/store/run_index.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/json_writer.h"
#include "query/trace/stored_meta.h"
#include "query/trace/trace_file.h"

namespace sensorium::trace {
namespace {

constexpr char kFileName[] = "runs.index";

// Another release may list other keys, or refuse other traces.
std::string Heading() {
  return absl::StrCat(SENSORIUM_VERSION, " ",
                      absl::StrJoin(RunListing::Keys(), " ", absl::StreamFormatter()), "\n");
}

// An entry is `id/stamp/JSON`; no id holds a slash. Nothing for a trace whose log may hold more.
std::optional<std::string> StartOfEntry(const StoredRun& run) {
  struct stat file = {};
  if (stat((run.path.native() + "-wal").c_str(), &file) == 0 && file.st_size > 0)
    return std::nullopt;
  if (stat(run.path.c_str(), &file) != 0 || run.id.find('\n') != std::string::npos)
    return std::nullopt;
  return absl::StrCat(run.id, "/", file.st_ino, " ", file.st_size, " ", file.st_mtim.tv_sec, ".",
                      file.st_mtim.tv_nsec, " ", file.st_ctim.tv_sec, ".", file.st_ctim.tv_nsec,
                      "/");
}

std::string JsonOf(const JsonNode& meta, int64_t events) {
  std::string json = absl::StrCat(R"({"events":)", events);
  static const std::vector<std::string_view> kKeys = RunListing::Keys();
  for (const std::string_view key : kKeys) {
    const JsonNode& value = meta[key];
    if (!value.IsPresent()) continue;
    // Recorded text stays in the trace alone, where `redact` finds it. A list needs only its
    // length.
    std::string text = key == "uncaught" && value.IsObject() ? "{}" : ToJson(value);
    if (key.starts_with("refocus_") && value.IsArray()) {
      text = "[" + absl::StrJoin(std::vector<int>(value.children), ",") + "]";
    }
    json.append(",\"").append(key).append("\":").append(text);
  }
  return json + "}";
}

RunSummary SummaryIn(const std::shared_ptr<const JsonNode>& entry) {
  return {absl::OkStatus(), RunListing::From(entry), (*entry)["events"].Int().value_or(0)};
}

RunSummary SummaryOfRefused(const StoredRun& run, absl::Status cause) {
  Database database(run.path, Database::Mode::kRead);
  const RunListing meta = RunMeta::Read(database);
  return {std::move(cause), database.status().ok() ? meta : RunListing()};
}

}  // namespace

RunIndex::RunIndex(const Store& store) : store_(store) {
  std::optional<std::string> file = ReadRegularFile(store.root() / kFileName);
  has_file_ = file.has_value();
  const std::string heading = Heading();
  if (!file || !file->starts_with(heading)) return;
  std::string_view text = texts_.emplace_back(*std::move(file));
  text.remove_prefix(heading.size());
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    const std::string_view line = text.substr(0, end);
    entries_.emplace(line.substr(0, line.find('/')), line);
    text.remove_prefix(end + 1);
  }
}

RunIndex::~RunIndex() {
  if (changes_ < (has_file_ ? 1 : kFewestIndexed)) return;
  const std::string directory = store_.TracesDirectory() / "";
  std::string text = Heading();
  for (const auto& [id, line] : entries_) {
    if (access((directory + std::string(id) + ".db").c_str(), F_OK) == 0) text.append(line) += '\n';
  }
  ReplaceFile(store_.root() / kFileName, text).IgnoreError();
}

RunSummary RunIndex::Of(const StoredRun& run) {
  const std::optional<std::string> start = StartOfEntry(run);
  if (const auto entry = entries_.find(run.id);
      entry != entries_.end() && start && entry->second.starts_with(*start)) {
    const auto known = ParseShared(entry->second.substr(start->size()));
    if (known->IsObject()) return SummaryIn(known);
  }
  const auto reader = TraceFile::Open(run.path);
  if (!reader.ok()) return SummaryOfRefused(run, reader.status());
  const std::string json = JsonOf(*(*reader)->meta().stored, (*reader)->EventCount());
  if (absl::Status damage = (*reader)->status(); !damage.ok()) return {damage, (*reader)->meta()};
  if (start) Add(run, *start + json);
  return SummaryIn(ParseShared(json));
}

std::string RunIndex::EntryOfNew(const StoredRun& run, const MetaRows& meta, int64_t events) {
  static const std::vector<std::string_view> kKeys = RunListing::Keys();
  std::vector<std::string> members;
  for (const auto& [key, json] : meta) {
    if (std::ranges::count(kKeys, key) > 0)
      members.push_back("\"" + std::string(key) + "\":" + json);
  }
  const auto listing = ParseShared("{" + absl::StrJoin(members, ",") + "}");
  return StartOfEntry(run).value_or("") + JsonOf(*listing, events);
}

std::string RunIndex::EntryOfMoved(const StoredRun& run, std::string_view entry) {
  entry.remove_prefix(entry.find('/', entry.find('/') + 1) + 1);
  return StartOfEntry(run).value_or("").append(entry);
}

void RunIndex::Add(const StoredRun& run, std::string entry) {
  const std::optional<std::string> start = StartOfEntry(run);
  if (!start || !entry.starts_with(*start)) return;
  const std::string_view line = texts_.emplace_back(std::move(entry));
  entries_[line.substr(0, run.id.size())] = line;
  ++changes_;
}

void RunIndex::Forget(const std::string& run_id) { changes_ += entries_.erase(run_id); }

}  // namespace sensorium::trace
