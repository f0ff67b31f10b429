#include "query/lang/typescript.h"

namespace sensorium::lang {

std::string TypeScript::FocusSpec(const trace::Meta& meta, const trace::Code& code) const {
  return PathFromRoot(meta, code.file) + ":" + code.qualname;
}

std::vector<std::string> TypeScript::InvocationCommand(const trace::Meta& meta) const {
  std::vector<std::string> argv = meta["harness_command"].Texts();
  if (!argv.empty()) return argv;
  argv = meta["harness_args"].Texts();
  if (const auto harness = meta["harness"].Text()) argv.insert(argv.begin(), *harness);
  return argv;
}

std::optional<std::string> TypeScript::RerecordCommand(const trace::Meta& meta,
                                                       const Wish& wish) const {
  std::vector<std::string> rest = InvocationCommand(meta);
  if (rest.empty()) rest = meta["argv"].Texts();
  rest.insert(rest.begin(), "--");
  std::optional<std::string> directory;
  for (const char* key : {"harness_cwd", "root", "cwd"}) {
    if (!directory) directory = meta[key].Text();
  }
  return FocusedCommand(meta, wish, directory, {"sensorium", "ts", "run"}, rest);
}

}  // namespace sensorium::lang
