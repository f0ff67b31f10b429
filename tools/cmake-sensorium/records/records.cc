#include "tools/cmake-sensorium/records/records.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "query/base/json_value.h"
#include "query/base/status.h"
#include "rt/abi/control.h"

namespace sensorium::convert {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(InvocationRecord, id, command, cwd, source_dir,
                                                build_dir, compiler, symbolizer, build_type,
                                                include, exclude, retain, max_bytes, case_name,
                                                test_fns, focus, window, refocus_of, stop_after,
                                                timeout_scale, driver_pid, driver_start)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LaunchRecord, test_name, verdict, is_build, pid,
                                                exit_status, exit_signal, end_ts, start_ts,
                                                verdict_ts, on_terminal, stdin_watched,
                                                stdin_consumed, cpu_ns, peak_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CommandRecord, argv, cwd, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SeenWait, tid, kind, awaited, has_timeout, address,
                                                binary, address_in_binary, number, file_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WaitsRecord, is_last_moment, waits)

namespace {

constexpr char kInvocationFile[] = "invocation.json";
constexpr char kCommandFile[] = "command.json";
constexpr char kLaunchFile[] = "launch.jsonl";
constexpr char kWaitsExtension[] = ".waits";

absl::Status Save(const fs::path& path, const Json& document) {
  return ReplaceFile(path, DumpJson(document));
}

template <typename Record>
absl::StatusOr<Record> Load(const fs::path& path) {
  const std::optional<std::string> text = ReadFile(path);
  if (!text) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path.string()));
  std::string_view last = *text;
  for (const absl::string_view line : absl::StrSplit(*text, '\n')) {
    if (Json::accept(line)) last = {line.data(), line.size()};
  }
  try {
    return Json::parse(last).get<Record>();
  } catch (const Json::exception& error) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged: ", error.what()));
  }
}

// Ends each value with a NUL, and leaves room for the empty one that ends a list.
absl::Status Fill(std::span<char> field, const std::vector<std::string>& values,
                  const char* option) {
  std::string bytes;
  for (const std::string& value : values) bytes.append(value).push_back('\0');
  if (bytes.size() >= field.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat(option, " takes at most ", field.size() - 2, " bytes in all"));
  }
  bytes.copy(field.data(), bytes.size());
  return absl::OkStatus();
}

absl::StatusOr<abi::Control> MakeControl(const InvocationRecord& record) {
  abi::Control control{};
  control.magic = abi::kControlMagic;
  control.max_bytes = record.max_bytes;
  control.retain_all = record.retain == Retain::kAll ? 1 : 0;
  absl::Status status = Fill(control.case_name, {record.case_name}, "--case");
  status.Update(Fill(control.test_fns, record.test_fns, "--test-fn"));
  status.Update(Fill(control.window, {record.window}, "--window"));
  status.Update(Fill(control.focus, record.focus, "--focus"));
  if (!status.ok()) return status;
  return control;
}

}  // namespace

absl::Status CreateInvocation(const fs::path& directory, const InvocationRecord& record) {
  SENSORIUM_ASSIGN(const abi::Control control, MakeControl(record));
  for (const fs::path& level : {directory.parent_path(), directory}) {
    if (mkdir(level.c_str(), 0700) != 0 && errno != EEXIST) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot create ", level.string()));
    }
  }
  absl::Status status = ReplaceFile(directory / abi::kControlFileName,
                                    {reinterpret_cast<const char*>(&control), sizeof control});
  status.Update(Save(directory / kInvocationFile, record));
  return status;
}

absl::StatusOr<InvocationRecord> LoadInvocation(const fs::path& directory) {
  return Load<InvocationRecord>(directory / kInvocationFile);
}

absl::Status SaveLaunch(const fs::path& launch_directory, const LaunchRecord& record) {
  return AppendToFile(launch_directory / kLaunchFile, '\n' + DumpJson(Json(record)));
}

absl::StatusOr<LaunchRecord> LoadLaunch(const fs::path& launch_directory) {
  return Load<LaunchRecord>(launch_directory / kLaunchFile);
}

absl::Status SaveUnstartedTest(const fs::path& invocation_directory, const std::string& name,
                               double now) {
  std::string directory = invocation_directory / "unstarted-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr)
    return absl::ErrnoToStatus(errno, "cannot create " + directory);
  LaunchRecord record;
  record.test_name = name;
  record.verdict = "failed";
  record.start_ts = record.verdict_ts = now;
  return SaveLaunch(directory, record);
}

absl::Status SaveCommand(const fs::path& launch_directory, const std::vector<std::string>& argv) {
  std::error_code ignored;
  CommandRecord record = {argv, fs::current_path(ignored), {}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (const size_t equals = variable.find('='); equals != std::string_view::npos)
      record.environment.emplace(variable.substr(0, equals), variable.substr(equals + 1));
  }
  return Save(launch_directory / kCommandFile, record);
}

absl::StatusOr<CommandRecord> LoadCommand(const fs::path& launch_directory) {
  return Load<CommandRecord>(launch_directory / kCommandFile);
}

absl::Status SaveWaits(const fs::path& spool, const WaitsRecord& record) {
  return Save(fs::path(spool).replace_extension(kWaitsExtension), record);
}

absl::StatusOr<WaitsRecord> LoadWaits(const fs::path& spool) {
  return Load<WaitsRecord>(fs::path(spool).replace_extension(kWaitsExtension));
}

}  // namespace sensorium::convert
