// The changes that are worth trying, in order of promise.

#pragma once

#include <string>
#include <vector>

#include "query/commands/doctor/doctor.h"
#include "query/commands/whatif/setup.h"
#include "query/experiment/baseline.h"

namespace sensorium::query {

// A point of the code under test that the case reached before it failed.
struct Candidate {
  const experiment::Visit* visit = nullptr;
  std::string function;  // As suspects are named.
  std::string file;
  double promise = 0;                       // By the recording alone.
  std::vector<experiment::Change> changes;  // The likeliest first.
};

// The most promising first. They point into the baseline.
std::vector<Candidate> FindCandidates(const experiment::Baseline& baseline,
                                      const DoctorAnswer& diagnosed, const ExperimentSetup& setup);

}  // namespace sensorium::query
