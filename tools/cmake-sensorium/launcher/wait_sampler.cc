#include "tools/cmake-sensorium/launcher/wait_sampler.h"

#include <csignal>
#include <cstdlib>

#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/records/proc_files.h"

namespace sensorium::driver {

void WaitSampler::Sample(bool before_kill) {
  for (const fs::path& spool : ListDirectory(directory_)) {
    const auto pid = static_cast<pid_t>(std::strtol(spool.filename().c_str(), nullptr, 10));
    // The signal 0 is the quick way past the many processes that have ended.
    if (spool.extension() != abi::kSpoolSuffix || pid <= 0 || kill(pid, 0) != 0 ||
        convert::SpoolOf(pid).value_or("").filename() != spool.filename()) {
      continue;
    }
    convert::WaitsRecord now = {.is_last_moment = before_kill, .waits = convert::WaitsOf(pid)};
    if (now.waits.empty() || now == saved_[spool]) continue;
    convert::SaveWaits(spool, now).IgnoreError();
    saved_[spool] = std::move(now);
  }
}

}  // namespace sensorium::driver
