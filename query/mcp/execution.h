// Runs one command as a child without ever waiting for it, and words how it ended.

#pragma once

#include <poll.h>
#include <sys/types.h>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "query/base/files.h"
#include "query/mcp/body.h"
#include "query/mcp/outcome.h"

namespace sensorium::mcp {

using Clock = std::chrono::steady_clock;

inline constexpr int64_t kLeastBodyBytes = 4096;

struct Limits {
  double seconds = 0;
  std::string timeout_setting;  // What to raise for more seconds.
  size_t body_bytes = 0;
};

struct Job {
  enum class Kind : uint8_t { kQuery, kRerun, kRecording };

  Kind kind = Kind::kQuery;
  std::vector<std::string> argv;
  std::string directory = {};  // Empty for the server's.
  Limits limits;
  std::vector<std::string> narrowing = {};  // The fields that shorten its output.
  // Finds the traces that it made. Called on another thread, once the child has ended.
  std::function<RunDigests()> find_runs = nullptr;
  std::string authority = {};
  std::function<void(const Outcome&)> on_end = nullptr;
};

class Execution {
 public:
  explicit Execution(Job job);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  // Adds the descriptors on which Advance would have work. It also needs calling as time passes.
  void Watch(std::vector<pollfd>& events) const;
  // Gives the outcome once, when the child has ended and, if it was stopped, all that it started.
  std::optional<Outcome> Advance();
  void Cancel() { Stop(Outcome::Kind::kCancelled); }

  // The time taken and the last line of output.
  std::string Progress() const;

 private:
  struct Stream {
    UniqueFd pipe;
    OutputFilter filter;
  };

  double Seconds() const;
  bool Read(Stream& stream);
  void Stop(Outcome::Kind why);
  bool Reap();
  std::string Header() const;
  Outcome Conclude();

  Job job_;
  Stream out_;
  Stream err_;
  const Stream* last_heard_ = &out_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> stopped_;
  pid_t pid_ = 0;  // 0 once reaped, or if it never started.
  std::future<RunDigests> runs_;
  Outcome outcome_;
};

}  // namespace sensorium::mcp
