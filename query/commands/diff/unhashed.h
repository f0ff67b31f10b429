// What the hashes of streams leave out, and is compared beside them: files and initialisers.

#ifndef QUERY_COMMANDS_DIFF_UNHASHED_H_
#define QUERY_COMMANDS_DIFF_UNHASHED_H_

#include <cstdint>
#include <string>
#include <vector>

#include "query/commands/diff/function_keys.h"
#include "query/commands/diff/side.h"

namespace sensorium::query {

// The names that A called more often in one file and B in another. Initialisers are in the counts
// and may have run on one side alone, but that can only add calls. The streams say where to count.
std::vector<Move> CallsInOtherFiles(const Side& a, const Stream& in_a, const Side& b,
                                    const Stream& in_b, const FunctionKeys& keys);

// Each function that the two called unequally often, with both counts. If the streams are equal,
// these are calls that no hash covers.
std::vector<std::string> UnequalCounts(const Side& a, const Stream& in_a, const Side& b,
                                       const Stream& in_b, const FunctionKeys& keys);

struct InitialiserComparison {
  int64_t compared = 0;
  int64_t on_one_side = 0;
  std::vector<std::string> differing;  // Their sites.
};

// Those that ran during the streams if these are tasks, and otherwise all.
InitialiserComparison CompareInitialisers(const Side& a, const Stream& in_a, const Side& b,
                                          const Stream& in_b);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DIFF_UNHASHED_H_
