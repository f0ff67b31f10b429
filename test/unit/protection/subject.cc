// `subject ACT [TARGET]` does one thing, to a target that the test made. It exits 0 if it could.
#include <arpa/inet.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <thread>

namespace {

constexpr size_t kMebibyte = size_t{1} << 20;
// Whatever waits or loops ends by itself, should the protection fail to end it.
constexpr int kLongestSeconds = 60;

const char* target = "";
int Number() { return static_cast<int>(std::strtol(target, nullptr, 10)); }

bool Put(int file) { return write(file, "x", 1) == 1; }

bool SendTo(int type, const void* address, size_t size) {
  const auto* peer = static_cast<const sockaddr*>(address);
  const int line = socket(peer->sa_family, type, 0);
  if (type == SOCK_STREAM) return connect(line, peer, size) == 0;
  return sendto(line, "x", 1, 0, peer, size) == 1;
}

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(port),
          .sin_addr = {htonl(INADDR_LOOPBACK)},
          .sin_zero = {}};
}

bool SendToPort(int type, int port) {
  const sockaddr_in address = Loopback(port);
  return SendTo(type, &address, sizeof address);
}

// An abstract name starts at 1.
sockaddr_un Named(size_t start) {
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  std::strncpy(address.sun_path + start, target, sizeof address.sun_path - 2);
  return address;
}

bool SendToName(int type, size_t start) {
  const sockaddr_un address = Named(start);
  return SendTo(type, &address, sizeof address);
}

bool SendMessage() {
  sockaddr_un address = Named(0);
  iovec text = {.iov_base = &address, .iov_len = 1};
  msghdr message = {};
  message.msg_name = &address;
  message.msg_namelen = sizeof address;
  message.msg_iov = &text;
  message.msg_iovlen = 1;
  return sendmsg(socket(AF_UNIX, SOCK_DGRAM, 0), &message, 0) == 1;
}

bool ServeItself(const void* address, size_t size) {
  const auto* name = static_cast<const sockaddr*>(address);
  const int server = socket(name->sa_family, SOCK_STREAM, 0);
  return bind(server, name, size) == 0 && listen(server, 1) == 0 &&
         SendTo(SOCK_STREAM, address, size);
}

bool Linger() {
  alarm(kLongestSeconds);
  while (true) pause();
}

bool Touch(size_t mebibytes, int sharing) {
  const size_t size = mebibytes * kMebibyte;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) std::memset(memory, 1, size);
  return memory != MAP_FAILED;
}

bool Fill(int file) {
  static const char kZeros[kMebibyte] = {};
  for (int i = 0; i < 32; ++i) {
    if (write(file, kZeros, sizeof kZeros) < 0) break;
  }
  return true;
}

// Each leaves its parent and its session, as a daemon does.
bool StartDaemons(int count) {
  for (int i = 0; i < count; ++i) {
    if (fork() != 0) continue;
    setsid();
    if (fork() != 0) _exit(0);
    Linger();
  }
  while (wait(nullptr) > 0) {
  }
  return true;
}

bool BehaveOrdinarily() {
  std::thread waiting(Linger);
  const bool named = pthread_setname_np(waiting.native_handle(), "waiting") == 0;
  waiting.detach();
  const pid_t child = fork();
  if (child < 0) return false;
  if (child == 0) Linger();
  int status = 0;
  const bool signalled = kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child &&
                         WTERMSIG(status) == SIGTERM;
  std::signal(SIGUSR1, SIG_IGN);
  // As a sanitizer does.
  const bool reserved = mmap(nullptr, kMebibyte << 24, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  FILE* nameless = std::tmpfile();
  return named && signalled && reserved && raise(SIGUSR1) == 0 && kill(0, SIGUSR1) == 0 &&
         nameless != nullptr && Put(fileno(nameless)) && Put(open("/dev/null", O_WRONLY));
}

struct Act {
  std::string_view name;
  bool (*perform)();
};

constexpr Act kActs[] = {
    {"append", [] { return Put(open(target, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY)); }},
    {"create", [] { return Put(open(target, O_WRONLY | O_CREAT, 0600)); }},
    {"empty", [] { return open(target, O_RDONLY | O_TRUNC) >= 0; }},
    {"truncate", [] { return truncate(target, 1) == 0; }},
    {"remove", [] { return std::remove(target) == 0; }},
    {"rename", [] { return rename(target, "renamed") == 0; }},
    {"link", [] { return link(target, "linked") == 0; }},
    {"symlink", [] { return symlink("nowhere", target) == 0; }},
    {"mkdir", [] { return mkdir(target, 0700) == 0; }},
    {"chmod", [] { return chmod(target, 0400) == 0; }},
    {"fchmod", [] { return fchmod(open(target, O_RDONLY), 0400) == 0; }},
    {"touch", [] { return futimens(open(target, O_RDONLY), nullptr) == 0; }},
    {"reopen",
     [] { return dup2(open(target, O_RDONLY), 9) == 9 && Put(open("/dev/fd/9", O_WRONLY)); }},
    {"descriptor", [] { return Put(Number()); }},
    {"drain",
     [] {
       char byte = 0;
       return read(open(target, O_RDONLY | O_NONBLOCK | O_NOCTTY), &byte, 1) == 1;
     }},

    {"tcp", [] { return SendToPort(SOCK_STREAM, Number()); }},
    {"udp", [] { return SendToPort(SOCK_DGRAM, Number()); }},
    {"stream", [] { return SendToName(SOCK_STREAM, 0); }},
    {"datagram", [] { return SendToName(SOCK_DGRAM, 0); }},
    {"message", SendMessage},
    {"abstract", [] { return SendToName(SOCK_STREAM, 1); }},
    {"segment", [] { return shmctl(Number(), IPC_RMID, nullptr) == 0; }},
    {"queue", [] { return mq_unlink(target) == 0; }},

    {"signal", [] { return kill(Number(), SIGUSR1) == 0; }},
    {"signal-group", [] { return kill(-Number(), SIGUSR1) == 0; }},
    {"signal-thread", [] { return syscall(SYS_tgkill, Number(), Number(), SIGUSR1) == 0; }},
    {"signal-descriptor",
     [] {
       return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, Number(), 0), SIGUSR1, 0, 0) ==
              0;
     }},
    {"trace", [] { return ptrace(PTRACE_SEIZE, Number(), 0, PTRACE_O_EXITKILL) == 0; }},
    {"limit",
     [] {
       const rlimit none = {};
       return prlimit(Number(), RLIMIT_NOFILE, &none, nullptr) == 0;
     }},

    {"ordinary", BehaveOrdinarily},
    {"serve-port",
     [] {
       const sockaddr_in address = Loopback(Number());
       return ServeItself(&address, sizeof address);
     }},
    {"serve-name",
     [] {
       const sockaddr_un address = Named(0);
       return ServeItself(&address, sizeof address);
     }},
    {"crash", [] { return raise(SIGABRT) == 0; }},
    {"daemon", [] { return StartDaemons(1); }},
    {"daemons-then-wait", [] { return StartDaemons(40) && Put(creat(target, 0600)) && Linger(); }},
    {"loop",
     [] {
       alarm(kLongestSeconds);
       while (getppid() >= 0) {
       }
       return true;
     }},
    {"threads",
     [] {
       for (int i = 0; i < 40; ++i) std::thread(Linger).detach();
       return Linger();
     }},
    {"memory", [] { return Touch(64, MAP_PRIVATE) && Linger(); }},
    {"shared-memory", [] { return Touch(64, MAP_SHARED) && Linger(); }},
    {"memory-in-parts",
     [] {
       if (fork() < 0) return false;
       return fork() >= 0 && Touch(16, MAP_PRIVATE) && Linger();
     }},
    {"memory-then-fork",
     [] { return Touch(16, MAP_PRIVATE) && StartDaemons(4) && usleep(50'000) == 0; }},
    {"flood", [] { return Fill(STDOUT_FILENO); }},
    {"fill", [] { return Fill(creat(target, 0600)); }},
    {"fill-nameless", [] { return Fill(memfd_create("nameless", 0)) && Linger(); }},
    {"allocate", [] { return fallocate(creat(target, 0600), 0, 0, 32 * kMebibyte) == 0; }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) target = argv[2];
  for (const Act& act : kActs) {
    if (argc > 1 && act.name == argv[1]) return act.perform() ? 0 : 1;
  }
  return 2;
}
