#include "query/model/live/live_trace_source.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/json_reader.h"
#include "query/base/process.h"
#include "query/base/programs.h"
#include "query/base/status.h"

namespace sensorium::query {
namespace {

bool IsNewerThan(const trace::ResolvedRun& stored, const Look& look) {
  const trace::RunListing meta = MetaOf(stored);
  if (meta.snapshot || std::ranges::count(look.invocations, meta.invocation) > 0) return false;
  return !look.runs.empty() && std::ranges::all_of(look.runs, [&](const trace::ResolvedRun& run) {
    return MetaOf(run).start_ts < meta.start_ts;
  });
}

// A run whose program outlived its driver has a trace, and goes on all the same.
bool MayStillRun(const absl::StatusOr<trace::ResolvedRuns>& stored, const std::string& reference) {
  if (reference.empty() || reference.ends_with(".db") || reference.find('/') != std::string::npos)
    return false;
  if (!stored.ok() || stored->invocation || reference == "last") return true;
  const trace::RunListing meta = MetaOf(stored->runs.front());
  return meta.incomplete && !meta.snapshot;
}

}  // namespace

absl::StatusOr<std::unique_ptr<LiveTraceSource>> LiveTraceSource::Start(
    const trace::Store& store, const std::string& reference, Mode mode) {
  // In a session of its own, Ctrl-C does not reach it before it has removed its traces.
  sensorium::Command command = {.arguments = {FindDriver(kDriverName), "look"},
                                .environment = {{"SENSORIUM_DIR", store.root()}},
                                .own_session = true};
  if (command.arguments.front().empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "a program may still be running in ", store.root().string(), ", and reading it takes ",
        kDriverName, "; put that on PATH, or name a run that `sensorium runs` lists"));
  }
  if (!reference.empty()) command.arguments.push_back("--at=" + reference);
  if (mode == Mode::kWithEnded) command.arguments.emplace_back("--with-ended");
  if (mode == Mode::kFollowing) command.arguments.emplace_back("--follow");
  Pipe pipe = MakePipe();
  if (!pipe.reader.valid()) return absl::ResourceExhaustedError("cannot make a pipe");
  SENSORIUM_ASSIGN(const pid_t pid, StartCommand(command, pipe.writer.get(), pipe.writer.get()));
  pipe.writer.Reset();
  std::unique_ptr<LiveTraceSource> live_source(new LiveTraceSource(pid, std::move(pipe.reader)));
  SENSORIUM_TRY(live_source->Advance());
  return live_source;
}

LiveTraceSource::~LiveTraceSource() {
  output_.Reset();
  waitpid(driver_, nullptr, 0);
}

absl::Status LiveTraceSource::Advance() {
  for (const trace::ResolvedRun& run : look_.runs) unlink(run.run.path.c_str());
  look_ = {};
  while (!unread_.starts_with('{') || unread_.find('\n') == std::string::npos) {
    std::array<pollfd, 2> events = {{{output_.get(), POLLIN, 0}, {STDOUT_FILENO, 0, 0}}};
    if (poll(events.data(), events.size(), -1) < 0) continue;
    is_abandoned_ = events[1].revents != 0;
    if (is_abandoned_) return absl::OkStatus();
    if (!ReadPipe(output_, [&](std::string_view chunk) { unread_ += chunk; })) {
      return absl::UnavailableError(
          absl::StrCat(kDriverName, " could not read what is running: ",
                       absl::StrReplaceAll(absl::StripAsciiWhitespace(unread_),
                                           {{"\n  ", "; "}, {"sensorium: ", ""}})));
    }
  }
  // A look without traces waits for nothing, so several such may have come.
  const size_t end = unread_.find('\n') + 1;
  JsonReader json;
  const JsonNode& line = json.Parse(std::string_view(unread_).substr(0, end));
  for (const std::filesystem::path path : line["traces"].Texts())
    look_.runs.push_back({{path.stem(), path}, path.stem(), {}});
  look_.invocations = line["invocations"].Texts();
  look_.passed_over = line["passed_over"].Texts();
  look_.is_last = line["is_last"].IsTrue();
  unread_.erase(0, end);
  return absl::OkStatus();
}

absl::StatusOr<LiveOrStored> FindLiveOrStored(const trace::Store& store,
                                              const std::optional<std::string>& reference,
                                              LiveTraceSource::Mode mode) {
  const std::string name = reference.value_or("last");
  absl::StatusOr<trace::ResolvedRuns> stored = trace::ResolveRunOrInvocation(store, name);
  if (!ListDirectory(store.root() / "spools").empty() && MayStillRun(stored, name)) {
    auto live_source = LiveTraceSource::Start(store, name == "last" ? "" : name, mode);
    if (!live_source.ok() && (!stored.ok() || !FindDriver(kDriverName).empty()))
      return live_source.status();
    if (live_source.ok()) {
      const Look& look = (*live_source)->look();
      const bool is_outdated =
          reference == "last" && stored.ok() && IsNewerThan(stored->runs.front(), look);
      if (!is_outdated && (!look.runs.empty() || !look.invocations.empty()))
        return LiveOrStored{*std::move(live_source)};
    }
    stored = trace::ResolveRunOrInvocation(store, name);  // It may have ended meanwhile.
  }
  if (!stored.ok()) return stored.status();
  return LiveOrStored{nullptr, *std::move(stored)};
}

}  // namespace sensorium::query
