// Stands between a program and its stdout and stderr: passes everything on, and logs it.
//
// The program gets a pseudo-terminal where it would have had a terminal, a file where it would have
// had one, and otherwise a pipe. Its stdin and controlling terminal stay the real ones, so Ctrl-C,
// Ctrl-Z and prompts work as ever.
#pragma once

#include <poll.h>
#include <termios.h>

#include <optional>
#include <vector>

#include "query/base/files.h"
#include "tools/cmake-sensorium/launcher/file_follower.h"
#include "tools/cmake-sensorium/records/output_log.h"

namespace sensorium::driver {

class OutputRelay {
 public:
  explicit OutputRelay(convert::OutputLogWriter& log);

  // One of these two is called on each side of the fork.
  void AttachProgram() const;
  void AttachRelay();

  // What to wait for before Pump; empty once every writer has closed its end.
  std::vector<pollfd> Events() const;
  // Passes on what is there to read. Returns false if there was nothing.
  bool Pump();
  // Once the program has ended: lets go of the files that need nobody to serve them.
  void StopFollowingFiles();
  void FollowWindowSize() const;
  // Closes the descriptors that no open channel leads to, so that nobody waits for them.
  void ReleaseUnusedDestinations() const;

 private:
  struct Channel {
    int destination;
    convert::OutputStream stream;
    UniqueFd reader;
    UniqueFd writer;
    std::optional<termios> modes;  // The pseudo-terminal's, as last seen.
  };

  struct FollowedFile {
    int destination;
    convert::OutputStream stream;
    FileFollower follower;
  };

  void AddChannel(int destination, convert::OutputStream stream);
  bool PumpChannel(Channel& channel);

  convert::OutputLogWriter& log_;
  std::vector<Channel> channels_;
  std::vector<FollowedFile> files_;
};

}  // namespace sensorium::driver
