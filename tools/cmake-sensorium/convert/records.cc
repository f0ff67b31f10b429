#include "tools/cmake-sensorium/convert/records.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "rt/abi/control.h"

namespace sensorium::convert {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(InvocationRecord, id, command, cwd, source_dir,
                                                build_dir, compiler, symbolizer, build_type,
                                                include, exclude, retain_all, max_bytes, case_name,
                                                test_fns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LaunchRecord, test_name, verdict, is_build, pid,
                                                exit_status, exit_signal, end_ts)

namespace {

namespace fs = std::filesystem;

constexpr char kInvocationFile[] = "invocation.json";
constexpr char kLaunchFile[] = "launch.json";

absl::Status ReplaceFile(const fs::path& path, std::string_view bytes) {
  std::string temporary = absl::StrCat(path.string(), ".XXXXXX");
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  errno = file < 0 ? errno : ENOSPC;  // A short write sets no error of its own.
  const bool written = file >= 0 && write(file, bytes.data(), bytes.size()) == std::ssize(bytes) &&
                       std::rename(temporary.c_str(), path.c_str()) == 0;
  const int error = errno;
  if (file >= 0) close(file);
  if (written) return absl::OkStatus();
  unlink(temporary.c_str());
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path.string()));
}

absl::Status Save(const fs::path& path, const nlohmann::json& document) {
  return ReplaceFile(path, document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

template <typename Record>
absl::StatusOr<Record> Load(const fs::path& path) {
  std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path.string()));
  try {
    return nlohmann::json::parse(file).get<Record>();
  } catch (const nlohmann::json::exception& error) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged: ", error.what()));
  }
}

absl::StatusOr<abi::Control> MakeControl(const InvocationRecord& record) {
  abi::Control control{};
  control.magic = abi::kControlMagic;
  control.max_bytes = record.max_bytes;
  control.retain_all = record.retain_all ? 1 : 0;
  std::string globs;
  for (const std::string& glob : record.test_fns) globs.append(glob).push_back('\0');
  if (record.case_name.size() >= sizeof control.case_name) {
    return absl::InvalidArgumentError(
        absl::StrCat("--case takes a name of at most ", sizeof control.case_name - 1, " bytes"));
  }
  if (globs.size() >= sizeof control.test_fns) {
    return absl::InvalidArgumentError(absl::StrCat("the --test-fn patterns may take ",
                                                   sizeof control.test_fns - 1, " bytes in all"));
  }
  record.case_name.copy(control.case_name, record.case_name.size());
  globs.copy(control.test_fns, globs.size());
  return control;
}

}  // namespace

absl::Status CreateInvocation(const fs::path& directory, const InvocationRecord& record) {
  const absl::StatusOr<abi::Control> control = MakeControl(record);
  if (!control.ok()) return control.status();
  for (const fs::path& level : {directory.parent_path(), directory}) {
    if (mkdir(level.c_str(), 0700) != 0 && errno != EEXIST) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot create ", level.string()));
    }
  }
  absl::Status status = ReplaceFile(directory / abi::kControlFileName,
                                    {reinterpret_cast<const char*>(&*control), sizeof *control});
  status.Update(Save(directory / kInvocationFile, record));
  return status;
}

absl::StatusOr<InvocationRecord> LoadInvocation(const fs::path& directory) {
  return Load<InvocationRecord>(directory / kInvocationFile);
}

absl::Status SaveLaunch(const fs::path& launch_directory, const LaunchRecord& record) {
  return Save(launch_directory / kLaunchFile, record);
}

absl::StatusOr<LaunchRecord> LoadLaunch(const fs::path& launch_directory) {
  return Load<LaunchRecord>(launch_directory / kLaunchFile);
}

}  // namespace sensorium::convert
