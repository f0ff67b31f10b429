// Ranks the functions that a failing case ran, by what its recording says of them.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "query/commands/doctor/diagnosis.h"
#include "query/commands/doctor/edits.h"
#include "query/commands/doctor/spectrum.h"
#include "query/trace/explanation.h"

namespace sensorium::query {

struct RankedFunction {
  // The best first, and those that are alike by their names.
  bool operator<(const RankedFunction& other) const {
    return std::tie(other.score, suspect.file, suspect.function) <
           std::tie(score, other.suspect.file, other.suspect.function);
  }

  trace::Suspect suspect;
  double score = 0;
};

// What sets one way apart.
struct WayEvidence {
  double score = 0;  // From 0 to 1.
  std::string words;
};

struct Ranking {
  std::vector<RankedFunction> functions;  // Best first.
  // By file, line and column, and then by way.
  std::map<std::tuple<std::string, int64_t, int64_t>, std::array<WayEvidence, 2>> conditions;
  std::set<std::pair<std::string, std::string>> test_code;  // Files and functions.
};

// Overloads and the instances of a template are one function, with a name that has no arguments.
Ranking RankFunctions(Recording& recording, const Diagnosis& diagnosis, const Spectrum& spectrum,
                      const std::map<int64_t, Edit>& edits);

}  // namespace sensorium::query
