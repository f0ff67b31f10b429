#include "query/model/language/language.h"

namespace sensorium::lang {

std::string PathFromRoot(const trace::RunMeta& meta, const std::string& file) {
  const trace::Texts roots = meta.SourceRoots();
  if (roots.empty()) return file;
  const std::string root = roots.front() + (roots.front().ends_with('/') ? "" : "/");
  return file.starts_with(root) ? file.substr(root.size()) : file;
}

}  // namespace sensorium::lang
