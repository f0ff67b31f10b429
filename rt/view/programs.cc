#include "rt/view/programs.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rt/abi/view.h"
#include "rt/view/redirect.h"

namespace sensorium::view {
namespace {

constexpr char kPreload[] = "LD_PRELOAD=";
constexpr char kLibraryPath[] = "LD_LIBRARY_PATH=";
// For what is added to each of those two.
constexpr size_t kAddedBytes = size_t{2} * PATH_MAX;

class ReadOnlyFile {
 public:
  explicit ReadOnlyFile(const char* path)
      : file_(OwnCall(arch::kSysOpen, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {}
  ReadOnlyFile(const ReadOnlyFile&) = delete;
  ReadOnlyFile& operator=(const ReadOnlyFile&) = delete;
  ~ReadOnlyFile() { OwnCall(SYS_close, file_); }

  long Read(void* to, size_t size, uint64_t offset) const {
    return OwnCall(SYS_pread64, file_, to, size, offset);
  }
  template <typename T>
  bool Read(T& to, uint64_t offset) const {
    return Read(&to, sizeof to, offset) == sizeof to;
  }

 private:
  long file_;
};

bool HasGoNote(const ReadOnlyFile& file, const Elf64_Phdr& notes) {
  struct {
    Elf64_Nhdr header;
    char name[4];
  } note;
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (uint64_t at = 0; at < notes.p_filesz && file.Read(note, notes.p_offset + at);
       at += sizeof note.header + padded(note.header.n_namesz) + padded(note.header.n_descsz)) {
    if (rt::Equal(note.name, "Go")) return true;
  }
  return false;
}

bool IsBlank(char letter) { return letter == ' ' || letter == '\t'; }

bool Contains(const char* text, const char* part) {
  for (; *text != '\0'; ++text) {
    if (rt::After(text, part) != nullptr) return true;
  }
  return false;
}

size_t Count(char* const* variables) {
  size_t count = 0;
  while (variables != nullptr && variables[count] != nullptr) ++count;
  return count;
}

const char* ValueOf(char* const* variables, const char* name_and_sign) {
  for (size_t i = Count(variables); i > 0; --i) {
    if (const char* value = rt::After(variables[i - 1], name_and_sign)) return value;
  }
  return "";
}

// A variable that holds a list of paths, written at `start`.
class PathList {
 public:
  PathList(char* start, const char* name_and_sign, const char* old_value)
      : start_(start),
        value_(rt::AppendText(start, name_and_sign)),
        end_(value_),
        limit_(value_ + rt::Length(old_value) + kAddedBytes) {}

  void Add(const char* path, const char* rest = "") {
    if (*path == '\0' || end_ + rt::Length(path) + rt::Length(rest) + 2 > limit_) return;
    end_ =
        rt::AppendText(rt::AppendText(rt::AppendText(end_, end_ == value_ ? "" : ":"), path), rest);
  }
  bool IsEmpty() const { return end_ == value_; }
  char* variable() const { return start_; }
  char* limit() const { return limit_; }

 private:
  char* start_;
  char* value_;
  char* end_;
  char* limit_;
};

// The loader opens files for itself, so it is told of the layer's twin of each path in `list`.
void AddTwins(const char* list, PathList& twins) {
  if (*list == '\0' || !MayRedirect({})) return;
  char entry[PATH_MAX];
  Place place;
  for (const char* rest = list; *rest != '\0'; rest += *rest == ':' ? 1 : 0) {
    size_t size = 0;
    for (; *rest != '\0' && *rest != ':' && size + 1 < sizeof entry; ++rest) entry[size++] = *rest;
    entry[size] = '\0';
    if (size != 0 && place.Find(DirectoryLink(AT_FDCWD).text(), entry, true) && place.own() != 0 &&
        !Contains(list, place.InFiles())) {
      twins.Add(place.InFiles());
    }
  }
}

}  // namespace

void ReadInterpreter(const char* file, Interpreter& interpreter) {
  interpreter.path = interpreter.argument = nullptr;
  char* const line = interpreter.line;
  const long size = ReadOnlyFile(file).Read(line, sizeof interpreter.line - 1, 0);
  if (size < 2 || line[0] != '#' || line[1] != '!') return;
  char* end = line;
  while (end < line + size && *end != '\n') ++end;
  while (IsBlank(end[-1])) --end;
  *end = '\0';
  char* next = line + 2;
  while (IsBlank(*next)) ++next;
  if (*next != '\0') interpreter.path = next;
  while (*next != '\0' && !IsBlank(*next)) ++next;
  while (IsBlank(*next)) *next++ = '\0';
  if (*next != '\0') interpreter.argument = next;
}

bool NeedsTracer(const char* file) {
  const ReadOnlyFile program(file);
  Elf64_Ehdr header;
  if (!program.Read(header, 0) || header.e_machine != arch::kElfMachine ||
      rt::After(reinterpret_cast<const char*>(header.e_ident), ELFMAG) == nullptr) {
    return false;
  }
  bool has_loader = false;
  Elf64_Phdr segment;
  for (int i = 0; i < header.e_phnum && program.Read(segment, header.e_phoff + i * sizeof segment);
       ++i) {
    has_loader |= segment.p_type == PT_INTERP;
    if (segment.p_type == PT_NOTE && HasGoNote(program, segment)) return true;
  }
  return !has_loader;
}

bool NeedsInView(const char* program) {
  Place place;
  const auto redirected = [&](const char* path) {
    return MayRedirect({}) ? Redirect(place, DirectoryLink(AT_FDCWD).text(), path, {}) : nullptr;
  };
  if (const char* real = redirected(program)) return OwnCall(arch::kSysAccess, real, X_OK) == 0;
  if (OwnCall(arch::kSysAccess, program, X_OK) != 0) return false;
  Interpreter interpreter;
  ReadInterpreter(program, interpreter);
  if (interpreter.path == nullptr) return NeedsTracer(program);
  return redirected(interpreter.path) != nullptr || NeedsTracer(interpreter.path);
}

size_t EnvironmentSize(char* const* variables) {
  return (Count(variables) + 4) * sizeof(char*) + sizeof kPreload + sizeof kLibraryPath +
         rt::Length(ValueOf(variables, kPreload)) + rt::Length(ValueOf(variables, kLibraryPath)) +
         2 * kAddedBytes;
}

char* const* EnterView(char* const* variables, void* room) {
  const Settings& settings = *CurrentSettings();
  const size_t count = Count(variables);
  auto** const all = static_cast<char**>(room);
  // LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not.
  const bool needs_search = Contains(settings.installation, " ");

  const char* old_preloads = ValueOf(variables, kPreload);
  PathList preloads(reinterpret_cast<char*>(all + count + 4), kPreload, old_preloads);
  AddTwins(old_preloads, preloads);
  preloads.Add(old_preloads);
  if (!Contains(old_preloads, abi::kViewLibrary)) {
    char name[sizeof abi::kViewLibrary + 1];
    rt::AppendText(rt::AppendText(name, "/"), abi::kViewLibrary);
    needs_search ? preloads.Add(abi::kViewLibrary) : preloads.Add(settings.installation, name);
  }

  const char* old_directories = ValueOf(variables, kLibraryPath);
  PathList directories(preloads.limit(), kLibraryPath, old_directories);
  AddTwins(old_directories, directories);
  directories.Add(old_directories);
  if (needs_search && !Contains(old_directories, settings.installation)) {
    directories.Add(settings.installation);
  }

  char** end = all;
  bool has_view = false;
  for (size_t i = 0; i < count; ++i) {
    const char* view = rt::After(variables[i], abi::kViewVariable);
    has_view |= view != nullptr && *view == '=';  // A driver's own, if it is one that runs here.
    if (rt::After(variables[i], kPreload) == nullptr &&
        (directories.IsEmpty() || rt::After(variables[i], kLibraryPath) == nullptr)) {
      *end++ = variables[i];
    }
  }
  if (!has_view) *end++ = const_cast<char*>(settings.variable);
  *end++ = preloads.variable();
  if (!directories.IsEmpty()) *end++ = directories.variable();
  *end = nullptr;
  return all;
}

}  // namespace sensorium::view
