// What `sensorium` and the guard say to each other: one request, and then one report.
#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace sensorium::guard {

// With this argument the guard only exits, and so serves as a command to try.
inline constexpr char kTrialOption[] = "--trial";
// With a private copy, where the guard finds the shared directory.
inline constexpr char kSharedMount[] = "/dev/.shared";

enum class Isolation : uint8_t {
  kNone,
  kNamespaces,   // The guard is process 1 of bubblewrap's namespaces, and all files are read-only.
  kPrivateCopy,  // The same, and it may mount layers over them.
};

struct Bounds {
  uint64_t milliseconds = 0;
  uint64_t memory_bytes = 0;
  uint64_t file_bytes = 0;
  uint64_t processes = 0;
  uint64_t threads = 0;
};

struct Request {
  Isolation isolation = Isolation::kNone;
  Bounds bounds;
  std::string directory;  // Both are absolute, and have no links.
  std::string shared_directory;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;

  static bool Fields(auto& self, auto& channel) {
    return channel(self.isolation) && channel(self.bounds) && channel(self.directory) &&
           channel(self.shared_directory) && channel(self.arguments) && channel(self.environment);
  }
};

enum class Outcome : uint8_t { kNotStarted, kEnded, kStopped, kOutOfTime, kOverLimit, kBlocked };

struct Report {
  Outcome outcome = Outcome::kNotStarted;
  std::string reason = {};
  int wait_status = SIGKILL;

  static bool Fields(auto& self, auto& channel) {
    return channel(self.outcome) && channel(self.reason) && channel(self.wait_status);
  }
};

inline std::string SizeText(uint64_t bytes) {
  return bytes >= (1 << 20) ? std::to_string(bytes >> 20) + " MiB"
                            : std::to_string(bytes) + " bytes";
}

// A field is its bytes, or its size and then its elements.
struct FieldWriter {
  template <typename T>
  bool operator()(const T& field) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else {
      (*this)(field.size());
      if constexpr (std::is_same_v<T, std::string>) {
        bytes += field;
      } else {
        for (const auto& element : field) (*this)(element);
      }
    }
    return true;
  }

  std::string bytes;
};

struct FieldReader {
  template <typename T>
  bool operator()(T& field) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      return Read(reinterpret_cast<char*>(&field), sizeof field);
    } else {
      size_t size = 0;
      if (!(*this)(size) || size > kLongestField) return false;
      field.resize(size);
      if constexpr (std::is_same_v<T, std::string>) {
        return Read(field.data(), size);
      } else {
        for (auto& element : field) {
          if (!(*this)(element)) return false;
        }
        return true;
      }
    }
  }

  bool Read(char* to, size_t size) const {
    while (size > 0) {
      const ssize_t count = recv(socket, to, size, 0);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      to += count;
      size -= count;
    }
    return true;
  }

  static constexpr size_t kLongestField = size_t{1} << 22;
  int socket;
};

// If the other side has gone, nothing is sent.
template <typename Message>
void Send(int socket, const Message& message) {
  FieldWriter writer;
  Message::Fields(message, writer);
  for (size_t sent = 0; sent < writer.bytes.size();) {
    const ssize_t count =
        send(socket, &writer.bytes[sent], writer.bytes.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) sent += count;
  }
}

template <typename Message>
std::optional<Message> Receive(int socket) {
  Message message;
  const FieldReader reader = {socket};
  if (!Message::Fields(message, reader)) return std::nullopt;
  return message;
}

}  // namespace sensorium::guard
