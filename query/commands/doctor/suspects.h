// A suspect with what the trace and the source can show beside it.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/commands/doctor/lead_up.h"
#include "query/trace/explanation.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

inline constexpr size_t kMostSuspects = 20;
inline constexpr size_t kSuspectsInText = 5;

struct ShownSuspect {
  trace::Suspect suspect;
  std::vector<int64_t> code_ids = {};  // Of the overload that has the line.
  std::optional<std::string> source = {};
  std::optional<std::string> experiment = {};  // Its cure, in words.
  std::optional<Activation> call = {};  // In which the cure was made, or else its last in the case.
  trace::OptionalInt cure_event = {};   // The evaluation that was changed, if its row is known.
};

// Of the overloads, the last that begins at or before its line; with all its instances.
std::vector<int64_t> CodeOfSuspect(Recording& recording, const trace::Suspect& suspect);

std::vector<ShownSuspect> ShowSuspects(const trace::Store& store, Recording& recording,
                                       const Window& window,
                                       const std::vector<trace::Suspect>& suspects);

}  // namespace sensorium::query
