#include "query/lang/language.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/lang/c.h"
#include "query/lang/cpp.h"
#include "query/lang/python.h"
#include "query/lang/rust.h"
#include "query/lang/typescript.h"
#include "query/trace/errors.h"

namespace sensorium::lang {

std::string PathFromRoot(const trace::Meta& meta, const std::string& file) {
  for (const char* key : {"root", "workspace_root", "cwd"}) {
    std::optional<std::string> root = meta[key].Text();
    if (!root || root->empty()) continue;
    if (!root->ends_with('/')) *root += '/';
    return file.starts_with(*root) ? file.substr(root->size()) : file;
  }
  return file;
}

absl::StatusOr<const Language*> LanguageOf(const trace::Meta& meta) {
  static const std::vector<const Language*> kLanguages = {new Cpp(), new C(), new Python(),
                                                          new Rust(), new TypeScript()};
  const std::string name = meta["lang"].IsPresent() ? meta["lang"].Describe() : "python";
  std::vector<std::string> known;
  for (const Language* language : kLanguages) {
    if (language->name() == name) return language;
    known.emplace_back(language->name());
  }
  return trace::TraceFormatError(absl::StrCat(
      "this trace has lang '", name, "', from ",
      meta["recorder"].Text().value_or("an unnamed recorder"), "; this sensorium knows ",
      absl::StrJoin(known, ", "), ", so read it with the one that came with that recorder"));
}

}  // namespace sensorium::lang
