// A search hashes the class's name and looks in every module, so its answer is kept by the
// type_info's address. A key and an answer are each one word, which threads share without a lock.
// "Not found" holds until another module is noted, and "found" while that module is loaded.
#include "rt/classes.h"

#include <algorithm>
#include <iterator>
#include <span>

#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

struct NotedModule {
  const abi::Module* module;
  uint32_t id;
};

struct alignas(uint64_t) Answer {
  uint32_t module;  // From 1; 0 if the class was not found.
  uint32_t index;   // Among its classes; or how many modules were searched.
};

struct KnownTypeInfo {
  uint64_t address;
  Answer answer;
  uint32_t hash;  // Written before the answer.
};

constexpr int kKnownBits = 12;

NotedModule g_noted[8192];
uint32_t g_noted_count;
uint32_t g_noted_whole;  // Lags behind that count while an entry is being written.
uint64_t g_is_noted[kMaxSites / 64];
KnownTypeInfo g_known[1 << kKnownBits];

std::span<const abi::Class> ClassesOf(const abi::Module& module) {
  const auto& head = *reinterpret_cast<const abi::TableHead*>(module.table());
  return {reinterpret_cast<const abi::Class*>(module.table() + head.classes), head.class_count};
}

// Null if its library has been unloaded.
const abi::Module* ModuleAt(MemoryReader& memory, uint32_t index) {
  const abi::Module* module = Atomic(g_noted[index].module).load();
  return memory.Readable(Address(module), sizeof *module) && module->id == g_noted[index].id
             ? module
             : nullptr;
}

bool HashName(MemoryReader& memory, uint64_t type_info, uint64_t& hash) {
  constexpr uint64_t kLongestName = 4096;
  uint64_t name = 0;
  if (!memory.Word(type_info + 8, name)) return false;
  for (uint64_t length = 0; length < kLongestName && memory.Readable(name + length, 1); ++length) {
    if (*Pointer<const char>(name + length) != '\0') continue;
    hash = abi::ClassHash(Pointer<const char>(name), length);
    return true;
  }
  return false;
}

Answer Search(MemoryReader& memory, uint64_t hash) {
  Answer answer = {0, Atomic(g_noted_whole).load()};
  const Answer none = answer;
  const uint32_t count = std::min<uint32_t>(Atomic(g_noted_count).load(), std::size(g_noted));
  const abi::Class* best = nullptr;
  for (uint32_t index = 0; index < count; ++index) {
    const abi::Module* module = ModuleAt(memory, index);
    if (module == nullptr) continue;
    const std::span<const abi::Class> classes = ClassesOf(*module);
    const auto found = std::ranges::lower_bound(classes, hash, {}, &abi::Class::hash);
    if (found == classes.end() || found->hash != hash) continue;
    if (best != nullptr && found->is_local) return none;
    if (best != nullptr && (best->is_whole || !found->is_whole)) continue;
    best = &*found;
    answer = {index + 1, static_cast<uint32_t>(found - classes.begin())};
  }
  return answer;
}

// Null if it has none, and with `claim`, if there is no room for one either.
KnownTypeInfo* EntryFor(uint64_t type_info, bool claim) {
  constexpr size_t kProbes = 8;
  const size_t start = type_info * 0x9e3779b97f4a7c15 >> (64 - kKnownBits);
  for (size_t probe = 0; probe < kProbes; ++probe) {
    KnownTypeInfo& entry = g_known[(start + probe) % std::size(g_known)];
    uint64_t holder = Atomic(entry.address).load();
    if (holder == 0 && !claim) return nullptr;
    if (holder == 0 && Atomic(entry.address).compare_exchange_strong(holder, type_info)) {
      return &entry;
    }
    if (holder == type_info) return &entry;
  }
  return nullptr;
}

FoundClass ClassOf(MemoryReader& memory, Answer answer, uint32_t hash) {
  const abi::Module* module = answer.module == 0 ? nullptr : ModuleAt(memory, answer.module - 1);
  return {module, module == nullptr ? nullptr : &ClassesOf(*module)[answer.index], hash};
}

}  // namespace

void NoteClasses(const abi::Module& module) {
  const uint64_t bit = uint64_t{1} << module.id % 64;
  if (ClassesOf(module).empty() || (Atomic(g_is_noted[module.id / 64]).fetch_or(bit) & bit) != 0) {
    return;
  }
  const uint32_t index = Atomic(g_noted_count)++;
  if (index >= std::size(g_noted)) return;
  g_noted[index].id = module.id;
  Atomic(g_noted[index].module) = &module;
  ++Atomic(g_noted_whole);
}

void ForgetClasses() {
  if (g_noted_count == 0) return;
  for (NotedModule& noted :
       std::span(g_noted, std::min<size_t>(g_noted_count, std::size(g_noted)))) {
    g_is_noted[noted.id / 64] = 0;
    noted.module = nullptr;
  }
  g_noted_count = g_noted_whole = 0;
  Zero(g_known, sizeof g_known);
}

FoundClass FindClass(MemoryReader& memory, uint64_t type_info) {
  if (type_info == 0) return {};
  if (KnownTypeInfo* known = EntryFor(type_info, false)) {
    const Answer answer = Atomic(known->answer).load();
    const FoundClass found = ClassOf(memory, answer, Atomic(known->hash).load());
    const bool is_absent = answer.module == 0 && answer.index == Atomic(g_noted_whole).load();
    if (found.hash != 0 && (found.plan != nullptr || is_absent)) return found;
  }
  uint64_t hash = 0;
  if (!HashName(memory, type_info, hash)) return {};
  const Answer answer = Search(memory, hash);
  if (KnownTypeInfo* known = EntryFor(type_info, true)) {
    Atomic(known->hash) = static_cast<uint32_t>(hash);
    Atomic(known->answer) = answer;
  }
  return ClassOf(memory, answer, static_cast<uint32_t>(hash));
}

}  // namespace sensorium::rt
