// A system call of the command, which waits for the guard's ruling.
#pragma once

#include <linux/seccomp.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <utility>

#include "query/protection/guard/messages.h"
#include "query/protection/guard/own_files.h"

namespace sensorium::guard {

struct Ruling {
  enum class Kind : uint8_t {
    kAllow,
    kFail,  // With `number` as errno.
    kGive,  // It returns a copy of the guard's descriptor `number`.
    kBlock,
    kOverLimit,
  };

  static Ruling Allow() { return {}; }
  static Ruling Fail(int error) { return {.kind = Kind::kFail, .number = error}; }
  static Ruling Block(const std::string& attempt) {
    return {.kind = Kind::kBlock, .reason = "it tried to " + attempt};
  }
  bool allows() const { return kind == Kind::kAllow; }

  Kind kind = Kind::kAllow;
  int number = 0;
  bool close_on_exec = false;
  std::string reason = {};
};

// Where a path leads.
struct Place {
  int error = 0;     // Why it leads nowhere, not even to a name that could be made.
  std::string path;  // Absolute and without links, but for /proc's to pipes and the like.
  mode_t type = 0;   // S_IFREG and so on. 0 if nothing is there.
  // Reached from a directory that was opened before a layer covered it, and so read-only.
  bool under_layer = false;
};

class Call {
 public:
  Call(const seccomp_notif& notice, const Request& request, OwnFiles& files);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  uint64_t Word(int index) const { return notice_.data.args[index]; }
  int Int(int index) const { return static_cast<int>(Word(index)); }

  // As much of it as is mapped.
  std::string Memory(uint64_t address, size_t size);
  // Whether the caller's memory was wanted and may not be read.
  bool is_hidden() const { return hidden_; }

  // For the path that argument `index` points to. An empty or null one is `directory` itself, if
  // `may_be_empty`.
  Place PlaceAt(int directory, int index, bool follow, bool may_be_empty = false);
  Place Resolve(int directory, const std::string& path, bool follow) const;
  Place PlaceOfDescriptor(int descriptor) const;
  // Quicker than PlaceAt, where the type is all that matters.
  mode_t TypeAt(int directory, int index);

  pid_t thread() const { return static_cast<pid_t>(notice_.pid); }
  bool in_namespaces() const { return request_.isolation != Isolation::kNone; }
  const Bounds& bounds() const { return request_.bounds; }
  OwnFiles& files() const { return files_; }

 private:
  // Returns an errno, or 0.
  int ReadPath(int index, std::string& path);
  std::string LinkTo(int directory) const;

  const seccomp_notif& notice_;
  const Request& request_;
  OwnFiles& files_;
  int memory_ = -1;
  bool hidden_ = false;
};

// The process whose directory of /proc holds the path, or 0.
pid_t ProcessOfPath(const std::string& path);

}  // namespace sensorium::guard
