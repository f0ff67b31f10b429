// One run of a test in which at most one thing is changed. `sensorium` writes the plan into a file
// in the spool's directory, every recorded process maps that, and together they write the report.
#pragma once

#include <cstdint>

#include "rt/abi/checks.h"
#include "rt/abi/points.h"

namespace sensorium::abi {

inline constexpr char kExperimentFileName[] = "experiment";

// Names a directory. A launcher whose test is named in its first file does not run that test: it
// writes the second, and waits for the directory's lock.
inline constexpr char kHandOverVariable[] = "SENSORIUM_HAND_OVER";
inline constexpr char kWantedTestFile[] = "wanted";
// Each ended by a NUL: the control file's path, the working directory, the number of arguments,
// those, and the variables.
inline constexpr char kTestCommandFile[] = "command";
// The driver leaves here what `ctest --show-only=json-v1` prints.
inline constexpr char kTestListFile[] = "tests.json";

enum class Change : uint32_t {
  kNone,
  // Of the word at one place.
  kFlip,
  kSet,
  kAdd,
  // Anywhere. Evaluations are then the case's allocations and declarations, or its frees.
  kZeroFresh,
  kKeepFreed,
};

struct ExperimentPlan {
  // What is watched: a case, or without a name all of a process whose path ends so. `earlier`
  // others of that name, or of that program, come first.
  char case_name[1024];
  char program[4096];
  uint32_t earlier;
  // Other cases return at once, unless their indexes are in this range.
  uint32_t first_case_run;
  uint32_t last_case_run;
  // A suite is taken for a case at first, and must not return. So a function that is inferred to be
  // one does so only if its ClassHash is here, at its index less one.
  uint32_t recorded_cases[4096];
  bool runs_to_end;  // Only the test's own verdict tells how it went.
  bool surveys;      // The report is to have Visits.

  // A sign is a failure if it is on this line, or of this rank or a better one.
  SignRank failing_rank;
  uint32_t failing_line;
  // The processor time within which it must end, or reach a check that is new to it.
  uint64_t patience_ns;

  Change change;
  char file[4096];
  uint32_t line;
  uint16_t column;
  PointKind kind;
  uint64_t first;  // The evaluations that are changed, from 1.
  uint64_t last;
  uint64_t word;
};

enum class Stage : uint32_t {
  kWaiting,
  kRunning,
  kReturned,  // A function that is the case has, and its runner may yet judge it.
  kOver,
};

enum class Outcome : uint32_t {
  kUnknown,
  kPassed,
  kSkipped,
  kCheckFailed,
  kCrashed,  // The code is a signal, or 0 for a sanitizer's report.
  kExited,   // The code is the status.
  kJudgedFailed,
};

struct ReportedPlace {
  uint32_t names;  // In the report's text: the function's name, and then its file's.
  uint32_t line;
};

// How often a check was made. One that a helper makes has a key for each way to it.
struct CheckCount {
  uint64_t key;
  uint64_t count;
};

// What the watched case did at one Point, up to its failure. Times count evaluations of any point.
struct Visit {
  ReportedPlace place;
  uint32_t name;  // In the report's text.
  int32_t thread;
  uint16_t column;
  PointKind kind;
  Scalar scalar;
  bool is_test_code;
  uint64_t counts[2];  // A condition's by way, on that thread; any other point's in the first.
  uint64_t first_time[2];
  uint64_t first_nth[2];  // Which of those evaluations first went that way.
  uint64_t last_time;
};

// A survey stops counting a point here.
inline constexpr uint64_t kMostEvaluations = 100'000;

struct ExperimentReport {
  Stage stage;
  uint32_t namesakes;  // So far.
  int32_t process;     // That runs the case.
  uint32_t progress;   // Raised at each check that is new to it.
  uint64_t cpu_ns;     // The longest that it has gone without a new check, up to the failure.

  Outcome outcome;  // The first failure stands.
  int32_t code;
  ReportedPlace failure;
  SignRank failing_rank;
  SignRank excused_rank;  // The best of the signs before the failure.
  CheckCount last_check;  // Before the failure.
  bool is_of_last_check;  // And the failure is that check's own.

  int32_t thread;  // Whose evaluations count.
  uint64_t evaluations;
  uint64_t changes;
  uint64_t word;             // The last that was given.
  ReportedPlace changed_at;  // Of the last change of memory,
  uint32_t variable;         // and in the text its variable's name, or 0.

  uint64_t time;
  uint32_t visit_count;
  uint32_t text_size;
};

struct Experiment {
  ExperimentPlan plan;
  ExperimentReport report;
  CheckCount checks[1 << 13];  // A hash table.
  Visit visits[1 << 17];
  char text[1 << 23];  // Offset 0 is an empty text.
};

}  // namespace sensorium::abi
