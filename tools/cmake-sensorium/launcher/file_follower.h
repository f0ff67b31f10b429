// Reads what is added to a file that a program writes for itself. A pipe in between would keep the
// program from seeking.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string_view>

#include "query/base/files.h"

namespace sensorium::driver {

class FileFollower {
 public:
  // For a regular file, or for /dev/null, which gets a stand-in that keeps nothing once it has been
  // read. Nothing for any other kind, or if it cannot be read.
  static std::optional<FileFollower> For(int destination);

  // What the program is to write to in place of the destination; invalid if that will do.
  UniqueFd& stand_in() { return stand_in_; }
  const UniqueFd& stand_in() const { return stand_in_; }
  // Readable once there may be more.
  int notices() const { return notices_.get(); }

  // Returns false if there was nothing new.
  bool Read(const std::function<void(std::string_view)>& on_data);
  // Whether a process still writes to the stand-in, which nobody else would empty.
  bool IsNeeded() const;

 private:
  UniqueFd reader_;
  UniqueFd notices_;
  UniqueFd stand_in_;
  int destination_ = -1;  // -1 with a stand-in.
  off_t position_ = 0;
  off_t first_size_ = 0;
};

}  // namespace sensorium::driver
