#include "query/model/languages.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/model/cpp/cpp.h"
#include "query/model/foreign/foreign.h"
#include "query/trace/error_kinds.h"

namespace sensorium::lang {

absl::StatusOr<const Language*> LanguageOf(const trace::RunListing& meta) {
  static const std::vector<const Language*> kLanguages = {new Cpp(), NewC(), NewPython(), NewRust(),
                                                          NewTypeScript()};
  const std::string name = meta.lang.value_or("python");
  std::vector<std::string> known;
  for (const Language* language : kLanguages) {
    if (language->name() == name) return language;
    known.emplace_back(language->name());
  }
  return trace::TraceFormatError(absl::StrCat(
      "this trace has lang '", name, "', from ", meta.RecorderName(), "; this sensorium knows ",
      absl::StrJoin(known, ", "), ", so read it with the one that came with that recorder"));
}

}  // namespace sensorium::lang
