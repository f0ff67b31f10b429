#include "rt/view/layer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "rt/abi/view.h"

namespace sensorium::view {
namespace {

struct StoredSettings {
  Settings settings;
  char variable[kLongestLayerPath];
  char layer[kLongestLayerPath];
  char files[kLongestLayerPath + sizeof abi::kLayerFiles];
};

StoredSettings* g_stored;
bool g_is_off;
bool g_has_changes;

const char* SettingsPath(const char* variable) { return variable + sizeof abi::kViewVariable; }

const char* FindVariable() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* rest = rt::After(*entry, abi::kViewVariable);
    if (rest != nullptr && *rest == '=') return *entry;
  }
  return nullptr;
}

// Two threads may both get here. Each then has settings of its own, which are equal.
StoredSettings* LoadSettings() {
  const char* variable = FindVariable();
  if (variable == nullptr || rt::Length(variable) >= kLongestLayerPath) return nullptr;
  const long file = OwnCall(arch::kSysOpen, SettingsPath(variable), O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const long size = OwnCall(SYS_lseek, file, 0, SEEK_END);
  auto* stored = static_cast<StoredSettings*>(rt::MapPrivate(sizeof(StoredSettings) + size + 2));
  if (stored != nullptr) {
    auto* text = reinterpret_cast<char*>(stored + 1);
    OwnCall(SYS_pread64, file, text, size, 0);
    rt::AppendText(stored->variable, variable);
    char* slash = rt::AppendText(stored->layer, SettingsPath(variable));
    while (slash > stored->layer && *slash != '/') --slash;
    *slash = '\0';
    rt::AppendText(rt::AppendText(stored->files, stored->layer), abi::kLayerFiles);
    stored->settings = {stored->variable, stored->layer, text, text + rt::Length(text) + 1,
                        rt::After(slash + 1, abi::kBuildSettingsPrefix) != nullptr};
  }
  OwnCall(SYS_close, file);
  return stored;
}

// A program may clear its environment before it first touches a file.
__attribute__((constructor)) void LoadSettingsEarly() { CurrentSettings(); }

}  // namespace

const Settings* CurrentSettings() {
  // A sanitizer starts before libc has the environment.
  if (rt::Atomic(g_stored).load() == nullptr && !g_is_off && environ != nullptr) {
    StoredSettings* loaded = LoadSettings();
    if (loaded == nullptr) g_is_off = true;
    if (loaded != nullptr) rt::Atomic(g_stored) = loaded;
  }
  return g_stored == nullptr ? nullptr : &g_stored->settings;
}

bool HasChanges() {
  if (!g_has_changes && OwnCall(arch::kSysAccess, g_stored->files, F_OK) == 0) g_has_changes = true;
  return g_has_changes;
}

bool IsBuildRunning() {
  return g_stored->settings.is_build &&
         OwnCall(arch::kSysAccess, SettingsPath(g_stored->variable), F_OK) == 0;
}

char RuleFor(const char* path) {
  char found = 0;
  const char* furthest = path;
  for (const char* rule = g_stored->settings.rules; *rule != '\0'; rule += rt::Length(rule) + 1) {
    const char* rest = rt::After(path, rule + 1);
    if (rest != nullptr && rest > furthest && (*rest == '/' || *rest == '\0')) {
      found = *rule;
      furthest = rest;
    }
  }
  return found;
}

uint32_t ModeOf(const char* path) {
  struct stat status;
  return OwnCall(arch::kSysLstat, path, &status) == 0 ? status.st_mode : 0;
}

MarkName::MarkName(const char* path, char ending) {
  char* end = rt::AppendText(rt::AppendText(text_, g_stored->layer), abi::kLayerMarks);
  end = rt::AppendNumber(end, abi::MarkHash(path));
  end[0] = ending;
  end[1] = '\0';
}

bool IsMarked(const char* path, char ending) { return ModeOf(MarkName(path, ending).text()) != 0; }

void BeginMark(const char* path) {
  struct stat status;
  const uint64_t changed =
      OwnCall(arch::kSysLstat, path, &status) != 0
          ? 0
          : status.st_ctim.tv_sec * uint64_t{1'000'000'000} + status.st_ctim.tv_nsec;
  char target[PATH_MAX + 32];
  rt::AppendText(rt::AppendNumber(target, changed), path);
  OwnCall(arch::kSysSymlink, target, MarkName(path, abi::kUnfinishedMark).text());
}

void FinishMark(const char* path) {
  const MarkName unfinished(path, abi::kUnfinishedMark);
  // An earlier mark stays, since the layer's file may come from the user's of that time.
  if (IsMarked(path)) {
    OwnCall(arch::kSysUnlink, unfinished.text());
  } else {
    OwnCall(arch::kSysRename, unfinished.text(), MarkName(path).text());
  }
}

void MarkDirectory(const char* path) {
  OwnCall(arch::kSysSymlink, path, MarkName(path, abi::kDirectoryMark).text());
}

void RemoveMark(const char* path) { OwnCall(arch::kSysUnlink, MarkName(path).text()); }

}  // namespace sensorium::view
