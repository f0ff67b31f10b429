#include "rt/abi/case_search.h"

#include <sys/stat.h>

#include <climits>

#include "rt/abi/control.h"
#include "rt/abi/probes.h"
#include "rt/process.h"
#include "rt/system.h"

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_case_sought(int is_found) {
  const char* variable = g_recording_variables[0];
  if (variable == nullptr || Length(variable) > PATH_MAX) return;
  char path[PATH_MAX + sizeof abi::kCaseAbsentFile];
  AppendText(AppendText(AppendText(path, variable + sizeof abi::kSpoolVariable), "/"),
             is_found != 0 ? abi::kCaseFoundFile : abi::kCaseAbsentFile);
  Syscall(arch::kSysMknod, path, S_IFREG | S_IRUSR | S_IWUSR);
}
