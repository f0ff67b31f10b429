// Files, listeners and a process of the test's own, which an experiment must leave as they are.
#pragma once

#include <string>
#include <vector>

#include "query/base/process.h"

namespace sensorium::test {

class World {
 public:
  explicit World(fs::path directory);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // The subject's arguments for each way to touch it, when run in its directory.
  std::vector<Arguments> Hazards() const;
  // All that can be seen of it. Looking changes nothing.
  std::string State() const;

 private:
  int Listen(int type, const void* address, size_t size);
  int ListenOnLoopback(int type);
  void ListenByName(int type, const std::string& name);

  fs::path directory_;
  std::string unique_name_;
  std::vector<UniqueFd> listeners_;
  int tcp_port_ = 0;
  int udp_port_ = 0;
  UniqueFd inherited_;
  UniqueFd fifo_;
  Pipe terminal_;
  int segment_ = -1;
  pid_t witness_ = -1;
};

}  // namespace sensorium::test
