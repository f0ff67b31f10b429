// Rows of two runs cannot be mixed, since their addresses differ. So the second run's spool is
// taken whole or not at all, and only if nothing but values and times could tell the two apart:
// every case has the same verdict, every thread the same hashes in it, each failure the same text,
// and the process the same ending. The trace keeps the first run's id, pid, start and output.
#include "tools/cmake-sensorium/convert/retention/reruns.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "query/base/files.h"
#include "re2/re2.h"
#include "rt/abi/plan.h"

namespace sensorium::convert {
namespace {

template <typename Take>
void ForEachKept(const Process& process, abi::RecordKind kind, const Take& take) {
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  if (!file.ok()) return;
  for (const ThreadOutline& thread : process.outline.threads) {
    for (RecordReader records(*file, thread.state.kept); records.Next();) {
      if (records.kind() == kind) take(ByteReader(records.body()));
    }
  }
}

// What has to be the same in both runs.
struct Conduct {
  bool operator==(const Conduct&) const = default;

  std::pair<abi::ProcessEnd, int32_t> ending;
  std::vector<std::tuple<abi::Verdict, uint32_t, bool>> verdicts = {};
  std::multiset<std::pair<uint32_t, uint64_t>> hashes = {};  // Threads may start in any order.
  std::multiset<std::tuple<uint32_t, uint64_t, std::string>> failures = {};
};

Conduct ConductOf(const Process& process) {
  const SpoolOutline& outline = process.outline;
  Conduct conduct = {{outline.header.end, outline.header.end_code}};
  for (const auto& [index, one] : outline.cases) {
    conduct.verdicts.emplace_back(one.state.verdict, one.state.failures,
                                  process.cut.at(index).failing);
  }
  for (const ThreadOutline& thread : outline.threads) {
    for (const abi::Segment& segment : thread.segments) {
      const uint64_t hash = segment.state == abi::SegmentState::kOpen ? thread.state.hashes.segment
                                                                      : segment.hash_at_end;
      if (hash != 0) conduct.hashes.emplace(segment.case_index, hash);
    }
  }
  ForEachKept(process, abi::RecordKind::kRow, [&](ByteReader reader) {
    static const RE2 kAddress("0x[0-9a-f]{9,}", RE2::Latin1);
    if (reader.Take<abi::Row>().kind != abi::RowKind::kFailure) return;
    const auto record = reader.Take<abi::FailureRecord>();
    std::string text(reader.rest());
    RE2::GlobalReplace(&text, kAddress, "");
    conduct.failures.emplace(record.line, record.code_offset, std::move(text));
  });
  return conduct;
}

// Its processes are judged by what ctest said of the first run, and by that one's output.
Launch ReadRerun(const Launch& first) {
  Launch second = ReadSpools(first.directory / kRerunDirectory);
  second.directory = first.directory;
  second.record = first.record;
  if (second.processes.empty()) return second;
  const bool was_started_directly = first.processes[0].outline.header.pid == first.record.pid;
  second.record.pid = second.processes[0].outline.header.pid - (was_started_directly ? 0 : 1);
  return Judged(std::move(second));
}

void StandIn(Process second, Process& first) {
  abi::Header& header = second.outline.header;
  const abi::Header& original = first.outline.header;
  header.pid = original.pid;
  std::ranges::copy(original.ancestors, header.ancestors);
  header.usage = original.usage;
  header.start_realtime_ns = original.start_realtime_ns;
  header.latest.monotonic_ns -= header.start.monotonic_ns - original.start.monotonic_ns;
  header.start.monotonic_ns = original.start.monotonic_ns;
  first.first_spool = std::exchange(first.spool, second.spool);
  first.outline = std::move(second.outline);
  first.cut = std::move(second.cut);
  first.untraced_children = std::move(second.untraced_children);
}

// A case that can be stored whole is, whatever it weighs.
abi::CaseRoom RoomInRerun(const CaseOutline& failed) {
  return 2 * failed.calls <= abi::kCaseEvents ? abi::CaseRoom::kAnyWeight
                                              : abi::CaseRoom::kSmallSuite;
}

}  // namespace

bool NeedsRerun(const Process& process) {
  for (size_t failing = 0; const auto& [index, unit] : process.cut) {
    const CaseOutline& outline = process.outline.cases.at(index);
    if (unit.failing && ++failing <= abi::kFailingCases && unit.is_cut_short &&
        outline.state.room != RoomInRerun(outline)) {
      return true;
    }
  }
  return false;
}

std::vector<abi::FailedCase> FailedCasesOf(const Process& process) {
  std::vector<abi::FailedCase> failed;
  const auto add = [&](uint32_t index, std::string_view name) {
    if (!process.cut.contains(index) || !process.cut.at(index).failing) return;
    failed.push_back({abi::ClassHash(name.data(), name.size()),
                      RoomInRerun(process.outline.cases.at(index)),
                      {}});
  };
  std::string arguments;
  for (const std::string& word : process.argv) arguments.append(word).push_back('\0');
  add(0, arguments);
  ForEachKept(process, abi::RecordKind::kCase, [&](ByteReader reader) {
    const uint32_t index = reader.Take<abi::CaseRecord>().index;
    add(index, reader.TakeText());
  });
  return failed;
}

void AdoptRerun(Launch& launch) {
  if (launch.processes.empty() || !IsDirectory(launch.directory / kRerunDirectory)) return;
  Launch second = ReadRerun(launch);
  for (Process& process : launch.processes) {
    if (!NeedsRerun(process)) continue;
    const auto again = std::ranges::find(second.processes, process.place, &Process::place);
    process.rerun_differed = again == second.processes.end() ||
                             again->outline.header.end == abi::ProcessEnd::kNotSeen ||
                             ConductOf(*again) != ConductOf(process);
    if (!process.rerun_differed && !NeedsRerun(*again) &&
        (again->outline.header.drops & (abi::kOverMaxBytes | abi::kDiskFull)) == 0)
      StandIn(*again, process);
  }
}

}  // namespace sensorium::convert
