// A spool's threads, segments and cases: enough for the final cut, and cheap to read.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"
#include "tools/cmake-sensorium/convert/spool/unsettled_calls.h"

namespace sensorium::convert {

struct ThreadOutline;

// What a thread keeps in place, and overwrites as it runs.
struct InPlaceState {
  static InPlaceState Read(SpoolFile& file, const ThreadOutline& outline, bool with_finished_calls);

  std::vector<abi::CountEntry> counts;
  std::vector<abi::Frame> open_frames;      // Innermost first.
  std::vector<abi::FinishedCall> finished;  // The last calls, and the last of each function.
};

struct ThreadOutline {
  static ThreadOutline Read(SpoolFile& file, const abi::Thread& state);

  bool HasOpenSegment() const { return segments.back().state == abi::SegmentState::kOpen; }
  bool HasInPlaceState() const { return state.ended == 0 || HasOpenSegment(); }

  abi::Thread state;  // With the calls and hashes that `unsettled` leads to.
  UnsettledCalls unsettled;
  std::vector<abi::Segment> segments;    // In order; never empty.
  std::vector<abi::FocusChunk> focus;    // In order.
  std::optional<InPlaceState> in_place;  // If they had to be read at the same moment.
};

struct CaseOutline {
  abi::Case state{};
  uint64_t rows = 0;  // In its segments' streams.
  uint64_t bytes = 0;
  uint64_t weight = 0;
  uint64_t roots_weight = 0;
  uint64_t calls = 0;  // Stored or not.
};

struct ProcessDescription {
  std::string exe;
  std::string cwd;
  std::vector<std::string> argv;
  std::map<std::string, std::string> environment;
};

struct SpoolOutline {
  using ThreadReader = std::function<ThreadOutline(const SpoolFile::Located<abi::Thread>&)>;

  static SpoolOutline Read(SpoolFile& file);
  static SpoolOutline Read(SpoolFile& file, const ThreadReader& read_thread);

  bool HasFailedCase() const;
  // Those that it made itself, not the frames that a fork handed it.
  uint64_t Calls() const;
  // The case that was running at that time; 0 if none was.
  uint32_t CaseAt(uint64_t ticks) const;

  abi::Header header{};
  std::vector<abi::ChildEnd> child_ends;
  std::vector<abi::ChildStart> child_starts;  // The newest first.
  std::vector<abi::Sign> signs;               // The oldest first.
  std::deque<ThreadOutline> threads;          // By id.
  std::map<uint32_t, CaseOutline> cases;      // By index, with 0.
  std::map<uint64_t, uint64_t> statements;    // Completed in each focused function.
};

ProcessDescription ReadDescription(SpoolFile& file, const SpoolOutline& outline);

// Marks a case as dropped in the file itself and frees its pages. Returns the bytes freed.
uint64_t DiscardCase(SpoolFile& file, uint32_t case_index, abi::Drop cause);

}  // namespace sensorium::convert
