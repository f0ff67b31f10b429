#include "query/command/advice.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "query/command/parameter.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {

std::optional<FocusRemedy> RemedyByFocus(Recording& recording, const Statements& statements,
                                         const std::set<int64_t>& code_ids,
                                         const std::optional<std::string>& task) {
  const lang::Language& language = recording.language();
  const trace::RunMeta& meta = recording.meta();
  FocusRemedy remedy;
  for (const int64_t code_id : code_ids) {
    const trace::Code& code = recording.reader().CodeOf(code_id);
    const std::string site = absl::StrCat(lang::PathFromRoot(meta, code.file), ":", code.qualname);
    if (statements.IsFocused(code_id) || std::ranges::count(meta.focus_matched, site) > 0) continue;
    const std::string spec = language.FocusSpec(meta, code);
    if (std::ranges::count(remedy.specs, spec) == 0) remedy.specs.push_back(spec);
  }
  if (remedy.specs.empty()) return std::nullopt;
  remedy.rerecord = language.RerecordCommand(meta, {.task = task, .focus = remedy.specs});
  if (lang::DialectOf(language).HasPlaces()) {
    Suggestion refocus("refocus", {recording.header().reference});
    for (const std::string& spec : remedy.specs) refocus.Flag("--focus", spec);
    remedy.refocus = refocus.Flag("--task", task).Text();
  }
  return remedy;
}

void Describe(const FocusRemedy& remedy, JsonObject& out) {
  out.Type("FocusRemedy", "How to record the statements of functions that have no LINE rows");
  out.Field("specs", remedy.specs);
  out.Field("refocus", remedy.refocus);
  out.Field("rerecord", remedy.rerecord);
}

}  // namespace sensorium::query
