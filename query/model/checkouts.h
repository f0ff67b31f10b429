// What two runs have in common though they were built in different places.

#pragma once

#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

// With words in place of the run's source and build directories.
std::string WithoutCheckout(std::string text, const trace::RunMeta& meta);

// In a trace of ours, without the program's directory.
std::vector<std::string> CommandOf(Recording& recording);
bool RanSameCommand(Recording& one, Recording& other);

// Whether two runs are of one test program, built in two checkouts or build trees. Names such as
// `app` and `main.cc` are common, so most of the functions that one called must be the other's too.
bool IsSameProgramElsewhere(Recording& one, Recording& other);

}  // namespace sensorium::query
