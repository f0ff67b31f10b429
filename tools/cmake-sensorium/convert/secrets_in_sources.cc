#include "tools/cmake-sensorium/convert/secrets_in_sources.h"

#include <algorithm>

#include "query/base/files.h"
#include "query/base/status.h"
#include "query/trace/run_meta.h"
#include "query/trace/store/rewrite.h"

namespace sensorium::convert {

std::set<int64_t> SecretsInSources::LinesOf(const std::filesystem::path& source) {
  const std::scoped_lock lock(mutex_);
  const auto [lines, is_new] = lines_.try_emplace(source);
  if (is_new) {
    const std::string text = ReadRegularFile(source).value_or("");
    trace::Spans spans;
    secrets_.Find(text, spans);
    for (const std::string_view span : spans)
      lines->second.insert(1 + std::count(text.data(), span.begin(), '\n'));
  }
  return lines->second;
}

absl::Status SecretsInSources::NoteIn(const std::filesystem::path& trace) {
  trace::RedactionStamp stamp;
  {
    trace::Database database(trace, trace::Database::Mode::kRead);
    const std::filesystem::path root = trace::RunMeta::Read(database).root.value_or("");
    const trace::RunDetails details = trace::RunDetails::Read(database);
    SENSORIUM_TRY(database.status());
    stamp = details.stamp();
    for (const auto& [source, digest] : details.source_hashes) {
      if (std::set<int64_t> lines = LinesOf(root / source); !lines.empty())
        stamp.source_lines[source].merge(lines);
    }
  }
  if (stamp.source_lines.empty()) return absl::OkStatus();
  // A rewrite keeps the file's time, by which `last` is chosen.
  return trace::RewriteTrace(trace, [&](trace::Database& copy) {
    trace::PutMeta(copy, trace::RowsOf(stamp));
    return copy.status();
  });
}

}  // namespace sensorium::convert
