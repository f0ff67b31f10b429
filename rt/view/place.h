// Resolves a path as the kernel would if the layer lay over the user's files.
//
// The walk takes one name at a time from the root. At each it looks for the layer's file, for a
// mark that hides the user's, and for the user's, and it follows links by hand, since either side's
// may lead to the other's files. A path into one of the layer's mirrors, which is what the kernel
// reports for a descriptor or working directory there, stands for the path that it mirrors.
#pragma once

#include <climits>
#include <cstdint>

#include "rt/view/layer.h"

namespace sensorium::view {

class Place {
 public:
  // A relative path starts where the link `directory`, under /proc, leads. False if the path is one
  // for the kernel alone: it is too long, circular, or goes through /proc.
  bool Find(const char* directory, const char* path, bool follows_link);

  // The path as the user knows it, and its twin in a mirror. Each twin ends the one before.
  const char* path() const { return size_ == 0 ? "/" : text_ + prefix_size_; }
  const char* InFiles();
  const char* InLists();

  // Modes, or 0 where there is no file. A hidden file of the user's counts as none.
  uint32_t own() const { return own_; }
  uint32_t original() const { return original_; }
  uint32_t mode() const { return own_ != 0 ? own_ : original_; }
  bool is_hidden() const { return hidden_from_ <= size_; }
  // A directory on the way is missing, or is none.
  bool is_broken() const { return is_broken_; }
  // Whether the kernel, given the path as it was written, could end up elsewhere.
  bool is_diverted() const { return is_diverted_; }
  // Whether the walk met a directory with a private rule, even if it then left by a link or `..`.
  bool met_private() const { return met_private_; }

  // These move without looking, and Enter fails if the path would be too long.
  bool Enter(const char* name, size_t size);
  void Leave();
  void Look();

  // Calls `visit` at each directory above this place, from the root down, without looking.
  template <typename Visit>
  void ForEachAncestor(Visit visit) {
    const size_t whole = size_;
    for (size_ = 0; size_ < whole; ++size_) {
      char& letter = text_[prefix_size_ + size_];
      if (letter != '/') continue;
      letter = '\0';
      visit();
      letter = '/';
    }
  }

 private:
  class Remainder;

  void GoToRoot();
  bool IsMirror() const;
  bool Step(Remainder& rest, bool follows_link);

  char text_[kLongestLayerPath + PATH_MAX];  // A mirror's path, then the user's.
  size_t prefix_size_;
  size_t size_;
  size_t mirrored_to_;  // The layer has the directories of this much of the path.
  size_t hidden_from_;
  uint32_t own_;
  uint32_t original_;
  int links_;
  bool is_broken_;
  bool is_diverted_;
  bool met_private_;
};

// What follows a mirror's name in a path that the kernel gave, or null if it is in none.
const char* MirroredPath(const char* path);

}  // namespace sensorium::view
