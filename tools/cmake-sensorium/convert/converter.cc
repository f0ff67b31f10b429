// What is kept is decided for the whole invocation before any trace is in the store. The outlines
// of all spools are read, in an order that does not depend on timing; passing processes are dropped
// if there is no room for them all; and the cuts choose among the cases and the focus chunks. The
// traces are then written in parallel, those of failures first, from one count of the bytes left.
// Some are there already, as drafts.
//
// A spool is removed only once its trace is whole, which also frees its room for the others. So
// after an error or a kill, converting again finishes the work.
#include "tools/cmake-sensorium/convert/converter.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/base/files.h"
#include "query/base/shell_words.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/run_index.h"
#include "rt/abi/control.h"
#include "tools/cmake-sensorium/convert/drafts.h"
#include "tools/cmake-sensorium/convert/in_parallel.h"
#include "tools/cmake-sensorium/convert/retention/droppable_processes.h"
#include "tools/cmake-sensorium/convert/retention/early_cut.h"
#include "tools/cmake-sensorium/convert/retention/focus_cut.h"
#include "tools/cmake-sensorium/convert/retention/launch_cut.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"
#include "tools/cmake-sensorium/convert/retention/reruns.h"
#include "tools/cmake-sensorium/convert/trace_builder.h"
#include "tools/cmake-sensorium/convert/untraced_test.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;

// A trace's schema and meta, which it has however little else fits.
constexpr int64_t kSmallestTrace = 64 << 10;

struct Job {
  const Launch* launch;
  const Process* process;  // Null for a test that ran no traced code.
};

std::vector<fs::path> LaunchDirectories(const fs::path& spools) {
  std::vector<fs::path> entries = ListDirectory(spools);
  std::erase_if(entries, [](const fs::path& entry) { return !IsDirectory(entry); });
  return entries;
}

void RemoveSpools(const fs::path& spools) {
  ForEachInParallel(LaunchDirectories(spools),
                    [](const fs::path& directory) { RemoveAll(directory).IgnoreError(); });
  RemoveAll(spools).IgnoreError();
}

// In an order that does not depend on when they ran.
std::vector<Launch> ReadLaunches(const fs::path& spools) {
  std::vector<fs::path> directories = LaunchDirectories(spools);
  directories.insert(directories.begin(), spools);
  std::vector<Launch> launches(directories.size());
  ForEachInParallel(directories, [&](const fs::path& directory) {
    launches[&directory - directories.data()] = ReadLaunch(directory);
  });
  std::erase_if(launches, [](const Launch& one) {
    return one.processes.empty() && one.errors.empty() && !IsUntracedFailure(one);
  });
  const auto key = [](const Launch& launch) {
    const Process* first = launch.processes.empty() ? nullptr : &launch.processes.front();
    return std::tuple(launch.record.test_name,
                      first == nullptr ? std::vector<std::string>() : first->argv,
                      first == nullptr ? 0 : first->outline.header.start.monotonic_ns);
  };
  std::ranges::sort(launches, {}, key);
  return launches;
}

void CutFocus(std::vector<Launch>& launches, const InvocationRecord& settings) {
  std::vector<FocusedThread> threads;
  for (Launch& launch : launches) {
    for (Process& process : launch.processes) {
      for (ThreadOutline& thread : process.outline.threads) {
        if (process.has_trace) threads.push_back({&thread.focus, process.failed});
      }
    }
  }
  MakeFocusCut(threads, settings.retain == Retain::kAll ? UINT64_MAX : abi::kFocusEvents,
               static_cast<int64_t>(settings.max_bytes / 2));
}

abi::Control ReadControl(const fs::path& spools) {
  const std::string control = ReadFile(spools / abi::kControlFileName).value_or("");
  return ByteReader(control).Take<abi::Control>();
}

int64_t OutputBytes(const Launch& launch) {
  std::error_code missing;
  const uintmax_t size = fs::file_size(launch.directory / "output", missing);
  return missing ? 0 : static_cast<int64_t>(size);
}

}  // namespace

class Converter::Impl {
 public:
  Impl(fs::path spools, fs::path store) : spools_(std::move(spools)), store_(std::move(store)) {}

  void LaunchFinished(const fs::path& launch_directory) {
    if (!early_cut_) {
      drafts_.emplace(store_, LoadInvocation(spools_).value_or(InvocationRecord{}));
      early_cut_.emplace(spools_,
                         SpareTime{[this](Launch launch) { drafts_->Add(std::move(launch)); },
                                   [this] { return drafts_->WriteNext(); }});
    }
    early_cut_->Add(launch_directory);
  }

  ConversionReport Finish(const Progress& progress) {
    early_cut_.reset();
    const absl::StatusOr<InvocationRecord> invocation = LoadInvocation(spools_);
    ConversionContext conversion{
        store_, invocation.ok() ? std::optional(*invocation) : std::nullopt, SecretLedger(spools_)};
    conversion.secrets.ReadFile();
    const InvocationRecord settings = invocation.value_or(InvocationRecord{});
    std::vector<Launch> launches = ReadLaunches(spools_);
    const uint64_t dropped =
        DropProcessesToFit(launches, static_cast<int64_t>(settings.max_bytes), kSmallestTrace);
    if (dropped > 0) launches = ReadLaunches(spools_);
    report_.processes_dropped = dropped + ReadControl(spools_).processes_dropped;
    conversion.processes_dropped = report_.processes_dropped;
    for (Launch& launch : launches) AdoptRerun(launch);
    CutLaunches(launches, settings.retain);
    CutFocus(launches, settings);

    trace::RemoveAbandonedFiles(store_);
    if (const absl::Status status = store_.PrepareForWriting(); !status.ok()) {
      const std::string advice = absl::StrCat(status.message(), ", then run ", ConvertCommand());
      return {{}, {absl::Status(status.code(), advice)}};
    }
    conversion.bytes_left = static_cast<int64_t>(settings.max_bytes);
    std::vector<Job> failed;
    std::vector<Job> others;
    for (const Launch& launch : launches) {
      report_.errors.insert(report_.errors.end(), launch.errors.begin(), launch.errors.end());
      conversion.bytes_left -= OutputBytes(launch);
      if (IsUntracedFailure(launch)) {
        failed.push_back({&launch, nullptr});
        conversion.bytes_left -= kSmallestTrace;
      }
      for (const Process& process : launch.processes) {
        if (!process.has_trace) {
          Remove(process);
          continue;
        }
        (process.failed ? failed : others).push_back({&launch, &process});
        conversion.bytes_left -=
            kSmallestTrace + static_cast<int64_t>(process.outline.header.charged_bytes);
      }
    }
    total_ = failed.size() + others.size();
    FitToDisk(conversion);
    // Failures have the first claim on the room that is left.
    Run(conversion, failed, progress);
    Run(conversion, others, progress);
    for (const absl::Status& error : conversion.secrets.WithholdCopies()) {
      report_.errors.emplace_back(
          error.code(), absl::StrCat(error.message(), "; make room and run ", ConvertCommand()));
    }
    IndexTraces();
    std::ranges::sort(report_.traces, {}, &TraceSummary::run_id);
    const uint32_t unrecorded = ReadControl(spools_).processes_without_spool;
    if (report_.errors.empty() && !any_still_running_) {
      conversion.secrets.RemoveFile();
      if (invocation.ok()) RemoveSpools(spools_);
    }
    if (unrecorded > 0) {
      report_.errors.push_back(absl::ResourceExhaustedError(absl::StrCat(
          unrecorded, " process(es) ran unrecorded, because they could not create a spool in ",
          spools_.string(),
          "; the disk may be full, or they had a limit on file size or another user's rights")));
    }
    return std::move(report_);
  }

 private:
  // With the directory, since another store does not know of it.
  std::string ConvertCommand() const {
    return absl::StrCat("`cmake-sensorium convert ", QuoteWord(spools_.string()), "`");
  }

  absl::Status WithRemedy(const absl::Status& error) const {
    return {error.code(),
            absl::StrCat(error.message(), "; the spools are kept: make room, or set SENSORIUM_DIR ",
                         "to another disk, then run ", ConvertCommand())};
  }

  // Or the first question would have to open each of them.
  void IndexTraces() {
    if (report_.traces.size() < trace::RunIndex::kFewestIndexed) return;
    trace::RunIndex index(store_);
    for (TraceSummary& trace : report_.traces)
      index.Add({trace.run_id, store_.TracePath(trace.run_id)}, std::move(trace.index_entry));
  }

  // A trace that leaves out passing calls is better than none.
  void FitToDisk(ConversionContext& conversion) const {
    std::error_code unknown;
    const uintmax_t available = fs::space(store_.root(), unknown).available;
    const int64_t room =
        static_cast<int64_t>(available / 10 * 9) - kSmallestTrace * static_cast<int64_t>(total_);
    if (unknown || room >= conversion.bytes_left) return;
    conversion.bytes_left = room;
    conversion.ceiling = abi::kDiskFull;
  }

  absl::StatusOr<TraceSummary> TraceOf(ConversionContext& conversion, const Launch& launch,
                                       const Process& process) const {
    std::optional<TraceSummary> drafted =
        drafts_ ? drafts_->Adopt(conversion, launch, process) : std::nullopt;
    return drafted ? *std::move(drafted) : BuildTrace(conversion, launch, process);
  }

  void Run(ConversionContext& conversion, const std::vector<Job>& jobs, const Progress& progress) {
    ForEachInParallel(jobs, [&](const Job& job) {
      absl::StatusOr<TraceSummary> summary = job.process == nullptr
                                                 ? BuildUntracedTrace(conversion, *job.launch)
                                                 : TraceOf(conversion, *job.launch, *job.process);
      if (summary.ok()) MarkAsTraced(*job.launch);
      if (summary.ok() && job.process != nullptr && Remove(*job.process))
        conversion.bytes_left += static_cast<int64_t>(job.process->outline.header.charged_bytes);
      const std::scoped_lock lock(mutex_);
      summary.ok() ? report_.traces.push_back(*std::move(summary))
                   : report_.errors.push_back(WithRemedy(summary.status()));
      if (progress) progress(++done_, total_);
    });
  }

  // The spool of a process that is still running stays, to be converted again.
  bool Remove(const Process& process) {
    if (process.still_running) any_still_running_ = true;
    if (!process.first_spool.empty()) RemoveAll(process.first_spool).IgnoreError();
    return !process.still_running && RemoveAll(process.spool).ok();
  }

  const fs::path spools_;
  const trace::Store store_;
  std::optional<Drafts> drafts_;
  std::optional<EarlyCut> early_cut_;  // Its thread writes the drafts.
  std::mutex mutex_;
  ConversionReport report_;
  size_t done_ = 0;
  size_t total_ = 0;
  std::atomic<bool> any_still_running_ = false;
};

Converter::Converter(fs::path spools, fs::path store)
    : impl_(std::make_unique<Impl>(std::move(spools), std::move(store))) {}

Converter::~Converter() = default;

void Converter::LaunchFinished(const fs::path& launch_directory) {
  impl_->LaunchFinished(launch_directory);
}

ConversionReport Converter::Finish(const Progress& progress) { return impl_->Finish(progress); }

}  // namespace sensorium::convert
