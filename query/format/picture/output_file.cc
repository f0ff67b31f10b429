#include "query/format/picture/output_file.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/files.h"
#include "query/base/status.h"
#include "query/trace/redact/redaction_key.h"

namespace sensorium::picture {
namespace {

constexpr size_t kBytesPerWrite = 1 << 20;

bool IsDatabase(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  return ReadFile(path, kMagic.size()) == kMagic;
}

// Why `path`, whose links are resolved, may not be replaced.
const char* Objection(const fs::path& path, const trace::Store& store, const fs::path& trace) {
  if (IsDirectory(path)) return "it is a directory";
  if (Exists(path) && !IsFile(path)) return "it is not a regular file";
  if (IsDatabase(path) || std::ranges::count(trace::CompanionsOf(Resolved(trace)), path) > 0)
    return "it is a trace or another database";
  if (IsWithin(path, Resolved(store.TracesDirectory())) ||
      path == Resolved(trace::RedactionKey::PathIn(store.root()))) {
    return "it belongs to the store";
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<WrittenFile> WritePicture(const std::string& path, const trace::Store& store,
                                         query::Recording& recording,
                                         const std::function<void(const Sink&)>& draw) {
  const auto refuse = [&](const char* cause) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot write '", path, "': ", cause, "; name another file"));
  };
  if (!fs::path(path).has_filename()) return refuse("it is not the name of a file");
  const fs::path target = Resolved(path);
  if (const char* objection = Objection(target, store, recording.header().path))
    return refuse(objection);

  TemporaryFile file(target);
  if (file.error() != 0) return refuse(std::strerror(file.error()));

  WrittenFile written = {.path = target};
  std::string pending;
  const auto flush = [&] {
    file.Write(pending);
    written.bytes += std::ssize(pending);
    pending.clear();
  };
  draw([&](std::string_view piece) {
    if (pending.append(piece).size() >= kBytesPerWrite) flush();
  });
  flush();
  SENSORIUM_TRY(recording.reader().status());
  file.PutInPlace();
  if (file.error() != 0) return refuse(std::strerror(file.error()));
  return written;
}

query::AnswerText TextOfWrittenFile(const query::RunHeader& run, const WrittenFile& file) {
  query::AnswerText page;
  query::WriteRunHeader(run, page);
  page.Line("wrote ", file.path, " (", file.bytes, " bytes)");
  return page;
}

void WriteCounts(const char* label, const std::vector<std::pair<int64_t, std::string>>& counts,
                 query::AnswerText& page) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", what));
  }
  if (!parts.empty()) page.Line(label, absl::StrJoin(parts, "; "));
}

}  // namespace sensorium::picture
