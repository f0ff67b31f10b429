#include "rt/view/place.h"

#include <sys/stat.h>

#include <algorithm>

#include "rt/abi/view.h"

namespace sensorium::view {
namespace {

constexpr int kMostLinks = 40;
constexpr size_t kMirrorNameSize = sizeof abi::kLayerFiles - 1;

}  // namespace

// The names still to be walked. They lie at the buffer's end, so that a link's can go in front.
class Place::Remainder {
 public:
  Remainder() { *start_ = '\0'; }

  bool Prepend(const char* text, size_t size) {
    if (size > static_cast<size_t>(start_ - buffer_)) return false;
    while (size > 0) *--start_ = text[--size];
    return true;
  }

  bool PrependTarget(const char* link) {
    const long size = OwnCall(arch::kSysReadlink, link, buffer_, start_ - buffer_);
    return size > 0 && size < start_ - buffer_ && Prepend(buffer_, size);
  }

  bool IsEmpty() const { return *start_ == '\0'; }
  bool IsAbsolute() const { return *start_ == '/'; }

  // Returns the next name, which is empty after a last slash.
  const char* Take(size_t& size) {
    while (*start_ == '/') ++start_;
    const char* name = start_;
    while (*start_ != '/' && *start_ != '\0') ++start_;
    size = start_ - name;
    return name;
  }

 private:
  char buffer_[PATH_MAX];
  char* start_ = buffer_ + PATH_MAX - 1;
};

const char* MirroredPath(const char* path) {
  const char* inside = rt::After(path, CurrentSettings()->layer);
  if (inside == nullptr) return nullptr;
  const char* rest = rt::After(inside, abi::kLayerFiles);
  if (rest == nullptr) rest = rt::After(inside, abi::kLayerLists);
  return rest != nullptr && (*rest == '/' || *rest == '\0') ? rest : nullptr;
}

const char* Place::InFiles() {
  rt::Copy(text_ + prefix_size_ - kMirrorNameSize, abi::kLayerFiles, kMirrorNameSize);
  return text_;
}

const char* Place::InLists() {
  rt::Copy(text_ + prefix_size_ - kMirrorNameSize, abi::kLayerLists, kMirrorNameSize);
  return text_;
}

void Place::GoToRoot() {
  size_ = mirrored_to_ = 0;
  text_[prefix_size_] = '\0';
  hidden_from_ = SIZE_MAX;
  own_ = 0;
  original_ = S_IFDIR;
}

bool Place::Enter(const char* name, size_t size) {
  if (size_ + size + 2 > PATH_MAX) return false;
  char* end = text_ + prefix_size_ + size_;
  *end = '/';
  rt::Copy(end + 1, name, size);
  end[size + 1] = '\0';
  size_ += size + 1;
  return true;
}

void Place::Leave() {
  while (size_ > 0 && text_[prefix_size_ + --size_] != '/') {
  }
  text_[prefix_size_ + size_] = '\0';
  mirrored_to_ = std::min(mirrored_to_, size_);
  if (hidden_from_ > size_) hidden_from_ = SIZE_MAX;
}

void Place::Look() {
  if (size_ == 0) return GoToRoot();
  size_t parent_size = size_ - 1;
  while (text_[prefix_size_ + parent_size] != '/') --parent_size;
  own_ = 0;
  if (mirrored_to_ >= parent_size && HasChanges()) {
    // The mark comes after the file, so it is looked for first.
    if (!is_hidden() && IsMarked(path())) hidden_from_ = size_;
    own_ = ModeOf(InFiles());
    if (S_ISDIR(own_)) mirrored_to_ = size_;
  }
  original_ = is_hidden() ? 0 : ModeOf(path());
  is_diverted_ |= is_hidden() || (own_ != 0 && !(S_ISDIR(own_) && S_ISDIR(original_)));
}

bool Place::IsMirror() const {
  const char* rest = MirroredPath(path());
  return rest != nullptr && *rest == '\0';
}

bool Place::Step(Remainder& rest, bool follows_link) {
  size_t size = 0;
  const char* name = rest.Take(size);
  if (!S_ISDIR(mode())) {
    is_broken_ = mode() != 0 || size != 0;  // A directory yet to be made may end in a slash.
    return true;
  }
  if (size == 0 || (size == 1 && name[0] == '.')) return true;
  if (size == 2 && name[0] == '.' && name[1] == '.') {
    Leave();
  } else if (!Enter(name, size) || rt::Equal(path(), "/proc")) {
    return false;
  } else if (IsMirror()) {
    GoToRoot();
    is_diverted_ = true;
  }
  Look();
  met_private_ |= RuleFor(path()) == abi::kPrivateRule;
  if (!S_ISLNK(mode()) || (rest.IsEmpty() && !follows_link)) return true;
  if (++links_ > kMostLinks || !rest.PrependTarget(own_ != 0 ? InFiles() : path())) return false;
  rest.IsAbsolute() ? GoToRoot() : Leave();
  Look();
  return true;
}

bool Place::Find(const char* directory, const char* path, bool follows_link) {
  const char* layer = CurrentSettings()->layer;
  prefix_size_ = rt::AppendText(rt::AppendText(text_, layer), abi::kLayerFiles) - text_;
  GoToRoot();
  links_ = 0;
  is_broken_ = is_diverted_ = met_private_ = false;
  Remainder rest;
  if (!rest.Prepend(path, rt::Length(path))) return false;
  if (!rest.IsAbsolute() && !((rest.IsEmpty() || rest.Prepend("/", 1)) &&
                              rest.PrependTarget(directory) && rest.IsAbsolute())) {
    return false;
  }
  while (!rest.IsEmpty() && !is_broken_) {
    if (!Step(rest, follows_link)) return false;
  }
  if (rt::Equal(this->path(), layer)) {
    is_diverted_ = Enter(abi::kLayerEmpty + 1, sizeof abi::kLayerEmpty - 2);
  }
  return true;
}

}  // namespace sensorium::view
