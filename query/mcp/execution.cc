#include "query/mcp/execution.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "query/base/escape.h"
#include "query/base/list.h"
#include "query/base/process.h"

namespace sensorium::mcp {
namespace {

using Kind = Outcome::Kind;
using Speaker = OutputFilter::Speaker;

// Short of the two seconds that are promised, for the time that it takes to notice.
constexpr std::chrono::milliseconds kGracePeriod(1800);
// A process stuck in the kernel outlasts even SIGKILL.
constexpr std::chrono::seconds kPatienceForStragglers(5);
// Enough for the largest pipe, and a daemon that goes on writing cannot hold up the result.
constexpr int kMostFinalReads = 16;
constexpr size_t kRunsNamed = 5;
constexpr size_t kLongestQuotation = 200;

constexpr std::array<const char*, 4> kMeanings = {
    "yes; read the answer",
    "no, or none; accept it",
    "the call is wrong; edit it",
    "this recording cannot decide; record again, differently",
};

std::string RunsText(const RunDigests& runs) {
  const auto ids = KeysOf(runs);
  return ids.empty() ? "no trace was recorded" : "recorded " + text::ShortList(ids, kRunsNamed);
}

std::string MeaningOf(int exit, Job::Kind kind, const RunDigests& runs) {
  if (exit < 0) {
    const char* name = sigabbrev_np(-exit);
    return name != nullptr ? absl::StrCat("killed by SIG", name)
                           : absl::StrCat("killed by signal ", -exit);
  }
  if (kind == Job::Kind::kRecording) {
    return "the program's own status, or 2 with no trace if recording was refused; " +
           RunsText(runs);
  }
  return exit < std::ssize(kMeanings) ? kMeanings[exit] : "a status outside the contract";
}

}  // namespace

Execution::Execution(Job job)
    : job_(std::move(job)),
      out_{{},
           {job_.kind == Job::Kind::kRecording ? Speaker::kProgram : Speaker::kSensorium,
            job_.limits.body_bytes}},
      err_{{},
           {job_.kind == Job::Kind::kQuery ? Speaker::kSensorium : Speaker::kProgram,
            job_.limits.body_bytes}} {
  Pipe out = MakePipe();
  Pipe err = MakePipe();
  absl::StatusOr<pid_t> pid = absl::ResourceExhaustedError("cannot make a pipe");
  if (fcntl(out.reader.get(), F_SETFL, O_NONBLOCK) == 0 &&
      fcntl(err.reader.get(), F_SETFL, O_NONBLOCK) == 0) {
    pid = StartCommand({.arguments = job_.argv, .directory = job_.directory, .own_session = true},
                       out.writer.get(), err.writer.get());
  }
  if (!pid.ok()) {
    outcome_.kind = Kind::kFailed;
    outcome_.cause = std::string(pid.status().message());
    return;
  }
  pid_ = *pid;
  out_.pipe = std::move(out.reader);
  err_.pipe = std::move(err.reader);
}

void Execution::Watch(std::vector<pollfd>& events) const {
  for (const Stream* stream : {&out_, &err_}) events.push_back({stream->pipe.get(), POLLIN, 0});
}

std::optional<Outcome> Execution::Advance() {
  if (pid_ != 0) {
    Read(out_);
    Read(err_);
    if (!Reap()) {
      if (Seconds() >= job_.limits.seconds) Stop(Kind::kTimedOut);
      return std::nullopt;
    }
    for (Stream* stream : {&out_, &err_}) {
      for (int reads = 0; reads < kMostFinalReads && Read(*stream); ++reads) {
      }
      stream->pipe.Reset();
    }
    if (job_.find_runs) runs_ = std::async(std::launch::async, job_.find_runs);
  }
  if (runs_.valid()) {
    if (runs_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    outcome_.runs = runs_.get();
  }
  return Conclude();
}

std::string Execution::Progress() const {
  const std::string& line = last_heard_->filter.last_line();
  return absl::StrFormat("%.0f s so far%s%s", Seconds(), line.empty() ? "" : "; it last printed: ",
                         text::Clipped(line, kLongestQuotation));
}

double Execution::Seconds() const {
  return std::chrono::duration<double>(Clock::now() - started_).count();
}

bool Execution::Read(Stream& stream) {
  return ReadPipe(stream.pipe, [&](std::string_view chunk) {
    stream.filter.Feed(chunk);
    last_heard_ = &stream;
  });
}

void Execution::Stop(Kind why) {
  if (pid_ == 0 || stopped_) return;
  stopped_ = Clock::now();
  outcome_.kind = why;
  kill(-pid_, SIGTERM);
  // Ninja gives each compiler a process group of its own.
  for (const pid_t member : SessionMembers(pid_)) {
    if (getpgid(member) != pid_) kill(member, SIGTERM);
  }
}

// The child stays a zombie until its session is empty, so that its id cannot pass to a stranger.
bool Execution::Reap() {
  if (stopped_) {
    const std::vector<pid_t> members = SessionMembers(pid_);
    const Clock::duration waited = Clock::now() - *stopped_;
    if (waited >= kGracePeriod) {
      kill(-pid_, SIGKILL);
      for (const pid_t member : members) kill(member, SIGKILL);
    }
    if (!members.empty() && waited < kPatienceForStragglers) return false;
  }
  int status = 0;
  rusage usage = {};
  if (wait4(pid_, &status, WNOHANG, &usage) != pid_) return false;
  pid_ = 0;
  outcome_.cpu_ms = absl::ToInt64Milliseconds(absl::DurationFromTimeval(usage.ru_utime) +
                                              absl::DurationFromTimeval(usage.ru_stime));
  if (!stopped_) outcome_.exit = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
  return true;
}

std::string Execution::Header() const {
  if (const std::optional<int> exit = outcome_.exit) {
    return absl::StrCat("exit ", *exit, ": ", MeaningOf(*exit, job_.kind, outcome_.runs));
  }
  std::string header = "no answer: " + text::Clipped(outcome_.cause, 2 * kLongestQuotation);
  if (outcome_.kind == Kind::kTimedOut) header += "; raise " + job_.limits.timeout_setting;
  if (!outcome_.runs.empty()) {
    header += "; " + RunsText(outcome_.runs);
  } else if (stopped_ && job_.kind != Job::Kind::kQuery) {
    header += "; `cmake-sensorium convert` makes an INCOMPLETE trace of anything that had run";
  }
  return header;
}

Outcome Execution::Conclude() {
  if (outcome_.kind == Kind::kTimedOut) {
    outcome_.cause = absl::StrCat("timed out after ", job_.limits.seconds, " s");
  }
  if (outcome_.kind == Kind::kCancelled) outcome_.cause = "cancelled";
  if (const std::optional<int> exit = outcome_.exit) {
    const bool is_answer = job_.kind == Job::Kind::kRecording
                               ? *exit != 2 || !outcome_.runs.empty()
                               : *exit != 2 && *exit < std::ssize(kMeanings);
    if (*exit < 0 || !is_answer) outcome_.kind = Kind::kFailed;
  }
  CappedText body = out_.filter.Finish();
  if (const CappedText& errors = err_.filter.Finish(); !errors.empty()) {
    body.Append(body.EndsMidLine() ? "\n--- stderr ---\n" : "--- stderr ---\n");
    body.Append(errors);
  }
  const CappedText::Shown shown = body.Show(job_.narrowing);
  outcome_.text = absl::StrCat(Header(), "\n", shown.text);
  outcome_.bytes_held_back = shown.bytes_held_back;
  outcome_.is_error = outcome_.exit.value_or(2) == 2;
  outcome_.authority = job_.authority;
  if (job_.on_end) job_.on_end(outcome_);
  return std::move(outcome_);
}

}  // namespace sensorium::mcp
