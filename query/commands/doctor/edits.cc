#include "query/commands/doctor/edits.h"

#include <set>

#include "query/model/case_ways.h"
#include "query/model/failed_tests.h"

namespace sensorium::query {
namespace {

std::map<std::string, trace::MaybeText> DigestsByShortPath(Recording& recording) {
  std::map<std::string, trace::MaybeText> digests;
  for (const auto& [path, digest] : recording.details().source_hashes)
    digests[ShortPath(recording, path)] = digest;
  return digests;
}

// It stays the same when the function is moved within its file.
std::string IdentityOf(Recording& recording, int64_t code_id) {
  const trace::Code& code = recording.reader().CodeOf(code_id);
  const auto& signatures = recording.details().signatures;
  const auto signature = signatures.find(code_id);
  return ShortPath(recording, code.file) + "\n" + code.qualname +
         (signature == signatures.end() ? "" : signature->second);
}

}  // namespace

std::map<int64_t, Edit> FindEdits(Recording& failing, Recording& passing) {
  std::map<std::string, std::set<int64_t>> old_texts;
  for (const auto& [code_id, facts] : ReadFunctionFacts(passing))
    old_texts[IdentityOf(passing, code_id)].insert(facts.text_hash);
  auto digests = DigestsByShortPath(failing);
  auto old_digests = DigestsByShortPath(passing);
  std::map<int64_t, Edit> edits;
  for (const auto& [code_id, facts] : ReadFunctionFacts(failing)) {
    const std::string file = ShortPath(failing, failing.reader().CodeOf(code_id).file);
    if (!digests[file] || !old_digests[file] || digests[file] == old_digests[file]) continue;
    const auto old = old_texts.find(IdentityOf(failing, code_id));
    const bool is_edited = old != old_texts.end() && !old->second.contains(facts.text_hash);
    edits[code_id] = is_edited ? Edit::kFunction : Edit::kInFile;
  }
  return edits;
}

}  // namespace sensorium::query
