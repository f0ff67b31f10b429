// A home-made harness tells nobody which of its tests failed. This looks for the signs it leaves:
// lines of output, and failing those, calls of functions that are named like a failure's report.

#ifndef QUERY_COMMANDS_DOCTOR_HARNESS_H_
#define QUERY_COMMANDS_DOCTOR_HARNESS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "query/commands/doctor/test_functions.h"
#include "query/model/activation.h"
#include "query/model/program_output.h"
#include "query/model/recording.h"

namespace sensorium::query {

// A test that the signs point at.
struct Suspect {
  enum class Sign : uint8_t { kSourceLine, kName, kReport, kPosition };

  TestFunction test;
  Sign sign = Sign::kName;
  trace::OptionalInt last_line = {};      // The last of its source lines that the output names.
  trace::OptionalInt last_event_id = {};  // Just before its last report.
  std::vector<std::string> output = {};   // The failure lines that are about it.
};

struct HarnessSigns {
  std::vector<std::string> failure_lines;
  std::vector<Activation> reports;  // Each is the check that made the report, if that was stored.
  std::vector<std::string> globs;   // For --test-fn.
  std::vector<Suspect> suspects;    // In the order of their signs.
};

HarnessSigns ReadHarnessSigns(Recording& recording, const ProgramOutput& output);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DOCTOR_HARNESS_H_
