// Writes a C++ program at random, and a twin that prints what is true at each point of it.
// Printing is a call, after which the recorder reads every variable again. So it is left to the
// twin, where it cannot hide a change that the recorder would miss.
#pragma once

#include <string>
#include <vector>

namespace sensorium::test {

// Its first parameter, `base`, is different in each call. `test_NAME` makes the calls.
struct RandomFunction {
  std::string name;
  std::vector<std::string> places;      // Of type int.
  std::vector<std::string> conditions;  // Each is C++, and a predicate.
  std::vector<std::string> texts;       // Of type std::string.
};

// Each statement has a line to itself, the same in both, and no number is written twice. The twin
// prints `NAME BASE LINE` and then, between tabs, `EXPRESSION:VALUE` for all that has a value. LINE
// is 0 at a call's entry, and otherwise that of the statement just completed.
//
// With an argument, the program first makes more calls than a process stores.
struct TwinPrograms {
  std::string source;
  std::string twin;
  std::vector<RandomFunction> functions;
};

TwinPrograms WriteTwinPrograms(unsigned seed, int functions);

}  // namespace sensorium::test
