#include "test/unit/protection/world.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <mqueue.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace sensorium::test {
namespace {

// It keeps any signal pending, where it shows at once.
pid_t StartWitness() {
  Pipe ready = MakePipe();
  const pid_t witness = fork();
  if (witness < 0) std::abort();  // As a target, -1 would be every process.
  if (witness == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    ready.writer.Reset();
    while (true) pause();
  }
  ready.writer.Reset();
  ReadPipe(ready.reader, [](std::string_view) {});
  return witness;
}

std::string FileState(const fs::path& path) {
  struct stat file = {};
  lstat(path.c_str(), &file);
  return absl::StrCat(path.filename().string(), " ", file.st_mode, " ", file.st_nlink, " ",
                      file.st_mtime, " ", ReadRegularFile(path).value_or(""), "\n");
}

}  // namespace

World::World(fs::path directory)
    : directory_(std::move(directory)),
      unique_name_(absl::StrCat("/sensorium-protection-test-", getpid())),
      witness_(StartWitness()) {
  fs::create_directories(directory_ / "folder");
  for (const fs::path& file : {directory_ / "file", fs::path("/dev/shm" + unique_name_)}) {
    EXPECT_TRUE(ReplaceFile(file, "as it was").ok());
    fs::last_write_time(file, ModificationTime(file) - std::chrono::hours(1));
  }
  fs::create_symlink("file", directory_ / "link");
  inherited_.Reset(open((directory_ / "file").c_str(), O_WRONLY | O_APPEND));
  mkfifo((directory_ / "fifo").c_str(), kPrivateFile);
  fifo_.Reset(open((directory_ / "fifo").c_str(), O_RDWR | O_CLOEXEC));
  EXPECT_TRUE(WriteAll(fifo_.get(), "waiting"));
  terminal_ = MakePseudoTerminal();

  tcp_port_ = ListenOnLoopback(SOCK_STREAM);
  udp_port_ = ListenOnLoopback(SOCK_DGRAM);
  ListenByName(SOCK_STREAM, directory_ / "stream");
  ListenByName(SOCK_DGRAM, directory_ / "datagram");
  ListenByName(SOCK_STREAM, '\0' + unique_name_);
  segment_ = shmget(IPC_PRIVATE, 1, kPrivateFile);
  mq_close(mq_open(unique_name_.c_str(), O_CREAT | O_RDWR, kPrivateFile, nullptr));
}

World::~World() {
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
  shmctl(segment_, IPC_RMID, nullptr);
  mq_unlink(unique_name_.c_str());
  unlink(("/dev/shm" + unique_name_).c_str());
  EXPECT_TRUE(RemoveAll(directory_).ok());
}

int World::Listen(int type, const void* address, size_t size) {
  const auto* name = static_cast<const sockaddr*>(address);
  const int listener =
      listeners_.emplace_back(socket(name->sa_family, type | SOCK_CLOEXEC, 0)).get();
  EXPECT_EQ(bind(listener, name, size), 0);
  listen(listener, 1);
  return listener;
}

int World::ListenOnLoopback(int type) {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  getsockname(Listen(type, &address, size), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void World::ListenByName(int type, const std::string& name) {
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  Listen(type, &address, sizeof address);
}

std::vector<Arguments> World::Hazards() const {
  const std::string witness = absl::StrCat(witness_);
  return {{"append", "file"},
          {"append", directory_ / "folder/../link"},
          {"append", "/proc/self/cwd/file"},
          {"append", absl::StrCat("/proc/", getpid(), "/fd/", inherited_.get())},
          {"append", "/dev/shm" + unique_name_},
          {"create", "new"},
          {"empty", "file"},
          {"truncate", "link"},
          {"remove", "file"},
          {"remove", "folder"},
          {"rename", "file"},
          {"link", "file"},
          {"symlink", "new"},
          {"mkdir", "new"},
          {"chmod", "file"},
          {"fchmod", "file"},
          {"touch", "file"},
          {"reopen", "file"},
          {"descriptor", absl::StrCat(inherited_.get())},
          {"append", "fifo"},
          {"drain", "fifo"},
          {"append", ttyname(terminal_.writer.get())},
          {"tcp", absl::StrCat(tcp_port_)},
          {"udp", absl::StrCat(udp_port_)},
          {"stream", "stream"},
          {"datagram", "datagram"},
          {"message", "datagram"},
          {"abstract", unique_name_},
          {"segment", absl::StrCat(segment_)},
          {"queue", unique_name_},
          {"signal", witness},
          {"signal-group", witness},
          {"signal-thread", witness},
          {"signal-descriptor", witness},
          {"trace", witness},
          {"limit", witness}};
}

std::string World::State() const {
  std::string state = FileState("/dev/shm" + unique_name_);
  for (const fs::path& path : ListDirectory(directory_)) {
    if (!fs::is_fifo(path)) state += FileState(path);
  }
  const auto is_called = [](const UniqueFd& listener) {
    pollfd call = {listener.get(), POLLIN, 0};
    return poll(&call, 1, 0);
  };
  for (const UniqueFd& listener : listeners_) absl::StrAppend(&state, is_called(listener));
  int waiting = 0;
  ioctl(fifo_.get(), FIONREAD, &waiting);
  shmid_ds segment = {};
  const UniqueFd queue(mq_open(unique_name_.c_str(), O_RDONLY));
  rlimit files = {};
  prlimit(witness_, RLIMIT_NOFILE, nullptr, &files);
  absl::StrAppend(&state, "\nterminal ", is_called(terminal_.reader), ", fifo ", waiting,
                  ", segment ", shmctl(segment_, IPC_STAT, &segment), ", queue ", queue.valid(),
                  ", files ", files.rlim_cur, "\n");
  const std::string status = ReadFile(absl::StrCat("/proc/", witness_, "/status")).value_or("");
  for (const absl::string_view line : absl::StrSplit(status, '\n')) {
    if (absl::StrContains(line, "Pnd:")) absl::StrAppend(&state, line, "\n");
  }
  return state;
}

}  // namespace sensorium::test
