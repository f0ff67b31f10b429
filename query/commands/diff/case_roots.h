// A test case's root frames, which carry its name and so differ between any two cases.

#ifndef QUERY_COMMANDS_DIFF_CASE_ROOTS_H_
#define QUERY_COMMANDS_DIFF_CASE_ROOTS_H_

#include <cstdint>
#include <set>
#include <string>
#include <unordered_set>

#include "query/commands/diff/side.h"

namespace sensorium::query {

struct CaseRoots {
  static CaseRoots Of(Side& side, const Stream& task);

  std::set<std::string> qualnames;
  std::unordered_set<int64_t> event_ids;  // Their CALLs and RETURNs.
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_DIFF_CASE_ROOTS_H_
