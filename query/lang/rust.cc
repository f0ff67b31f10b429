#include "query/lang/rust.h"

namespace sensorium::lang {

std::vector<std::string> Rust::InvocationCommand(const trace::Meta& meta) const {
  std::vector<std::string> argv = meta["cargo_args"].Texts();
  if (meta["cargo_args"].IsPresent()) argv.insert(argv.begin(), "cargo");
  return argv;
}

std::optional<std::string> Rust::RerecordCommand(const trace::Meta& meta, const Wish& wish) const {
  const std::optional<std::string> root = meta["workspace_root"].Text();
  return FocusedCommand(meta, wish, root ? root : meta["cwd"].Text(), {"cargo", "sensorium"},
                        meta["cargo_args"].Texts());
}

}  // namespace sensorium::lang
