#include "tools/cmake-sensorium/launcher/output_relay.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace sensorium::driver {
namespace {

using convert::OutputStream;

Pipe MakeTerminalLike(termios& modes) {
  Pipe ends = MakePseudoTerminal();
  // The real terminal turns \n into \r\n, so the log has the bytes as they were written.
  modes.c_oflag &= ~OPOST;
  tcsetattr(ends.writer.get(), TCSANOW, &modes);
  return ends;
}

// A full-screen program sets up its keyboard through stdout, and then draws.
void CopyInputModes(int from, int to, termios& last_seen) {
  termios now = {};
  termios real = {};
  if (tcgetattr(from, &now) != 0) return;
  const bool same = now.c_lflag == last_seen.c_lflag && now.c_iflag == last_seen.c_iflag &&
                    std::ranges::equal(now.c_cc, last_seen.c_cc);
  if (same || tcgetattr(to, &real) != 0) return;
  last_seen = now;
  now.c_oflag = real.c_oflag;
  now.c_cflag = real.c_cflag;
  tcsetattr(to, TCSANOW, &now);
}

}  // namespace

OutputRelay::OutputRelay(convert::OutputLogWriter& log) : log_(log) {
  // Two channels into one place would lose the order between the streams.
  if (SameDestination(STDOUT_FILENO, STDERR_FILENO)) {
    AddChannel(STDOUT_FILENO, OutputStream::kMerged);
  } else {
    AddChannel(STDOUT_FILENO, OutputStream::kStdout);
    AddChannel(STDERR_FILENO, OutputStream::kStderr);
  }
  FollowWindowSize();
}

void OutputRelay::AddChannel(int destination, OutputStream stream) {
  // If the stream was closed, the number is free or is one of the launcher's own descriptors.
  if (fcntl(destination, F_GETFD) != 0) return;
  if (std::optional<FileFollower> follower = FileFollower::For(destination)) {
    files_.push_back({destination, stream, *std::move(follower)});
    return;
  }
  termios modes = {};
  const bool is_terminal = tcgetattr(destination, &modes) == 0;
  Pipe ends = is_terminal ? MakeTerminalLike(modes) : MakePipe();
  if (!ends.reader.valid()) return;  // The program then writes there itself.
  fcntl(ends.reader.get(), F_SETFL, O_NONBLOCK);
  channels_.push_back({destination, stream, std::move(ends.reader), std::move(ends.writer),
                       is_terminal ? std::optional(modes) : std::nullopt});
}

void OutputRelay::AttachProgram() const {
  const auto attach = [](const UniqueFd& writer, int destination, OutputStream stream) {
    if (!writer.valid()) return;
    dup2(writer.get(), destination);
    if (stream == OutputStream::kMerged) dup2(writer.get(), STDERR_FILENO);
  };
  for (const Channel& channel : channels_)
    attach(channel.writer, channel.destination, channel.stream);
  for (const FollowedFile& file : files_)
    attach(file.follower.stand_in(), file.destination, file.stream);
}

void OutputRelay::AttachRelay() {
  for (Channel& channel : channels_) channel.writer.Reset();
  for (FollowedFile& file : files_) file.follower.stand_in().Reset();
}

std::vector<pollfd> OutputRelay::Events() const {
  std::vector<pollfd> events;
  for (const Channel& channel : channels_) {
    if (channel.reader.valid()) events.push_back({channel.reader.get(), POLLIN, 0});
  }
  for (const FollowedFile& file : files_) events.push_back({file.follower.notices(), POLLIN, 0});
  return events;
}

bool OutputRelay::PumpChannel(Channel& channel) {
  std::array<char, 65536> buffer;
  const ssize_t count = read(channel.reader.get(), buffer.data(), buffer.size());
  if (count < 0 && errno == EAGAIN) return false;
  if (channel.modes) CopyInputModes(channel.reader.get(), channel.destination, *channel.modes);
  if (count <= 0) {
    channel.reader.Reset();
    return false;
  }
  const std::string_view data(buffer.data(), count);
  log_.Append(channel.stream, data);
  // If nobody reads any more, the program has to get its own SIGPIPE.
  if (!WriteAll(channel.destination, data) && errno == EPIPE) channel.reader.Reset();
  return true;
}

bool OutputRelay::Pump() {
  bool any = false;
  for (Channel& channel : channels_) any |= channel.reader.valid() && PumpChannel(channel);
  for (FollowedFile& file : files_)
    any |= file.follower.Read([&](std::string_view data) { log_.Append(file.stream, data); });
  return any;
}

void OutputRelay::StopFollowingFiles() {
  std::erase_if(files_, [](const FollowedFile& file) { return !file.follower.IsNeeded(); });
}

void OutputRelay::FollowWindowSize() const {
  for (const Channel& channel : channels_) {
    winsize size = {};
    if (channel.modes && ioctl(channel.destination, TIOCGWINSZ, &size) == 0) {
      ioctl(channel.reader.get(), TIOCSWINSZ, &size);
    }
  }
}

void OutputRelay::ReleaseUnusedDestinations() const {
  for (const Channel& channel : channels_) {
    if (!channel.reader.valid()) close(channel.destination);
  }
}

}  // namespace sensorium::driver
