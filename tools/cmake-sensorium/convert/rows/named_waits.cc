#include "tools/cmake-sensorium/convert/rows/named_waits.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "query/base/process.h"

namespace sensorium::convert {
namespace {

// Each costs a start of the symbolizer.
constexpr size_t kMostVariablesNamed = 16;

bool WasEndedFromOutside(const ProcessEnding& ending) {
  if (!ending.signal) return !ending.complete;
  return std::ranges::count(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGALRM},
                            *ending.signal) > 0;
}

WaitsRecord NewestWaits(const Process& process) {
  // Where only ancestors may trace a process, the launcher's sample stands in.
  if (process.live_reading && process.still_running && !process.live_reading->waits.empty()) {
    return {.is_last_moment = true, .waits = process.live_reading->waits};
  }
  if (!process.IsSeenRunning() && !WasEndedFromOutside(process.ending)) return {};
  return LoadWaits(process.spool).value_or(WaitsRecord{});
}

// `.inner.lock`, if a lock of some kind starts at that offset.
std::optional<std::string> PathToLock(const TypePlan& type, uint64_t offset, int depth) {
  constexpr int kDeepestLock = 16;  // A damaged plan may hold a cycle.
  const auto is_in_name = [&](const char* word) {
    return type.name.find(word) != std::string::npos;
  };
  if (offset == 0 && depth > 0 &&
      (type.layout.kind == abi::TypeKind::kOpaque || type.name.starts_with("std::") ||
       type.name == "sem_t") &&
      std::ranges::any_of(std::array{"mutex", "cond", "rwlock", "sem"}, is_in_name)) {
    return "";
  }
  if (type.layout.kind != abi::TypeKind::kRecord || depth > kDeepestLock) return std::nullopt;
  for (const NamedPlan& field : type.members) {
    const uint64_t start = field.member.value;
    if (field.type == nullptr || field.member.base_offset_at != 0 || offset < start ||
        offset - start >= field.type->layout.size) {
      continue;
    }
    if (const auto rest = PathToLock(*field.type, offset - start, depth + 1)) {
      return absl::StrCat(field.name.empty() ? "" : ".", field.name, *rest);
    }
  }
  return std::nullopt;
}

trace::MaybeText FieldAt(const EventLog& log, uint64_t address) {
  for (const Objects::Interior& object : log.objects.LastSeenAround(address)) {
    if (const auto path = PathToLock(*object.type, object.offset, 0)) {
      return absl::StrCat(object.type->name, "#", object.owner.serial, *path);
    }
  }
  return std::nullopt;
}

trace::MaybeText VariableAt(const SeenWait& wait, const Process& process,
                            const std::string& symbolizer) {
  const std::chrono::sys_time<std::chrono::nanoseconds> start{
      std::chrono::nanoseconds(process.outline.header.start_realtime_ns)};
  if (wait.binary.empty() || symbolizer.empty() || process.IsOnlyLookedAt() ||
      ModificationTime(wait.binary) > std::chrono::file_clock::from_sys(start)) {
    return std::nullopt;
  }
  // It prints the name, and below it the variable's address and size.
  const absl::StatusOr<CapturedOutput> output =
      CaptureOutput({.arguments = {symbolizer, "--no-debuginfod", "--obj=" + wait.binary,
                                   absl::StrCat("DATA 0x", absl::Hex(wait.address_in_binary))}});
  if (!output.ok()) return std::nullopt;
  std::istringstream lines(output->text);
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  std::getline(lines, name) >> address >> size;
  const uint64_t offset = wait.address_in_binary - address;
  if (!lines || offset >= size) return std::nullopt;
  return offset == 0 ? name : absl::StrCat(name, "+", offset);
}

}  // namespace

std::vector<trace::ThreadWait> NamedWaits(const EventLog& log, const std::string& symbolizer) {
  const WaitsRecord record = NewestWaits(log.process);
  std::map<uint64_t, trace::MaybeText> names;
  std::vector<trace::ThreadWait> waits;
  for (const SeenWait& seen : record.waits) {
    trace::ThreadWait& wait = waits.emplace_back();
    wait.tid = seen.tid;
    wait.kind = EnumName(seen.kind);
    if (seen.awaited != 0) wait.awaited = seen.awaited;
    if (seen.has_timeout) wait.timed = true;
    if (!record.is_last_moment) wait.sampled = true;
    if (seen.number != 0 || !seen.file_type.empty()) wait.number = seen.number;
    if (!seen.file_type.empty()) wait.file_type = seen.file_type;
    if (seen.address == 0) continue;
    wait.address = static_cast<int64_t>(seen.address);
    const auto [name, is_new] = names.try_emplace(seen.address);
    if (is_new) name->second = FieldAt(log, seen.address);
    if (is_new && !name->second && names.size() <= kMostVariablesNamed) {
      name->second = VariableAt(seen, log.process, symbolizer);
    }
    wait.name = name->second;
  }
  return waits;
}

}  // namespace sensorium::convert
