#include "query/model/foreign/python.h"

#include <algorithm>
#include <filesystem>

namespace sensorium::lang {

std::string Python::FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const {
  std::filesystem::path module = PathFromRoot(meta, code.file);
  if (module.is_absolute()) module = module.filename();
  module.replace_extension();
  if (module.filename() == "__init__" && module.has_parent_path()) module = module.parent_path();
  std::string dotted = module;
  std::ranges::replace(dotted, '/', '.');
  return code.qualname == "<module>" ? dotted : dotted + ":" + code.qualname;
}

std::optional<std::string> Python::RerecordCommand(const trace::RunMeta& meta,
                                                   const RerecordOptions& wanted) const {
  const std::vector<std::string>& argv = meta.argv;
  // The same command would leave out the same calls.
  if (argv.empty() || wanted.stored_calls) return std::nullopt;
  std::vector<std::string> rest;
  for (const std::string& glob : meta.include) rest.insert(rest.end(), {"--include", glob});
  for (const std::string& glob : meta.exclude) rest.insert(rest.end(), {"--exclude", glob});
  if (meta.window) rest.insert(rest.end(), {"--window", *meta.window});
  rest.emplace_back("--");
  rest.insert(rest.end(), argv.begin(), argv.end());
  // That program has this one's name. A shell comment says so, and the line still runs as printed.
  return FocusedCommand(meta, wanted, meta.cwd, {"sensorium", "run"}, rest) +
         "  # the Python package's sensorium";
}

// Its recorder could do everything before there was a way to say so.
bool Python::Can(const trace::RunMeta& meta, trace::Capability capability) const {
  return !(*meta.stored)["capabilities"].IsPresent() || Foreign::Can(meta, capability);
}

std::vector<int64_t> Python::TestFrames(trace::Reader& reader) const {
  return FramesOf(reader, [](const trace::Code& code) {
    return code.qualname.substr(code.qualname.rfind('.') + 1).starts_with("test_");
  });
}

std::vector<std::string> Python::ToolchainKeys() const { return {"python"}; }

std::vector<std::string> Python::InfoKeys() const {
  return {"git_sha", "git_dirty_hash", "spawn_witnessing", "failure_context"};
}

}  // namespace sensorium::lang
