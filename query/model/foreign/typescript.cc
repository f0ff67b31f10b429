#include "query/model/foreign/typescript.h"

#include "absl/strings/str_cat.h"

namespace sensorium::lang {

std::string TypeScript::FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const {
  return PathFromRoot(meta, code.file) + ":" + code.qualname;
}

std::vector<std::string> TypeScript::InvocationCommand(const trace::RunListing& meta) const {
  std::vector<std::string> argv = (*meta.stored)["harness_command"].Texts();
  if (!argv.empty()) return argv;
  argv = (*meta.stored)["harness_args"].Texts();
  if (const auto harness = (*meta.stored)["harness"].Text()) argv.insert(argv.begin(), *harness);
  return argv;
}

std::optional<std::string> TypeScript::RerecordCommand(const trace::RunMeta& meta,
                                                       const RerecordOptions& wanted) const {
  std::vector<std::string> rest = InvocationCommand(meta);
  if (rest.empty()) rest = meta.argv;
  rest.insert(rest.begin(), "--");
  std::optional<std::string> directory = (*meta.stored)["harness_cwd"].Text();
  if (!directory) directory = meta.root ? meta.root : meta.cwd;
  return FocusedCommand(meta, wanted, directory, {"sensorium", "ts", "run"}, rest);
}

std::string TypeScript::KindName(const std::string& kind) const {
  if (kind == "coroutine") return "async";
  return kind == "async_generator" ? "async generator" : kind;
}

std::vector<int64_t> TypeScript::TestFrames(trace::Reader& reader) const {
  std::vector<int64_t> ids;
  for (trace::Statement root = reader.database().Prepare(
           "SELECT f.id FROM frames f CROSS JOIN events e ON e.id = f.call_event_id"
           " WHERE f.parent_id IS NULL AND e.task_id IS NOT NULL ORDER BY f.id");
       root.Step();) {
    ids.push_back(root.Int(0));
  }
  return ids;
}

std::optional<std::string> TypeScript::Subject(const trace::RunListing& meta) const {
  if (const auto file = (*meta.stored)["test_file"].Text()) return "file: " + *file;
  const size_t files = (*meta.stored)["test_files"].children;
  return files > 0 ? std::optional(absl::StrCat("files: ", files)) : std::nullopt;
}

std::vector<std::string> TypeScript::ToolchainKeys() const { return {"node", "vitest"}; }

std::vector<std::string> TypeScript::InfoKeys() const {
  return {"harness",
          "harness_cwd",
          "root",
          "environment",
          "wire",
          "test_file",
          "test_files",
          "exit_self_reported",
          "thread_id_os",
          "tests_seen",
          "task_name_basis",
          "task_name_conflicts",
          "files_transformed",
          "transform_excluded",
          "functions_focused",
          "unhandled_rejections",
          "throw_flow_outside_frames"};
}

std::vector<std::string> TypeScript::InfoNotes(const trace::RunMeta& meta) const {
  const std::optional<bool> is_main = (*meta.stored)["is_main_thread"].Bool();
  if (!is_main) return {};
  return {*is_main ? "is main thread: true" : "ran on: a worker thread"};
}

}  // namespace sensorium::lang
