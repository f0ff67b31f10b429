#include "query/model/language/language.h"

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

}  // namespace sensorium::lang
